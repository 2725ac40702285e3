"""Tells applications of each concept that is new, has changed, or is no longer served."""

from collections.abc import Callable

import polars as pl

from streaming.concepts import CONCEPTS, PUBLIC_FACE
from streaming.publishing import SERVED
from streaming.store import Store, Where

BATCH_CONCEPTS = 5_000


def announce(store: Store, send: Callable[[pl.DataFrame], None]) -> bool:
    """Give `send` a batch of news, at least once whatever fails. Returns whether more may be waiting."""
    store.catch_up(CONCEPTS)
    listed = store.page(CONCEPTS, [Where("is_news", "==", True)], limit=BATCH_CONCEPTS)
    if listed.is_empty():
        return False
    send(_announcements(listed))
    sent = listed.select("key", sent=PUBLIC_FACE)
    concepts = listed
    while not concepts.is_empty():
        rejected = store.put(CONCEPTS, concepts.with_columns(is_news=False)).is_null()
        # Most rivals only add clicks. What has changed again stays news.
        again = store.get(CONCEPTS, concepts["key"].filter(rejected)).join(sent, on="key")
        concepts = again.filter(PUBLIC_FACE.eq_missing(pl.col("sent"))).drop("sent")
    return len(listed) == BATCH_CONCEPTS


def _announcements(concepts: pl.DataFrame) -> pl.DataFrame:
    """Of a concept that is not served, only the id goes out: few users may have typed its words."""
    is_served = pl.col("status").is_in(SERVED).fill_null(False)
    return concepts.select(
        pl.col("key").alias("id"),
        pl.when(is_served).then("status").otherwise(pl.lit("removed")).alias("status"),
        pl.when(is_served).then(pl.col("concept", "score", "audience", "clicks", "first_seen")),
        pl.when(is_served).then("public_variants").alias("variants"),
        "merged_into",
    )
