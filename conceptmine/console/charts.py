"""Counts by day, laid out for the templates to draw."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

import polars as pl

from streaming.history import counts_by_day
from streaming.store import Store
from streaming.window import last_days, traffic_by_day

Window = tuple[date, date]


@dataclass(frozen=True)
class Series:
    """A count for every day of a window, the empty ones too."""

    days: list[date]
    counts: list[int]

    @classmethod
    def of(cls, counts: Mapping[date, int], window: Window) -> "Series":
        first, last = window
        days = [first + timedelta(days=number) for number in range((last - first).days + 1)]
        return cls(days, [counts.get(day, 0) for day in days])

    @property
    def total(self) -> int:
        return sum(self.counts)

    @property
    def peak(self) -> int:
        return max(self.counts)

    @property
    def heights(self) -> list[float]:
        """In hundredths of the peak."""
        peak = self.peak or 1
        return [round(100 * count / peak, 1) for count in self.counts]


def audience_series(records: pl.DataFrame, window: Window | None) -> dict[str, Series]:
    """The audience by day of each of these concept records. Empty if the log has no dates."""
    if window is None:
        return {}
    counts: dict[str, dict[date, int]] = {key: {} for key in records["key"]}
    for key, day, audience in counts_by_day(records).select("key", "day", "audience").iter_rows():
        counts[key][day] = audience
    return {key: Series.of(days, window) for key, days in counts.items()}


def chart_window(store: Store) -> tuple[Window | None, dict[date, int]]:
    """The last 30 days, less any before the log began, and the log's rows by day."""
    window, traffic = last_days(store), dict(traffic_by_day(store).iter_rows())
    return window and (max(window[0], min(traffic)), window[1]), traffic
