"""Feeds the ingest loop with batches that a sender names by a key, and may send more than once.

A query's record keeps one mark for each source, so a source for each batch would grow it without end.
Instead, each key falls to one of a few lanes, and a lane is a source that takes one batch at a time: it
holds the batch until that is absorbed and has its receipt. Whoever finds a lane taken finishes that batch.
"""

import hashlib
import io
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime

import polars as pl

from miner.errors import ConceptMineError
from streaming.batch import ClickBatch
from streaming.ingest import absorb, settle
from streaming.rules import read_rules
from streaming.state import read_state, write_state
from streaming.store import ABSENT, Collection, Store, Where, keys_of
from streaming.user_ids import stream_has_users
from streaming.users import user_key
from streaming.window import record_traffic

RECEIPTS = Collection(
    "receipts",
    pl.Schema({"written_at": pl.Float64(), "content": pl.String()}),
    listed=("written_at",),
    index=("written_at",),
)

# Enough for a few replicas to seldom meet. A change would let a key be taken twice.
LANES = 8
LANE = "intake lane"
# Senders retry within minutes, or after a weekend's outage.
KEPT_SECONDS = 7 * 86_400
# Each batch adds one receipt, so clearing this many keeps up.
CLEARED_PER_BATCH = 10


class KeyReused(ConceptMineError):
    """The key has been given to other clicks before."""


@dataclass(frozen=True)
class Taken:
    is_repeat: bool
    lacking_user: int
    """Rows that count as clicks but as no user, since other clicks in the store have user ids."""


@dataclass(frozen=True)
class _Held:
    key: str
    content: str
    pairs: bytes
    rows: bytes
    has_users: bool | None


@dataclass(frozen=True)
class _Lane:
    rows: int = 0
    rows_by_day: dict[date, int] = field(default_factory=dict)
    """Both with those of the batch that it holds."""
    held: _Held | None = None

    def holding(self, key: str, content: str, batch: ClickBatch, has_users: bool | None) -> "_Lane":
        today = datetime.now(UTC).date()
        rows = batch.rows.with_columns(
            pl.col("day").fill_null(today), offset=pl.int_range(pl.len()) + self.rows
        )
        held = _Held(key, content, _packed(batch.pairs), _packed(rows), has_users)
        return _Lane(self.rows + len(rows), Counter(self.rows_by_day) + Counter(rows["day"]), held)


def take_clicks(store: Store, key: str, clicks: pl.DataFrame, has_users: bool | None = None) -> Taken:
    """Count the rows, in the `CLICKS` schema, unless this key has been taken. Undated ones are of today."""
    batch = ClickBatch.of(clicks, user_key(store) if clicks["user"].count() else None)
    has_users = stream_has_users(store, clicks, has_users)
    key, content = _digest(key), _digest(batch.pairs.write_csv() + batch.rows.write_csv())
    name = f"{LANE} {int(key, 16) % LANES}"
    is_repeat = True
    while True:
        # A receipt is written before its lane is freed, so with the lane read first, none can be missed.
        lane, version = read_state(store, name, _Lane())
        receipt = store.get(RECEIPTS, keys_of(key))
        if not receipt.is_empty():
            if receipt["content"].item() != content:
                raise KeyReused("This key was used for other clicks. Give each batch a key of its own.")
            return Taken(is_repeat, clicks["user"].null_count() if has_users else 0)
        if lane.held:
            is_repeat &= lane.held.key != key
            _finish(store, name, is_left_over=True)
        elif write_state(store, name, lane.holding(key, content, batch, has_users), version):
            is_repeat = False
            _finish(store, name, is_left_over=False)


def _finish(store: Store, name: str, *, is_left_over: bool) -> None:
    lane, version = read_state(store, name, _Lane())
    if (held := lane.held) is None:
        return
    batch = ClickBatch(pl.read_parquet(held.pairs), pl.read_parquet(held.rows))
    record_traffic(store, name, lane.rows_by_day)
    absorb(store, batch.from_source(name, has_users=held.has_users))
    if is_left_over or "user ids" in read_rules(store).unapplied:
        settle(store)
    now = time.time()
    store.put(RECEIPTS, pl.DataFrame([(held.key, ABSENT, now, held.content)], RECEIPTS.schema, orient="row"))
    write_state(store, name, replace(lane, held=None), version)
    expired = [Where("written_at", "<", now - KEPT_SECONDS)]
    store.delete(RECEIPTS, store.page(RECEIPTS, expired, limit=CLEARED_PER_BATCH))


def _packed(frame: pl.DataFrame) -> bytes:
    file = io.BytesIO()
    frame.write_parquet(file)
    return file.getvalue()


def _digest(text: str) -> str:
    return hashlib.blake2s(text.encode(), digest_size=16).hexdigest()
