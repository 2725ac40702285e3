"""User Behavior Insights. A query record is one search, and a click event is one click of that search."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

import polars as pl

from miner.logs.rows import LINE, split_names

NOT_A_CLICK = "event that is no click"
NO_QUERY_RECORD = "click whose query_id has no query"

NAMES = {
    "query": ("user_query",),
    "query_id": ("query_id",),
    "action": ("action_name",),
    "doc_id": split_names("event_attributes.object.object_id, object_id"),
    "title": split_names(
        "event_attributes.object.title, event_attributes.object.object_detail.title, "
        "event_attributes.object.name"
    ),
    "url": split_names("event_attributes.object.url, event_attributes.object.object_detail.url"),
    # Query records have no `user_id`, and one person must not count as two.
    "user": split_names("client_id, user_id, session_id"),
    "time": ("timestamp",),
}

# Applications name their own actions: `click`, `click_through`, `product_click`, `resultClicked`.
CLICK = r"(?i)click"
CLICK_ON_NO_RESULT = r"(?i)button|facet|filter|sort|pagina|menu|banner|suggest"

# Offsets leave room after each line for the clicks that were waiting for it.
ROWS_PER_TURN = 1 << 24


def prepare(fields: pl.DataFrame) -> pl.DataFrame:
    absent = [name for name in ("query", "query_id", "action") if name not in fields.columns]
    fields = fields.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
    action = pl.col("action").cast(pl.String).fill_null("")
    is_search = action == ""
    is_click = action.str.contains(CLICK) & ~action.str.contains(CLICK_ON_NO_RESULT)
    query = pl.col("query").cast(pl.String)
    lacks_query = is_click & (query.fill_null("") == "")
    return fields.with_columns(
        query=query,
        query_id=pl.col("query_id").cast(pl.String),
        clicks=is_click.cast(pl.Int64),
        searches=is_search.cast(pl.Int64),
        cause=pl.when(lacks_query)
        .then(pl.lit(NO_QUERY_RECORD))
        .when(~is_search & ~is_click)
        .then(pl.lit(NOT_A_CLICK)),
    )


class QueryRecords:
    """Gives clicks their queries by `query_id`, across the logs of one call and in any order."""

    def __init__(self, logs: Sequence[tuple[str, Callable[[], Iterator[pl.DataFrame]]]]) -> None:
        self._logs = logs

    def join(self, name: str, frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        """The rows of one log, in an order that stays the same as the log grows.

        A click that comes before its query waits for it, as it would if the file ended between them.
        """
        waiting = pl.DataFrame()
        for frame in frames:
            if frame.is_empty():
                continue
            rows = pl.concat([waiting, self._with_queries(name, frame)], how="diagonal_relaxed")
            is_due = pl.col("turn") <= frame[LINE].max()
            waiting = rows.filter(~is_due)
            place_in_turn = pl.int_range(pl.len()).over("turn")
            due = rows.filter(is_due).sort("turn", LINE)
            yield due.with_columns(offset=pl.col("turn") * ROWS_PER_TURN + place_in_turn)

    def _with_queries(self, name: str, frame: pl.DataFrame) -> pl.DataFrame:
        """Also gives each row its `turn`: the line by which the log holds all that the row needs."""
        if not frame["cause"].eq(NO_QUERY_RECORD).any():
            return frame.with_columns(turn=LINE)
        records = self._records.sort(pl.col("log") != name, maintain_order=True)
        records = records.unique("query_id", keep="first")
        is_found = (pl.col("cause") == NO_QUERY_RECORD) & pl.col("found").is_not_null()
        found_at = pl.when(is_found & (pl.col("log") == name)).then("found_at")
        return frame.join(records, on="query_id", how="left", maintain_order="left").select(
            pl.exclude("query", "cause", "found", "found_at", "log"),
            query=pl.when(is_found).then("found").otherwise("query"),
            cause=pl.when(is_found).then(None).otherwise("cause"),
            turn=pl.max_horizontal(LINE, found_at),
        )

    @cached_property
    def _records(self) -> pl.DataFrame:
        """Only those that a click needs, which in most logs is a small part."""
        needed = pl.concat(
            frame.filter(pl.col("cause") == NO_QUERY_RECORD)["query_id"].unique()
            for _, read in self._logs
            for frame in read()
        )
        is_needed = pl.col("query_id").is_in(needed.implode()) & (pl.col("query") != "")
        return pl.concat(
            frame.filter(is_needed)
            .unique("query_id", keep="first", maintain_order=True)
            .select("query_id", found="query", found_at=LINE, log=pl.lit(name))
            for name, read in self._logs
            for frame in read()
        )
