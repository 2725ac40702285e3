"""From the fields of a log as they were written to clicks, and to a cause for each row that is none."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache, partial

import polars as pl

from miner.arrays import encode
from miner.clicks import CLICKS
from miner.logs.counts import parse_counts
from miner.logs.options import ReadOptions
from miner.logs.rows import EXAMPLE_CHARACTERS, LINE, fault_frame
from miner.logs.times import TIME, parse_times
from miner.logs.urls import canonical_urls
from miner.privacy import are_private, is_private, mask
from miner.text import MAY_BE_UNTIDY, change_matching, tidy

MAX_QUERY_CHARACTERS = 1_000
MAX_TITLE_CHARACTERS = 2_000

EMPTY_QUERY = "empty query"
PRIVATE_QUERY = "private query"
LONG_QUERY = f"query over {MAX_QUERY_CHARACTERS:,} characters"
LONG_TITLE = f"title over {MAX_TITLE_CHARACTERS:,} characters"
NESTED_QUERY = "query that is not text"
BAD_COUNT = "unreadable count"
BAD_TIME = "unreadable time"
AMBIGUOUS_DATE = "date that could be day or month first"
TOTAL = "total of the other rows"

# What analytics tools write where they have no value.
PLACEHOLDERS = ["", "(not set)", "(not provided)", "(other)"]
NO_ID = [*PLACEHOLDERS, "-", "null", "NULL", "None", "\\N"]
TOTAL_LABEL = r"(?i)^(?:(?:grand )?totals?|sum|总计|合计|總計|合計):?$"
COLOUR_CODE = r"\x1b\[[0-9;]*m"
_REAL_TIMES = datetime(1971, 1, 1, tzinfo=UTC), datetime(9999, 1, 1, tzinfo=UTC)

COUNTS = ("clicks", "searches", "impressions")
TIMES = ("time", "date")
FIELDS = ("query", "title", "doc_id", "url", "user", *TIMES, *COUNTS, "cause")


@dataclass(frozen=True)
class Cleaned:
    clicks: pl.DataFrame
    """In the `CLICKS` schema."""
    dropped: pl.DataFrame
    """`line`, `cause` and, for the first row of each cause, an `example` that is safe to show."""


def clean(fields: pl.DataFrame, options: ReadOptions) -> Cleaned:
    """`fields` has `LINE`, `offset` and any of `FIELDS`."""
    present = set(fields.columns)
    fields = fields.with_columns(
        pl.lit(None, pl.String).alias(name) for name in FIELDS if name not in present
    )
    queries = _once_each(fields["query"], _judge_queries)
    title = _once_each(fields["title"], _tidy_texts)["value"]
    counts = {name: _once_each(fields[name], parse_counts) for name in COUNTS}
    times = {name: _times(fields[name], options) for name in TIMES}

    clicks, searches = _clicks_and_searches(counts, has_clicks="clicks" in present)
    rows = fields.select(
        "offset",
        query=queries["value"],
        title=title,
        document=documents(fields["doc_id"], fields["url"], options),
        user=_ids(fields["user"]),
        time=pl.coalesce(_if_real(times[name]["value"]) for name in TIMES),
        clicks=clicks,
        searches=searches,
    )
    is_undated = rows["time"].is_null()
    # Each check is a cause, the rows that it applies to, and the field to show as its example.
    checks = [
        (fields["cause"], fields["cause"].is_not_null(), "action" if "action" in present else None),
        (EMPTY_QUERY, fields["query"].is_null(), None),
        (queries["cause"], queries["cause"].is_not_null(), "query"),
        (LONG_TITLE, title.str.len_chars() > MAX_TITLE_CHARACTERS, "title"),
        *((BAD_COUNT, counts[name]["is_bad"], name) for name in COUNTS),
        *((AMBIGUOUS_DATE, times[name]["is_ambiguous"], name) for name in TIMES),
        *((BAD_TIME, times[name]["is_bad"] & is_undated, name) for name in TIMES),
        (TOTAL, _are_totals(rows, queries["is_total"]), "clicks"),
    ]
    is_kept = pl.repeat(True, rows.height, eager=True)
    dropped = [fault_frame([])]
    for cause, applies, shown in checks:
        is_dropped = applies.fill_null(False) & is_kept
        if not is_dropped.any():
            continue
        causes = fields.select(line=LINE, cause=pl.lit(cause), example=pl.col(shown) if shown else None)
        dropped.append(_with_examples(causes.filter(is_dropped), is_masked=shown == "query"))
        is_kept &= ~is_dropped
    return Cleaned((rows if is_kept.all() else rows.filter(is_kept)).cast(CLICKS), pl.concat(dropped))


def documents(ids: pl.Series, urls: pl.Series, options: ReadOptions) -> pl.Series:
    """Each row's id, else its URL in canonical form."""
    ids = _ids(ids)
    if not urls.count() or not ids.has_nulls():
        return ids
    canonical = _once_each(
        _ids(urls), lambda texts: canonical_urls(texts, options.base_url).to_frame("value")
    )
    return ids.fill_null(canonical["value"])


