"""Rising concepts: those whose share of the traffic is higher lately than chance and their past explain."""

import math
from collections.abc import Sequence

import polars as pl

from streaming.concepts import CONCEPTS, IS_SERVED
from streaming.history import counts_by_day
from streaming.store import Order, Store, Where
from streaming.window import latest_busy_day, traffic_by_day

# The latest day may have only just begun.
RECENT_DAYS = 2
# Whole weeks, so that each weekday counts alike.
PAST_DAYS = 28
# A large concept's rise of a tenth is beyond chance, and still no news.
LEAST_RISE = 1.5
LEAST_AUDIENCE = 5
# The odds that a list holds any concept at all that has not risen.
FALSE_ALARMS = 0.05
# Only this many of the concepts with the greatest `surge` are read, so that a listing is quick.
SHORTLIST = 2_000

TREND = pl.Schema({"recent": pl.Int64(), "expected": pl.Float64(), "strength": pl.Float64()})


def trending(store: Store, where: Sequence[Where] = (IS_SERVED,), days: int = RECENT_DAYS) -> pl.DataFrame:
    """The records of the concepts that have risen in the last `days`, the surest first, with `TREND`.

    `recent` is the audience of each of those days, added up, and `expected` what it would be at the
    concept's earlier share of the traffic. `strength` is the odds against chance, as a power of ten.
    """
    traffic = _traffic(store, days)
    if traffic["is_recent"].n_unique() < 2:
        return pl.DataFrame(schema={**CONCEPTS.schema, **TREND})
    first_recent = traffic.filter("is_recent").select(pl.col("day").min()).item()
    active = [*where, Where("last_seen", ">=", first_recent), Where("audience", ">=", LEAST_AUDIENCE)]
    concepts = store.page(CONCEPTS, active, Order("surge", descending=True), limit=SHORTLIST)
    tested = store.count(CONCEPTS, active) if len(concepts) == SHORTLIST else len(concepts)
    rising = rises(counts_by_day(concepts), traffic).filter(
        pl.col("recent") >= LEAST_AUDIENCE, pl.col("strength") >= math.log10(max(tested, 1) / FALSE_ALARMS)
    )
    return concepts.join(rising, on="key").sort("strength", "key", descending=[True, False])


def rises(counts: pl.DataFrame, traffic: pl.DataFrame) -> pl.DataFrame:
    """The `TREND` of each `key`, from its `audience` by `day`, and each day's `rows` and `is_recent`.

    If a concept had risen no more than `LEAST_RISE`, each of its users would fall on the recent days with
    a known chance. Chernoff's bound on that binomial tail holds for the smallest counts. It is weakened
    by as much as the concept's past days vary more than chance, so a peak every weekend is no trend.
    """
    recent_rows, past_rows = (traffic.filter(is_recent=flag)["rows"].sum() for flag in (True, False))
    past_days = len(traffic.filter(is_recent=False))
    audience, is_recent = pl.col("audience").cast(pl.Float64), pl.col("is_recent")
    sums = (
        counts.join(traffic, on="day")
        .group_by("key")
        .agg(
            recent=(audience * is_recent).sum(),
            past=(audience * ~is_recent).sum(),
            squares=(audience**2 * ~is_recent * past_rows / pl.col("rows")).sum(),
        )
    )
    recent, past = pl.col("recent"), pl.col("past")
    chance = LEAST_RISE * float(recent_rows) / (LEAST_RISE * float(recent_rows) + float(past_rows))
    total = recent + past
    surprise = _log_ratio(recent, total * chance) + _log_ratio(past, total * (1 - chance))
    chi_square = pl.when(past > 0).then(pl.col("squares") / past - past).otherwise(0)
    dispersion = (chi_square / max(past_days - 1, 1)).clip(lower_bound=1)
    return sums.select(
        "key",
        recent.cast(pl.Int64),
        expected=(past * recent_rows / past_rows).round(1),
        strength=pl.when(recent > total * chance).then(surprise / dispersion).otherwise(0).round(2),
    )


def _log_ratio(seen: pl.Expr, expected: pl.Expr) -> pl.Expr:
    return pl.when(seen > 0).then(seen * (seen / expected).log10()).otherwise(0)


def _traffic(store: Store, days: int) -> pl.DataFrame:
    """The days to compare. In a short log, the earlier half at least is the past."""
    traffic, last = traffic_by_day(store), latest_busy_day(store)
    age = (pl.lit(last, pl.Date) - pl.col("day")).dt.total_days()
    traffic = traffic.filter(age >= 0, age < days + PAST_DAYS)
    return traffic.with_columns(is_recent=age < pl.min_horizontal((age.max() + 1) // 2, days))
