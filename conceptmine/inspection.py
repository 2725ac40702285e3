"""Diagnoses click logs before anything is stored."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from miner.clicks import ReadReport
from miner.languages import identify
from miner.logs import Inputs, LogSource, ReadOptions, open_logs, read_titles
from miner.text import query_key

_NO_TITLES = pl.DataFrame(schema={"document": pl.String, "title": pl.String})
_HAS_DOCUMENT = pl.col("document").is_not_null()


@dataclass(frozen=True)
class LogSummary:
    name: str
    format: str
    layout: str
    columns: dict[str, list[str]]
    """For each field, the columns that it was read from."""
    unused_columns: list[str]
    holds_totals: bool
    report: ReadReport


@dataclass(frozen=True)
class Inspection:
    logs: list[LogSummary]
    pairs: pl.DataFrame
    """Each distinct `query` and `title` with its `clicks`, most clicked first."""
    queries: int
    clicks: int
    searches: int
    titled_clicks: int
    clicks_on_unknown_articles: int
    """Those with an id or URL for which no title was found."""
    has_users: bool
    languages: dict[str, float]
    """The share of distinct queries in `en`, `zh` and `other`, largest first."""
    first_time: datetime | None
    last_time: datetime | None
    articles_report: ReadReport | None


def inspect(
    logs: Inputs,
    articles: Inputs | None = None,
    options: ReadOptions | None = None,
    progress: Callable[[str, int, int | None], None] | None = None,
) -> Inspection:
    """Read logs as `mine` would, and say what they hold."""
    sources = open_logs(logs, options)
    titles, articles_report = (
        (_NO_TITLES, None) if articles is None else read_titles(articles, sources, options)
    )
    counts = pl.DataFrame()
    for source in sources:
        for batch in source.batches():
            counts = _added(counts, batch)
            if progress:
                progress(f"Reading {source.name}", source.report.rows, None)

    counts = counts.join(titles.rename({"title": "found"}), on="document", how="left")
    counts = counts.with_columns(title=pl.coalesce("title", "found"))
    pairs = _pairs(counts)
    queries = pairs.group_by("query").agg(pl.col("title").drop_nulls().first())
    shares = identify(queries["query"], queries["title"]).cast(pl.String).value_counts(normalize=True)
    totals = counts.select(
        pl.col("clicks", "searches").sum(),
        titled_clicks=pl.col("clicks").filter(pl.col("title").is_not_null()).sum(),
        clicks_on_unknown_articles=pl.col("clicks").filter(pl.col("title").is_null(), _HAS_DOCUMENT).sum(),
        has_users=pl.col("has_users").any(),
        first_time=pl.col("first_time").min(),
        last_time=pl.col("last_time").max(),
    )
    return Inspection(
        logs=[_summary(source) for source in sources],
        pairs=pairs,
        queries=queries.height,
        languages=dict(sorted(shares.rows(), key=lambda share: (-share[1], share[0]))),
        articles_report=articles_report,
        **totals.row(0, named=True),
    )


def _added(counts: pl.DataFrame, batch: pl.DataFrame) -> pl.DataFrame:
    """Memory grows with the distinct pairs, not with the rows."""
    rows = batch.select(
        "query",
        "title",
        "clicks",
        "searches",
        document=pl.when(pl.col("title").is_null()).then("document"),
        has_users=pl.col("user").is_not_null(),
        first_time="time",
        last_time="time",
    )
    return (
        pl.concat([counts, rows], how="diagonal")
        .group_by("query", "title", "document")
        .agg(
            pl.col("clicks", "searches").sum(),
            pl.col("has_users").any(),
            pl.col("first_time").min(),
            pl.col("last_time").max(),
        )
    )


def _pairs(counts: pl.DataFrame) -> pl.DataFrame:
    """Each query in its most frequent spelling. One that led to no click at all has a pair with 0."""
    uses = counts.group_by("query").agg(uses=pl.max_horizontal("searches", "clicks").sum())
    ranked = uses.sort("uses", "query", descending=True).with_columns(key=query_key(pl.col("query")))
    spellings = ranked.select("query", spelling=pl.col("query").first().over("key"))
    pairs = counts.join(spellings, on="query").group_by(query="spelling", title="title").agg(pl.sum("clicks"))
    is_bare_search = (pl.col("clicks") == 0) & pl.col("title").is_null() & pl.col("query").is_duplicated()
    return pairs.filter(~is_bare_search).sort("clicks", "query", "title", descending=[True, False, False])


def _summary(source: LogSource) -> LogSummary:
    used = {column for columns in source.columns.values() for column in columns}
    return LogSummary(
        name=source.name,
        format=source.format,
        layout=source.layout.name,
        columns=source.columns,
        unused_columns=[column for column in source.table_columns if column and column not in used],
        holds_totals=source.holds_totals,
        report=source.report,
    )
