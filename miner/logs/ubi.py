"""User Behavior Insights. A query record is one search, and a click event is one click of that search."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import polars as pl

from miner.errors import ConceptMineError
from miner.logs.rows import LINE, split_names
from miner.logs.times import parse_times

NOT_A_CLICK = "event that is no click"
NO_QUERY_RECORD = "click whose query_id has no query"
AHEAD = "click past the end of the log of queries"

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
        """The rows of one log, in an order that stays the same as the logs grow.

        A click that comes before its query waits for it, as it would if the file ended between them.
        When the queries are in a file that ends too early, the clicks from there on wait for a later run.
        """
        waiting = pl.DataFrame()
        is_joining = is_ahead = False
        for frame in frames:
            if frame.is_empty():
                continue
            lacks_query = frame["cause"].eq_missing(NO_QUERY_RECORD)
            rows = frame.with_columns(turn=LINE)
            if is_joining := is_joining or lacks_query.any():
                rows = self._with_queries(name, frame)
                ahead = (self._are_ahead(name, rows) | is_ahead).cum_max()
                is_ahead = ahead[-1]
                # A live log may have grown since the survey.
                must_wait = (pl.col("turn") > self._survey.last_lines[name]) | (ahead & lacks_query)
                rows = rows.with_columns(cause=pl.when(must_wait).then(pl.lit(AHEAD)).otherwise("cause"))
            rows = pl.concat([waiting, rows], how="diagonal_relaxed")
            is_due = pl.col("turn") <= frame[LINE][-1]
            waiting = rows.filter(~is_due)
            place_in_turn = pl.int_range(pl.len()).over("turn")
            due = rows.filter(is_due).sort("turn", LINE)
            yield due.with_columns(offset=pl.col("turn") * ROWS_PER_TURN + place_in_turn)

    def _with_queries(self, name: str, frame: pl.DataFrame) -> pl.DataFrame:
        """Also gives each row its `turn`: the line by which the log holds all that the row needs."""
        is_own = pl.col("log") == name
        records = self._survey.records.sort(~is_own, maintain_order=True).unique("query_id", keep="first")
        is_found = (pl.col("cause") == NO_QUERY_RECORD) & pl.col("found").is_not_null()
        return frame.join(records, on="query_id", how="left", maintain_order="left").select(
            pl.exclude("query", "cause", "found", "found_at", "log"),
            query=pl.when(is_found).then("found").otherwise("query"),
            cause=pl.when(is_found).then(None).otherwise("cause"),
            turn=pl.max_horizontal(LINE, pl.when(is_found & is_own).then("found_at")),
        )

    def _are_ahead(self, name: str, rows: pl.DataFrame) -> pl.Series:
        """Clicks in a file of events alone that have no query, and are later than every search."""
        survey = self._survey
        if name in survey.logs_with_searches or not survey.logs_with_searches:
            return pl.repeat(False, rows.height, eager=True)
        is_unmatched, times = rows["cause"].eq_missing(NO_QUERY_RECORD), _times(rows)
        is_later = times > survey.last_search if survey.last_search else is_unmatched.clear(rows.height)
        # Were such a click dropped and its query to arrive, the log would read as a new one.
        if (in_doubt := is_unmatched & is_later.is_null()).any():
            raise ConceptMineError(
                f"{name} line {rows[LINE].filter(in_doubt)[0]}: this click's query_id has no query, and "
                "without a timestamp on both there is no telling whether it is still to come.\n"
                "Export the timestamps too, or put the queries and the events in one file."
            )
        return is_unmatched & is_later.fill_null(False)

    @cached_property
    def _survey(self) -> "_Survey":
        """Keeps only the queries that a click needs, which in most logs is a small part."""
        needed, last_lines = [], {}
        for name, read in self._logs:
            for frame in filter(len, read()):
                needed.append(frame.filter(pl.col("cause") == NO_QUERY_RECORD)["query_id"].unique())
                last_lines[name] = frame[LINE][-1]
        is_needed = pl.col("query_id").is_in(pl.concat(needed).implode()) & (pl.col("query") != "")
        records, last_searches, logs_with_searches = [], [], set()
        for name, read in self._logs:
            for frame in read():
                firsts = frame.filter(is_needed).unique("query_id", keep="first", maintain_order=True)
                records.append(firsts.select("query_id", found="query", found_at=LINE, log=pl.lit(name)))
                searches = frame.filter(pl.col("searches") == 1)
                if not searches.is_empty():
                    logs_with_searches.add(name)
                    last_searches += _times(searches).drop_nulls().top_k(1).to_list()
        return _Survey(pl.concat(records), last_lines, max(last_searches, default=None), logs_with_searches)


class _Survey(NamedTuple):
    records: pl.DataFrame
    last_lines: dict[str, int]
    last_search: datetime | None
    logs_with_searches: set[str]


def _times(rows: pl.DataFrame) -> pl.Series:
    texts = rows.select(pl.col("time") if "time" in rows.columns else pl.repeat(None, pl.len()))
    return parse_times(texts.to_series().cast(pl.String), None)["value"]
