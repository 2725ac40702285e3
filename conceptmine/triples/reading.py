"""Triples from a file: a list on each row, one on each row, or the edges that `taxonomy export` writes."""

import ast
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from conceptmine.export import unguard_formulas
from conceptmine.texts import plain_lines
from discovery.triples.form import MARKERS, Triple, parse
from discovery.triples.membership import EDGE_KINDS, as_triple
from miner.errors import ConceptMineError
from miner.logs import Input, Inputs, ReadOptions, read_table
from miner.logs.cleaning import MAX_TITLE_CHARACTERS
from miner.logs.inputs import each_input

# `read_table` flattens a list of lists, which would hide a triple that lacks a part. So the column is also
# read as it is written, under this name.
WRITTEN = "written_triples"
FIELDS = ("id", WRITTEN, *Triple._fields, "text", "concept", *EDGE_KINDS)
FORMS = (
    "`triples` as [[subject, predicate, object], …] or as `<s> … <p> … <o> …`; "
    "or the columns subject, predicate and object; or an edge as `taxonomy export` writes it"
)


@dataclass(frozen=True)
class Group:
    """Triples that belong together, and any texts that say them."""

    id: str
    place: str
    of_edges: bool
    triples: list[Triple] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)


def read_groups(inputs: Inputs, options: ReadOptions | None) -> list[Group]:
    return [group for given in each_input(inputs) for group in groups_in(read_rows(given, options))]


def read_rows(given: Input, options: ReadOptions | None) -> pl.DataFrame:
    """The `FIELDS`, `texts` and `place`."""
    options = options or ReadOptions()
    lines = plain_lines(given, options)
    if lines is not None and lines["text"][0].startswith(MARKERS[0]):
        blanks = {name: pl.lit(None, pl.String) for name in (*FIELDS, "texts")}
        return lines.select(**blanks | {"id": pl.col("id"), "place": pl.col("id"), WRITTEN: pl.col("text")})
    columns = {WRITTEN: options.columns.get("triples", "triples"), **options.columns}
    rows = read_table(
        given, FIELDS, ["triples", "texts"], required=[], options=replace(options, columns=columns)
    )
    return rows.with_columns(unguard_formulas(pl.col(FIELDS)))


def holds_triples(rows: pl.DataFrame) -> bool:
    """Rather than edges, or neither."""
    return bool(rows[WRITTEN].count() or rows["predicate"].count()) and not rows["concept"].count()


def groups_in(rows: pl.DataFrame) -> list[Group]:
    """Rows of single triples are grouped by id, else by text, else by subject, and edges by concept."""
    groups: dict[object, Group] = {}
    for number, row in enumerate(rows.iter_rows(named=True)):
        if row[WRITTEN] is not None:
            key, name = number, row["id"] or row["place"]
        else:
            name = row["concept"] or row["id"] or (row["place"] if row["text"] else row["subject"])
            key = row["concept"] or row["id"] or row["text"] or row["subject"]
        group = groups.setdefault(key, Group(name, row["place"], of_edges=bool(row["concept"])))
        group.triples.extend(_checked(triple, row["place"]) for triple in _triples_of(row))
        group.texts.extend(_texts_of(row))
    return [
        replace(group, triples=list(dict.fromkeys(group.triples)), texts=list(dict.fromkeys(group.texts)))
        for group in groups.values()
    ]


def _texts_of(row: Mapping[str, Any]) -> list[str]:
    # `texts` is read from a column named `text` too, but is then cut at its line breaks.
    is_one_text = row["text"] and not row["text"].startswith('["')
    return [_plain(text) for text in ([row["text"]] if is_one_text else row["texts"] or [])]


def _triples_of(row: Mapping[str, Any]) -> Iterator[object]:
    if (cell := row[WRITTEN]) is not None:
        yield from _listed(cell)
    elif row["concept"] is not None:
        yield from (as_triple(kind, row["concept"], row[kind]) for kind in EDGE_KINDS if row[kind])
    else:
        yield row


def _listed(cell: str) -> list[object]:
    """What a cell lists. A cell that is no list is returned as an item, to be refused."""
    if cell.startswith(MARKERS[0]):
        triples, unparsed = parse(cell)
        return [cell] if unparsed else list(triples)
    # pandas saves a list to CSV as Python writes it.
    for load in json.loads, ast.literal_eval:
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            if isinstance(items := load(cell), list):
                return items
    return [cell]


def _checked(item: object, place: str) -> Triple:
    parts = [item.get(name) for name in Triple._fields] if isinstance(item, Mapping) else item
    if not isinstance(parts, list | tuple) or not all(isinstance(part, str | int | float) for part in parts):
        parts = []
    names = [_plain(str(part)) for part in parts]
    if len(names) != len(Triple._fields) or not all(names):
        raise ConceptMineError(f"{place} needs whole triples: {FORMS}.")
    if max(map(len, names)) > MAX_TITLE_CHARACTERS:
        raise ConceptMineError(f"{place}: a part of a triple is over {MAX_TITLE_CHARACTERS:,} characters.")
    return Triple(*names)


def _plain(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f]+", " ", text).strip()
