"""What every format is asked for, and what it gives back."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import polars as pl

from miner.clicks import ReadReport
from miner.errors import ConceptMineError
from miner.privacy import mask

# The column of line numbers. No key has an underscore, so no user's column can take its place.
LINE = "_line"
MAX_LINE_BYTES = 1 << 20
EXAMPLE_CHARACTERS = 80

CUT_OFF = "last line cut off"
LINE_TOO_LONG = "line too long"

# A blank user id falls back on the session's, but a blank `query` must not on the page's `keywords`.
ONE_COLUMN_FIELDS = {"query", "clicks"}

Names = Mapping[str, tuple[str, ...]]
"""For each field, the names of the columns that may hold it, best first."""


@lru_cache(maxsize=4096)
def key_of(column: str) -> str:
    """Equal for `Search Term`, `search_term` and `searchTerm`."""
    # A dump of a search index wraps each row in `_source`.
    folded = unicodedata.normalize("NFKC", column).casefold().removeprefix("_source.")
    return re.sub(r"[\W_]", "", folded) or folded.encode().hex()


def split_names(names: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in names.split(","))


@dataclass(frozen=True)
class Wanted:
    """The columns to read from a table."""

    names: Names
    essential: tuple[str, ...]
    """A table of this kind has one of these fields. That is how its header is found."""
    lists: tuple[str, ...] = ()
    """The fields whose values may be lists. They are read as JSON text."""
    positions: tuple[str, ...] = ()
    """The columns of a file that has no header and no quoting."""
    bare: str | None = None
    """The column that a plain list, with one value on each line, stands for."""
    max_line_bytes: int = MAX_LINE_BYTES

    @cached_property
    def keys(self) -> frozenset[str]:
        return self.keys_of(self.names)

    @cached_property
    def _essential_keys(self) -> frozenset[str]:
        return self.keys_of(self.essential)

    def keys_of(self, fields: Iterable[str]) -> frozenset[str]:
        return frozenset(key_of(name) for each in fields for name in self.names.get(each, ()))

    def is_met_by(self, columns: Iterable[str]) -> bool:
        return not self._essential_keys.isdisjoint(map(key_of, columns))


class Fault(NamedTuple):
    """A row that could not be used."""

    line: int
    cause: str
    example: str
    """Safe to show."""


def fault(line: int, cause: str, text: str) -> Fault:
    """A fault whose example is the shape of `text`, which may hold anything."""
    return Fault(line, cause, mask(text[:EXAMPLE_CHARACTERS]))


@dataclass(frozen=True)
class Rows:
    """A run of a table's rows."""

    frame: pl.DataFrame
    """`LINE`, and each wanted column under its key. Values are text, but for whole numbers and times."""
    columns: list[str]
    """All the table's columns, wanted or not, as it spells them."""
    format: str
    faults: list[Fault] = field(default_factory=list)
    unit: str = "line"
    """What `LINE` counts."""
    unfinished: int | None = None
    """The last line, if no line end follows it, so that it may have been cut short unnoticed."""

    def keys_for(self, name: str, columns: tuple[str, ...]) -> list[str]:
        """The keys of the columns that a field is read from, best first."""
        keys = [key for key in dict.fromkeys(map(key_of, columns)) if key in self.frame.columns]
        return keys[:1] if name in ONE_COLUMN_FIELDS and not self.is_json else keys

    @property
    def is_json(self) -> bool:
        """Then each row has its own columns, and one may first appear far into the file."""
        return self.format.startswith("JSON")

    def pick(self, names: Names) -> pl.DataFrame:
        """`LINE` and the fields that have a column. Where several have a value, the best name wins."""
        fields = []
        for name, columns in names.items():
            keys = self.keys_for(name, columns)
            values = [pl.col(key).cast(pl.String) for key in keys]
            if name not in ONE_COLUMN_FIELDS:
                values = [pl.when(value != "").then(value) for value in values]
            if keys:
                fields.append((pl.col(keys[0]) if len(keys) == 1 else pl.coalesce(values)).alias(name))
        return self.frame.select(LINE, *fields)

    def pick_all(self, names: Names) -> pl.DataFrame:
        """`LINE` and every field as text, null where it has no column."""
        found = self.pick(names)
        texts = (pl.col(name) if name in found.columns else pl.lit(None).alias(name) for name in names)
        return found.select(LINE, *(text.cast(pl.String) for text in texts))


def by_key(lines: pl.Series, columns: Iterable[tuple[str, pl.Series]]) -> pl.DataFrame:
    """The frame of a `Rows`. Of columns that share a key, the first with a value counts."""
    merged = {LINE: lines.cast(pl.Int64)}
    for name, values in columns:
        key = key_of(name)
        if key in merged:
            merged[key] = merged[key].cast(pl.String).fill_null(values.cast(pl.String))
        else:
            merged[key] = values
    return pl.DataFrame(merged)


def line_numbers(first: int, count: int) -> pl.Series:
    return pl.int_range(first, first + count, eager=True)


def with_columns_named(names: Names, named: Mapping[str, str]) -> Names:
    """The usual names, but for the fields whose column the user has named."""
    chosen = {field: (column,) if column else () for field, column in named.items() if field in names}
    taken = {key_of(column) for columns in chosen.values() for column in columns}
    usual = {field: tuple(name for name in names[field] if key_of(name) not in taken) for field in names}
    return usual | chosen


def missing_column(table: str, field: str, columns: list[str], advice: str | None = None) -> ConceptMineError:
    # A file without a header has a row of data in its place.
    shown = [mask(column) if re.search(r"@|\d{3}", column) else column for column in columns if column]
    listed = ", ".join(column[:40] for column in shown[:30]) or "none"
    advice = advice or f"Name it with --column {field}=NAME"
    return ConceptMineError(f"{table} has no {field} column. Its columns: {listed}.\n{advice}")


def check_named(table: str, named: Mapping[str, str], names: Names, columns: list[str]) -> None:
    """Refuses a table that lacks a column which the user has named."""
    keys = set(map(key_of, columns))
    for name, column in named.items():
        if name in names and column and key_of(column) not in keys:
            raise missing_column(table, name, columns, f"--column {name}={column} names none of them.")


def record(report: ReadReport, place: str, dropped: pl.DataFrame) -> None:
    """Count rows with the columns of `Fault` as dropped. `place` is what precedes a line number."""
    causes = dropped.sort("line").group_by("cause", maintain_order=True).agg(pl.all().first(), pl.len())
    for cause, line, example, count in causes.select("cause", "line", "example", "len").rows():
        report.dropped[cause] += count
        report.examples.setdefault(cause, f"{place} {line}: {example}" if example else f"{place} {line}")


def fault_frame(faults: list[Fault]) -> pl.DataFrame:
    return pl.DataFrame(faults, {"line": pl.Int64, "cause": pl.String, "example": pl.String}, orient="row")


def nothing_usable(name: str, report: ReadReport) -> ConceptMineError:
    causes = [
        f"\n  {cause}: {count:,} ({report.examples[cause]})" for cause, count in report.dropped.most_common()
    ]
    if not causes:
        return ConceptMineError(f"{name} is empty: it has no rows. Check the export that made it.")
    advice = "If a column was taken for what it is not, name the right one with --column FIELD=NAME."
    return ConceptMineError(f"{name} has no usable row. Dropped:{''.join(causes)}\n{advice}")
