"""From messages to clicks in the store."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

import polars as pl

from miner.clicks import CLICKS
from miner.logs import ReadOptions, read_messages
from miner.logs.cleaning import PRIVATE_QUERY
from miner.logs.ubi import NOT_A_CLICK
from miner.threads import one_blas_thread, side_by_side
from streaming.batch import ClickBatch
from streaming.ingest import absorb
from streaming.kafka.messages import Messages
from streaming.metrics import MiningMetrics
from streaming.rules import read_rules
from streaming.store import Store
from streaming.user_ids import stream_has_users
from streaming.users import user_key
from streaming.window import add_traffic

# These messages were understood, and left out on purpose. They are no dead letters.
MEANT_TO_DROP = [PRIVATE_QUERY, NOT_A_CLICK]
# Bounds the memory of mining, and the time in which another worker can get in the way of a write.
PART_QUERIES = 8_000

LETTERS = pl.Schema(
    {"topic": pl.String(), "partition": pl.Int64(), "offset": pl.Int64(), "cause": pl.String()}
)


@dataclass(frozen=True)
class ReadClicks:
    clicks: pl.DataFrame
    """In the `CLICKS` schema, with each one's `source`."""
    dropped: int
    dead_letters: pl.DataFrame


def read_clicks(batch: Sequence[Messages], options: ReadOptions) -> ReadClicks:
    clicks = [pl.DataFrame(schema={**CLICKS, "source": pl.Categorical()})]
    faults = [pl.DataFrame(schema=LETTERS)]
    for messages in batch:
        cleaned = read_messages(messages.payloads, messages.offsets, options)
        source = pl.lit(messages.source, pl.Categorical)
        clicks.append(_dated(cleaned.clicks, messages).with_columns(source=source))
        faults.append(as_letters(messages, cleaned.dropped))
        messages.keep_only_offsets()
    dead_letters = pl.concat(faults).filter(~pl.col("cause").is_in(MEANT_TO_DROP))
    return ReadClicks(
        pl.concat(clicks, rechunk=True), sum(map(len, faults)) - len(dead_letters), dead_letters
    )


def as_letters(messages: Messages, dropped: pl.DataFrame) -> pl.DataFrame:
    """Where each dropped message is, and why. Nothing of its payload, which may be private."""
    place = {"topic": pl.lit(messages.topic), "partition": pl.lit(messages.partition)}
    return dropped.with_columns(**place, offset="line").select(LETTERS.names()).cast(LETTERS)


def store_clicks(
    store: Store, clicks: pl.DataFrame, has_users: bool | None, metrics: MiningMetrics
) -> Counter[str]:
    """Returns how many rows had each outcome. It is safe to repeat."""
    if clicks.is_empty():
        return Counter()
    batch = ClickBatch.of(clicks, user_key(store) if clicks["user"].count() else None)
    has_users = stream_has_users(store, clicks, has_users)
    batch = batch.from_source(pl.lit(clicks["source"]), has_users=has_users)
    current = batch.since(read_rules(store).cut_off)
    counted = 0
    with one_blas_thread():
        for records in side_by_side(partial(absorb, store), current.parts(PART_QUERIES)):
            counted += int(records["new_rows"].sum())
            metrics.count_findings(records.filter("is_mined"))
    add_traffic(store, current.rows)

    if newest := clicks.select(pl.col("time").filter(pl.col("time") <= datetime.now(UTC)).max()).item():
        metrics.saw_click(newest.timestamp())
    return Counter(
        counted=counted, repeated=len(current.rows) - counted, expired=len(clicks) - len(current.rows)
    )


def _dated(clicks: pl.DataFrame, messages: Messages) -> pl.DataFrame:
    """A click without a time takes its message's, so that it can expire."""
    if not clicks["time"].has_nulls():
        return clicks
    sent = pl.col("sent")
    times = pl.DataFrame({"offset": messages.offsets, "sent": messages.milliseconds})
    is_real = sent.is_between(1, datetime(9999, 1, 1, tzinfo=UTC).timestamp() * 1000)
    sent_at = (pl.when(is_real).then(sent) * 1000).cast(CLICKS["time"])
    both = clicks.join(times, on="offset", maintain_order="left")
    return both.with_columns(time=pl.coalesce("time", sent_at, datetime.now(UTC))).drop("sent")
