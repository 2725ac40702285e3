"""Which fields of the user's index hold what, and whether there is room for the tags."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from conceptmine.search.server import Json
from conceptmine.search.settings import IndexFields
from miner.errors import ConceptMineError
from miner.logs.articles import NAMES
from miner.logs.rows import key_of

KEYWORD = {"type": "keyword"}
TAG_PROPERTIES: dict[str, Json] = {
    "ids": KEYWORD,
    "concepts": KEYWORD,
    "scores": {"type": "float", "index": False, "doc_values": False},
    "entities": KEYWORD,
    "topic": KEYWORD,
    "hash": KEYWORD,
}
DATE_TYPES = {"date", "date_nanos"}
INTEGER_TYPES = {"long", "integer"}
SHOWN_FIELDS = 30


@dataclass(frozen=True)
class Layout:
    """The fields to read, by their dotted paths."""

    title: str | None
    texts: tuple[str, ...]
    url: str | None
    topic: str | None
    id: str | None


class Mappings:
    """Those of every index behind a name."""

    def __init__(self, name: str, described: Json) -> None:
        self._name = name
        self._mappings = {index: each["mappings"] for index, each in described.items()}
        self._fields = [dict(_flatten(mapping)) for mapping in self._mappings.values()]

    def layout(self, fields: IndexFields, sample: Sequence[Json]) -> Layout:
        """A `sample` of documents shows the fields that are stored but not mapped."""
        mapped = [path for each in self._fields for path, field in each.items() if "properties" not in field]
        known = list(dict.fromkeys([*mapped, *(path for source in sample for path in _paths_in(source))]))
        known = [path for path in known if path.partition(".")[0] != fields.tags]

        def choose(role: str, named: str | None) -> list[str]:
            if named is None:
                return [path for usual in NAMES[role] for path in known if key_of(path) == key_of(usual)][:1]
            paths = [path.strip() for path in named.split(",") if path.strip()]
            # An index that is still empty may have no fields yet.
            if sample and (missing := [path for path in paths if path not in known]):
                raise ConceptMineError(f"The index {self._name} has no field {missing[0]}. {_listed(known)}")
            return paths

        def one(role: str, named: str | None) -> str | None:
            if named and "," in named:
                raise ConceptMineError(f"Name one {role} field, not {named}.")
            return next(iter(choose(role, named)), None)

        layout = Layout(
            title=one("title", fields.title),
            texts=tuple(choose("text", fields.text)),
            url=one("url", fields.url),
            topic=one("topic", fields.topic),
            id=one("id", fields.id or ""),
        )
        if sample and not layout.title and not layout.texts:
            raise ConceptMineError(
                f"The index {self._name} has no title or text field. {_listed(known)}\n"
                "Name them with --title-field and --text-field"
            )
        return layout

    def check_updatable(self) -> None:
        """An update writes the document anew from its `_source`, so all must be in there."""
        for index, mapping in self._mappings.items():
            source = mapping.get("_source", {})
            if source.get("enabled") is False or source.get("includes") or source.get("excludes"):
                raise ConceptMineError(
                    f"The index {index} keeps fields out of _source, and adding tags would erase them. "
                    "Tag the articles before you index them, with `conceptmine tag FILE`."
                )

    def lacking_tags(self, tags_field: str) -> list[str]:
        """The indexes that have no such field yet. A field of that name but of another shape is an error."""
        ours = {name: field["type"] for name, field in TAG_PROPERTIES.items()}
        lacking = []
        for index, fields in zip(self._mappings, self._fields, strict=True):
            field = fields.get(tags_field)
            if field is None:
                lacking.append(index)
                continue
            types = {name: part.get("type") for name, part in field.get("properties", {}).items()}
            if types != ours or field.get("type", "object") != "object":
                raise clash(index, tags_field)
        return lacking

    def types(self, path: str) -> set[str | None]:
        """None stands for an index in which it cannot be searched."""
        found = [fields.get(path, {}) for fields in self._fields]
        return {field.get("type") if field.get("index", True) else None for field in found}

    def exact_field(self, path: str | None) -> str | None:
        """The field or sub-field by which to find a whole value."""
        if path is None or not self._fields:
            return None
        if self.types(path) <= {"keyword", *INTEGER_TYPES}:
            return path
        parts = [
            {
                name
                for name, part in fields.get(path, {}).get("fields", {}).items()
                if part["type"] == "keyword"
            }
            for fields in self._fields
        ]
        return min((f"{path}.{name}" for name in set.intersection(*parts)), default=None)


def clash(index: str, tags_field: str) -> ConceptMineError:
    return ConceptMineError(
        f"The index {index} has a field {tags_field} that is not mapped as conceptmine's tags. "
        "No tags were written. Name another field with --tags-field"
    )


def values_at(source: Any, path: str) -> list[str]:
    """The texts and numbers at a dotted path, through objects, arrays and keys that hold dots."""
    if isinstance(source, list):
        return [value for item in source for value in values_at(item, path)]
    if not isinstance(source, dict):
        return [] if path or source is None else [str(source)]
    return [
        value
        for key, inner in source.items()
        if key == path or path.startswith(f"{key}.")
        for value in values_at(inner, path[len(key) + 1 :])
    ]


def _flatten(mapping: Json, prefix: str = "", is_nested: bool = False) -> Iterator[tuple[str, Json]]:
    for name, field in mapping.get("properties", {}).items():
        # A plain query finds nothing within a nested object.
        yield prefix + name, field | {"index": False} if is_nested else field
        yield from _flatten(field, f"{prefix}{name}.", is_nested or field.get("type") == "nested")


def _paths_in(source: Any, path: str = "") -> Iterator[str]:
    if isinstance(source, dict):
        for key, inner in source.items():
            yield from _paths_in(inner, f"{path}.{key}" if path else key)
    elif isinstance(source, list):
        for item in source:
            yield from _paths_in(item, path)
    else:
        yield path


def _listed(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - SHOWN_FIELDS} more" if len(paths) > SHOWN_FIELDS else ""
    return f"Its fields: {', '.join(paths[:SHOWN_FIELDS])}{more}."
