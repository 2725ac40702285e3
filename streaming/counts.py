"""A query's counts: by UTC day, spelling and document, and the highest offset absorbed from each source."""

import polars as pl

from miner.numbering import number_rows
from streaming.batch import ClickBatch
from streaming.users import count_users, merge_sketches

COUNT = pl.Struct(
    {
        "day": pl.Date(),
        "query": pl.String(),
        "document": pl.String(),
        "title": pl.String(),
        # Why it may be revised: the export of totals that it is from, or `user_ids.NO_USER_IDS`.
        "proviso": pl.String(),
        "clicks": pl.Int64(),
        "searches": pl.Int64(),
        # The searches from logs that have no user ids.
        "anonymous": pl.Int64(),
        "users": pl.List(pl.Int64()),
    }
)
MARK = pl.Struct({"source": pl.String(), "offset": pl.Int64()})

SUMMED = ["clicks", "searches", "anonymous"]
IDENTIFYING = ["key", "day", "query", "document", "title", "proviso"]


def unpack(records: pl.DataFrame, field: str, *beside: str) -> pl.DataFrame:
    """A row for each of the `counts` or `marks` of query records, with its record's key."""
    return records.select("key", *beside, field).explode(field).drop_nulls(field).unnest(field)


def unseen_rows(batch: ClickBatch, marks: pl.DataFrame) -> pl.DataFrame:
    """The batch's rows that lie past their query's mark for their source."""
    sources = batch.rows["source"].unique().cast(pl.String)
    marks = marks.filter(pl.col("source").is_in(sources.implode()))
    if marks.is_empty():
        return batch.rows
    by_pair = batch.pairs.select("key").with_row_index("pair").join(marks, on="key")
    by_pair = by_pair.select("pair", pl.col("source").cast(pl.Categorical), mark="offset")
    marked = batch.rows.join(by_pair, on=["pair", "source"], how="left")
    return marked.filter(pl.col("mark").is_null() | (pl.col("offset") > pl.col("mark"))).drop("mark")


def tally(pairs: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """Rows of a batch as counts, still to be merged, each with its `source` and highest `offset`."""
    sums = rows.group_by("pair", "day", "source").agg(
        pl.col("clicks", "searches").sum(),
        pl.col("offset").max(),
        pl.col("is_anonymous", "proviso").first(),
        users="user",
        rows=pl.len(),
    )
    return pl.concat([pairs[sums["pair"]], sums], how="horizontal").with_columns(
        pl.col("source", "proviso").cast(pl.String),
        pl.col("users").list.drop_nulls(),
        anonymous=pl.col("searches") * pl.col("is_anonymous"),
    )


def add_up(counts: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    """The sums and the merged sketch of `users` for each value of these columns."""
    groups, first_rows = number_rows(counts.select(by))
    sums = counts.select(SUMMED).group_by(pl.Series("group", groups), maintain_order=True).sum().drop("group")
    users = merge_sketches(counts["users"], groups, len(first_rows))
    return pl.concat([counts.select(by)[first_rows], sums], how="horizontal").with_columns(users)


def with_audience(sums: pl.DataFrame) -> pl.DataFrame:
    """Turn each sketch of `users` into a number, and add `audience`, the count to rank by.

    It is the different users plus the searches of logs without user ids, so repeating a query adds nothing.
    """
    audience = (pl.col("users") + pl.col("anonymous")).clip(lower_bound=1)
    return sums.with_columns(count_users(sums["users"])).with_columns(audience=audience)


def with_fair_clicks(counts: pl.DataFrame) -> pl.DataFrame:
    """The counts with at most one click for each user, document and day."""
    return with_audience(counts).with_columns(clicks=pl.min_horizontal("clicks", "audience"))
