"""Windows of days that follow the data, not the clock, so that an old log reads as it did when new."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta

import polars as pl

from streaming.rules import read_rules
from streaming.store import ABSENT, Collection, Store, keys_of, read_all

WINDOW_DAYS = 30
# A day with less than this share of a typical day's rows is a stray, such as one from a wrong clock.
BUSY_SHARE = 0.1

DAY = pl.Struct({"day": pl.Date(), "rows": pl.Int64()})
TRAFFIC = Collection("traffic", pl.Schema({"days": pl.List(DAY), "offset": pl.Int64()}))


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
            offset=pl.lit(None, pl.Int64),
        )
        if not store.put(TRAFFIC, record).has_nulls():
            return


def add_traffic(store: Store, rows: pl.DataFrame) -> None:
    """Add a stream's rows, by `source` and `day`, but for those up to each source's recorded `offset`."""
    cut_off = read_rules(store).cut_off
    rows = rows.select("day", "offset", key=pl.col("source").cast(pl.String))
    while not rows.is_empty():
        stored = store.get(TRAFFIC, rows["key"].unique())
        marked = rows.join(stored.select("key", mark="offset"), on="key", how="left")
        new = marked.filter(pl.col("offset") > pl.col("mark").fill_null(-1))
        added = new.group_by("key", "day").agg(rows=pl.len().cast(pl.Int64))
        days = pl.concat([_days(stored, "key"), added]).filter(pl.col("day") >= cut_off)
        records = (
            days.group_by("key", "day")
            .sum()
            .group_by("key")
            .agg(days=pl.struct("day", "rows"))
            .join(new.group_by("key").agg(pl.col("offset").max()), on="key")
            .join(stored.select("key", "version"), on="key", how="left")
            .with_columns(pl.col("version").fill_null(ABSENT))
        )
        rejected = store.put(TRAFFIC, records.select(TRAFFIC.schema.names())).is_null()
        rows = rows.join(records.filter(rejected), on="key", how="semi")


def traffic_by_day(store: Store) -> pl.DataFrame:
    """The `rows` of all sources on each `day`, in order, without days expired or still to come."""
    tomorrow = datetime.now(UTC).date() + timedelta(days=1)
    is_current = pl.col("day").is_between(read_rules(store).cut_off, tomorrow)
    return _days(read_all(store, TRAFFIC)).filter(is_current).group_by("day").sum().sort("day")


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


def _days(records: pl.DataFrame, *beside: str) -> pl.DataFrame:
    return records.select(*beside, "days").explode("days").drop_nulls().unnest("days")
