"""Windows of days that follow the data, not the clock, so that an old log reads as it did when new."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta

import polars as pl

from streaming.store import ABSENT, Collection, Store, keys_of, read_all

WINDOW_DAYS = 30
# A day with less than this share of a typical day's rows is a stray, such as one from a wrong clock.
BUSY_SHARE = 0.1

DAY = pl.Struct({"day": pl.Date(), "rows": pl.Int64()})
TRAFFIC = Collection("traffic", pl.Schema({"days": pl.List(DAY)}))


def record_traffic(store: Store, source: str, rows_by_day: Mapping[date, int]) -> None:
    """Note how many rows a source has on each day, in all. A smaller count than before changes nothing."""
    days = pl.DataFrame(list(rows_by_day.items()), DAY.to_schema(), orient="row")
    while not days.is_empty():
        stored = store.get(TRAFFIC, keys_of(source))
        merged = pl.concat([_days(stored), days]).group_by("day").max()
        record = merged.select(
            key=pl.lit(source),
            version=pl.lit(stored["version"].first() or ABSENT, pl.Int64),
            days=pl.struct("day", "rows").implode(),
        )
        if not store.put(TRAFFIC, record).has_nulls():
            return


def traffic_by_day(store: Store) -> pl.DataFrame:
    """The `rows` of all sources on each `day`, in order, without days that are still to come."""
    tomorrow = datetime.now(UTC).date() + timedelta(days=1)
    return _days(read_all(store, TRAFFIC)).filter(pl.col("day") <= tomorrow).group_by("day").sum().sort("day")


def latest_busy_day(store: Store) -> date | None:
    """None if no click has a date."""
    days = traffic_by_day(store).sort("rows")
    rows = pl.col("rows")
    # The day that a typical row falls on. Many stray days cannot drag this down, as they would a median.
    typical = rows.filter(rows.cum_sum() * 2 >= rows.sum()).min()
    latest: date | None = days.filter(rows >= typical * BUSY_SHARE).select(pl.col("day").max()).item()
    return latest


def last_days(store: Store, days: int = WINDOW_DAYS) -> tuple[date, date] | None:
    """The first and the last day of the window."""
    last = latest_busy_day(store)
    return None if last is None else (date.fromordinal(max(last.toordinal() - days + 1, 1)), last)


def _days(records: pl.DataFrame) -> pl.DataFrame:
    return records.select("days").explode("days").drop_nulls().unnest("days")
