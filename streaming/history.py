"""A concept's counts by UTC day, as its record keeps them."""

import polars as pl

from streaming.counts import with_audience

DAY_COUNTS = pl.Struct(
    {"day": pl.Date(), "audience": pl.Int64(), "clicks": pl.Int64(), "searches": pl.Int64()}
)

# A rise that began longer ago than this many of a concept's own days is no longer news.
SURGE_DAYS = 7
SURGE_DIGITS = 2


def histories(daily: pl.DataFrame) -> pl.DataFrame:
    """From the sums for each `root` and `day`: each root's `days`, `first_seen`, `last_seen` and `surge`.

    The surge is the most that one of its latest days stands above its earlier ones, in standard deviations.
    It knows nothing of the traffic as a whole, and serves to shortlist concepts for the test of a trend.
    """
    day, audience = pl.col("day"), pl.col("audience")
    days = with_audience(daily.drop_nulls("day")).select("root", *DAY_COUNTS.to_schema()).sort("day")
    earlier_days = (day - day.first().over("root")).dt.total_days().clip(lower_bound=1)
    usual = (audience.cum_sum().over("root") - audience) / earlier_days
    days = days.with_columns(surge=((audience - usual) / (usual + 1).sqrt()).round(SURGE_DIGITS))
    return days.group_by("root").agg(
        pl.col("surge").tail(SURGE_DAYS).max(),
        days=pl.struct(*DAY_COUNTS.to_schema()),
        first_seen=day.first(),
        last_seen=day.last(),
    )


def counts_by_day(concepts: pl.DataFrame) -> pl.DataFrame:
    """For concept records: the `key`, `day`, `audience`, `clicks` and `searches` of each day with any."""
    return concepts.select("key", "days").explode("days").drop_nulls("days").unnest("days")
