"""The evidence behind concepts: their queries, the titles clicked for them, and their traffic."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl

from conceptmine.concepts import Concept, as_concepts
from streaming.clicked import clicked_documents
from streaming.concepts import read_families
from streaming.counts import add_up, unpack, with_audience
from streaming.history import counts_by_day
from streaming.publishing import IS_PUBLIC
from streaming.queries import QUERIES
from streaming.store import Store
from streaming.window import last_days

# Enough to judge a concept by, on one screen.
MOST_SHOWN = 10


@dataclass(frozen=True)
class QueryEvidence:
    query: str
    audience: int
    clicks: int
    score: float
    methods: list[str]


@dataclass(frozen=True)
class TitleEvidence:
    title: str | None
    document: str | None
    clicks: int
    """At most one for each user and day. 0 for a title or document that was imported and never clicked."""


@dataclass(frozen=True)
class DayCounts:
    day: date
    audience: int
    clicks: int
    searches: int


@dataclass(frozen=True)
class Explanation:
    concept: Concept
    methods: list[str]
    queries: list[QueryEvidence]
    query_count: int
    private_queries: int
    """Those that too few users typed. They count towards the concept and are not shown."""
    titles: list[TitleEvidence]
    window: tuple[date, date] | None
    """The last 30 days, which end at the store's latest busy day. None if no click has a date."""
    days: list[DayCounts]
    """The days in the window on which it was searched for."""


def explain(store: Store, record: pl.DataFrame) -> Explanation:
    families = read_families(store, record["key"])
    members = families.members(store.get(QUERIES, families.query_keys()))
    counts = unpack(members, "counts")
    findings = members.select(
        "key", "query", "score", pl.col("methods").fill_null("").str.extract_all("[^,]+")
    )
    queries = with_audience(add_up(counts, ["key"])).join(findings, on="key")
    public = queries.filter(IS_PUBLIC).sort("audience", "query", descending=[True, False])
    titles = clicked_documents(store, families, members)
    window = last_days(store)
    days = counts_by_day(record).filter(pl.col("day").is_between(*window) if window else False)
    return Explanation(
        concept=as_concepts(record)[0],
        methods=queries["methods"].explode().drop_nulls().unique().sort().to_list(),
        queries=[QueryEvidence(*row) for row in _rows(public.head(MOST_SHOWN), QueryEvidence)],
        query_count=len(queries),
        private_queries=len(queries) - len(public),
        titles=[TitleEvidence(*row) for row in _rows(titles.head(MOST_SHOWN), TitleEvidence)],
        window=window,
        days=[DayCounts(*row) for row in _rows(days, DayCounts)],
    )


def _rows(frame: pl.DataFrame, kind: type) -> Iterator[tuple[Any, ...]]:
    return frame.select(*kind.__annotations__).iter_rows()
