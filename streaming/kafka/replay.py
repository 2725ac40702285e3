"""Produces a log, or articles, to a topic at a chosen rate."""

import time
from collections.abc import Iterable

import polars as pl

from miner.text import query_key
from streaming.ingest import Progress
from streaming.kafka.writing import AS_JSON, MOST_IN_FLIGHT, Writer

# At a chosen rate, messages go out in this many bursts a second.
BURSTS_PER_SECOND = 10


def click_messages(clicks: pl.DataFrame, *, keyed: bool, now: bool) -> pl.DataFrame:
    """The `key` and `payload` of each row in the `CLICKS` schema. With `now`, it takes its message's time."""
    fields = clicks.select(
        "query",
        "title",
        doc_id="document",
        user_id="user",
        timestamp=None if now else pl.col("time").dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ"),
        clicks="clicks",
        searches="searches",
    )
    counts = (
        ["clicks", "searches"] if (clicks["clicks"] == 1).all() and (clicks["searches"] == 1).all() else []
    )
    fields = fields.drop(*counts, *(column.name for column in fields if not column.count()))
    key = query_key(pl.col("query")) if keyed else pl.lit(None)
    return fields.select(key=key.cast(pl.Binary), payload=AS_JSON)


def article_messages(articles: pl.DataFrame) -> pl.DataFrame:
    return articles.drop("gold", "links").select(key=pl.col("id").cast(pl.Binary), payload=AS_JSON)


def produce(
    writer: Writer, topic: str, batches: Iterable[pl.DataFrame], rate: float | None, progress: Progress
) -> int:
    """Returns how many messages were sent. Without a `rate`, they go as fast as they can."""
    burst = MOST_IN_FLIGHT if rate is None else int(min(max(rate / BURSTS_PER_SECOND, 1), MOST_IN_FLIGHT))
    sent, started = 0, None
    for batch in batches:
        for messages in batch.iter_slices(burst):
            if rate is not None and started is not None:
                time.sleep(max(started + sent / rate - time.monotonic(), 0))
            writer.send(topic, messages.iter_rows())
            # The first burst also connects, which must not count as falling behind.
            started = started or time.monotonic()
            sent += len(messages)
            progress("Sending", sent, None)
    return sent
