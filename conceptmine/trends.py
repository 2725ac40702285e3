"""Rising concepts as users of the library see them."""

from dataclasses import dataclass

import polars as pl

from conceptmine.concepts import Concept, as_rows
from streaming.trending import TREND


@dataclass(frozen=True)
class Trend(Concept):
    recent: int
    """Its audience on each of the last days, added up."""
    expected: float
    """What that would be at its share of the traffic in the four weeks before."""
    strength: float
    """The odds against chance, as a power of ten."""


def as_trends(records: pl.DataFrame) -> list[Trend]:
    return [Trend(*row) for row in as_rows(records).hstack(records.select(TREND.names())).iter_rows()]