def _once_each(values: pl.Series, parse: Callable[[pl.Series], pl.DataFrame]) -> pl.DataFrame:
    """What `parse` gives for each value, at the cost of the distinct ones."""
    values = values.cast(pl.String)
    if not values.count():
        return _columns_of(parse).clear(len(values))
    numbers, distinct = encode(values)
    return parse(distinct)[numbers]


@lru_cache(maxsize=16)
def _columns_of(parse: Callable[[pl.Series], pl.DataFrame]) -> pl.DataFrame:
    return parse(pl.Series(dtype=pl.String))


def _tidy_texts(texts: pl.Series) -> pl.DataFrame:
    tidied = change_matching(texts, MAY_BE_UNTIDY, lambda text: tidy(text.str.replace_all(COLOUR_CODE, "")))
    values = tidied.to_frame("value")
    return values.select(pl.when(~pl.col("value").is_in(PLACEHOLDERS)).then("value"))


def _judge_queries(texts: pl.Series) -> pl.DataFrame:
    queries = _tidy_texts(texts)
    query = pl.col("value")
    cause = (
        pl.when(query.is_null())
        .then(pl.lit(EMPTY_QUERY))
        .when(query.str.len_chars() > MAX_QUERY_CHARACTERS)
        .then(pl.lit(LONG_QUERY))
        .when(are_private(queries["value"].str.head(MAX_QUERY_CHARACTERS)))
        .then(pl.lit(PRIVATE_QUERY))
        .when(query.str.contains(r'^(?:\{".*":.*\}|\[".*"\]|\{\}|\[\])$'))
        .then(pl.lit(NESTED_QUERY))
    )
    return queries.with_columns(cause=cause, is_total=query.str.contains(TOTAL_LABEL))


def _ids(values: pl.Series) -> pl.Series:
    texts = values.cast(pl.String)
    if not texts.count():
        return texts
    texts = texts.str.strip_chars()
    return texts.scatter(texts.is_in(NO_ID).arg_true(), None)


def _times(values: pl.Series, options: ReadOptions) -> pl.DataFrame:
    if values.dtype.is_temporal():
        return values.cast(TIME).to_frame("value").with_columns(is_bad=False, is_ambiguous=False)
    return _once_each(values, partial(parse_times, order=options.date_order))


def _if_real(times: pl.Series) -> pl.Expr:
    """Programs write the year 1 or 1970 for a time that they do not know."""
    return pl.when(times.is_between(*_REAL_TIMES)).then(times)


def _clicks_and_searches(counts: dict[str, pl.DataFrame], has_clicks: bool) -> tuple[pl.Expr, pl.Expr]:
    """A row without counts is one click. In a list of queries alone, each search stands for a click."""
    clicks, searches, impressions = (counts[name]["value"] for name in COUNTS)
    seen = pl.coalesce(searches, impressions)
    unclicked = pl.when(seen.is_not_null()).then(0)
    counted = pl.coalesce(clicks if has_clicks else searches, unclicked, 1)
    return counted, pl.coalesce(searches, pl.max_horizontal(impressions, counted, 1))


def _are_totals(rows: pl.DataFrame, is_labelled: pl.Series) -> pl.Series:
    """People search for `total` too, so the row must also be as large as all the others together."""
    if not is_labelled.any():
        return is_labelled
    clicks = rows["clicks"]
    others = clicks.filter(~is_labelled).sum()
    page = rows["title"].fill_null(rows["document"])
    return is_labelled & page.str.contains(TOTAL_LABEL).fill_null(True) & (clicks >= max(others, 2))


def _with_examples(dropped: pl.DataFrame, is_masked: bool) -> pl.DataFrame:
    def shown(text: str) -> str:
        is_hidden = is_masked or is_private(text[:MAX_QUERY_CHARACTERS])
        return mask(text[:EXAMPLE_CHARACTERS]) if is_hidden else text[:EXAMPLE_CHARACTERS]

    firsts = dropped["cause"].is_first_distinct().arg_true()
    texts = dropped["example"].gather(firsts).cast(pl.String)
    examples = pl.repeat(None, dropped.height, dtype=pl.String, eager=True)
    examples.scatter(firsts, pl.Series([text and shown(text) for text in texts], dtype=pl.String))
    return dropped.with_columns(example=examples)
