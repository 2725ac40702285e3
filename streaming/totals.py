"""Exports of totals. Two of them may count the same clicks, and only the user knows whether they do."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import polars as pl

from miner.errors import ConceptMineError

Overlap = Literal["add", "replace"]


@dataclass(frozen=True)
class Period:
    """The days from `first` to `last`. Totals without dates may be of any day."""

    first: date = date.min
    last: date = date.max

    def overlaps(self, other: "Period") -> bool:
        return self.first <= other.last and other.first <= self.last

    def __str__(self) -> str:
        return "no dates" if self == Period() else f"{self.first} to {self.last}"


@dataclass(frozen=True)
class Export:
    source: str
    name: str
    period: Period
    replaced: tuple[Period, ...] = ()
    """The periods for which a later export stands in its place."""


def admit(
    exports: Sequence[Export], export: Export, overlap: Overlap | None, continued: Collection[str]
) -> tuple[Export, ...]:
    """The store's exports with this one. `continued` names the sources that its file begins with."""
    known = next((other for other in exports if other.source == export.source), None)
    if known:
        period = Period(
            min(known.period.first, export.period.first), max(known.period.last, export.period.last)
        )
        export = replace(known, period=period)
    others = [other for other in exports if other is not known]
    clashing = [
        other
        for other in others
        if other.source not in continued
        and other.period.overlaps(export.period)
        and not (known and other.period.overlaps(known.period))
    ]
    if clashing and overlap is None:
        raise ConceptMineError(_ambiguous(export, clashing[-1]))
    if overlap == "replace":
        others = [
            replace(other, replaced=(*other.replaced, export.period)) if other in clashing else other
            for other in others
        ]
    return tuple(sorted([*others, export], key=lambda each: each.source))


def replacements(exports: Sequence[Export]) -> list[tuple[str, date, date]]:
    return [(export.source, period.first, period.last) for export in exports for period in export.replaced]


def is_replaced(counts: pl.DataFrame, exports: Sequence[Export]) -> pl.Series:
    """For each count, whether a later export stands in its place."""
    schema = {"proviso": pl.String, "first": pl.Date, "last": pl.Date}
    periods = pl.DataFrame(replacements(exports), schema, orient="row")
    covered = pl.col("day").is_between("first", "last").fill_null(True)
    hits = counts.select("proviso", "day").with_row_index().join(periods, on="proviso").filter(covered)
    return pl.repeat(False, len(counts), eager=True).scatter(hits["index"].unique(), True)


def _ambiguous(export: Export, earlier: Export) -> str:
    return (
        f"{export.name} ({export.period}) and {earlier.name} ({earlier.period}) both hold totals, "
        "so they may count the same clicks. Nothing was stored.\n"
        "If they count different clicks, pass --add. "
        f"If {export.name} is the newer count, pass --replace to drop earlier totals of the days it covers."
    )
