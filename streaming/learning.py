"""Keeps the model's statistics across queries (patterns, boilerplate, spellings) in step with the store."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import polars as pl

from miner.adaptation import refresh
from streaming.documents import DOCUMENTS
from streaming.ingest import stored_drafts
from streaming.models import current_model, install
from streaming.queries import QUERIES, Draft
from streaming.rules import ModelVersion, read_rules
from streaming.store import Store

# Learning reads the most searched queries, up to this many, so that its memory is bounded.
MOST_QUERIES = 100_000
# Fewer queries have next to nothing to teach.
WORTH_LEARNING = 100

MINER_INPUT = pl.Schema(
    {"key": pl.String(), "query": pl.String(), "titles": pl.List(pl.String()), "searches": pl.Int64()}
)


@dataclass(frozen=True)
class Traffic:
    queries: pl.DataFrame
    """The `query`, `titles` and `searches` to learn from, in an order that depends on nothing else."""
    query_count: int
    document_count: int

    def seen_by(self, version: ModelVersion) -> ModelVersion:
        return replace(version, queries_seen=self.query_count, documents_seen=self.document_count)

    def has_doubled_since(self, version: ModelVersion) -> bool:
        return self.query_count > 0 and _has_doubled(version, self.query_count, self.document_count)


def read_traffic(store: Store, incoming: Iterable[Draft] = ()) -> Traffic:
    """The store's queries, as they will be once the incoming drafts are stored."""
    queries = pl.DataFrame(schema=MINER_INPUT)
    seen = pl.Series("key", dtype=pl.UInt64)

    def take(draft: Draft) -> None:
        nonlocal queries
        records = draft.records.select("key", "query", "titles", searches="audience")
        new = records.filter(~pl.col("key").hash().is_in(seen.implode()))
        seen.append(new["key"].hash())
        queries = pl.concat([queries, new.drop_nulls("searches")])
        if len(queries) > MOST_QUERIES:
            queries = queries.top_k(MOST_QUERIES, by=["searches", "key"])

    for draft in incoming:
        take(draft)
    for draft in stored_drafts(store, []):
        take(draft)
    return Traffic(queries.sort("key").drop("key"), len(seen), store.count(DOCUMENTS))


def refresh_if_doubled(store: Store, new_queries: int, incoming: Iterable[Draft]) -> bool:
    """Refresh the model if the store, with the incoming queries, is twice what the model has seen.

    Call `settle` afterwards, to mine the stored queries again.
    """
    store.catch_up(QUERIES)
    if not _has_doubled(read_rules(store).model, store.count(QUERIES) + new_queries, store.count(DOCUMENTS)):
        return False
    traffic = read_traffic(store, incoming)
    while True:
        version, model = current_model(store)
        if not traffic.has_doubled_since(version):
            return False
        if install(store, refresh(model, traffic.queries), traffic.seen_by(version)):
            return True


def why_train(store: Store) -> str | None:
    """For a store that a stream feeds, whose model only `train` refreshes."""
    queries, seen = store.count(QUERIES), read_rules(store).model.queries_seen
    if queries < max(2 * seen, WORTH_LEARNING):
        return None
    return (
        f"The model has learned from {seen:,} of the {queries:,} queries, so it may take typos for concepts. "
        "Run `conceptmine train`."
    )


def _has_doubled(version: ModelVersion, queries: int, documents: int) -> bool:
    return queries >= max(2 * version.queries_seen, 1) or documents >= max(2 * version.documents_seen, 1)
