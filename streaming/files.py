"""Feeds the ingest loop from files. All are read before a click is stored, so a bad one changes nothing."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import chain

import polars as pl

from miner.clicks import ClickSource
from miner.errors import ConceptMineError
from miner.threads import one_blas_thread, side_by_side
from streaming.batch import ClickBatch
from streaming.documents import save_titles
from streaming.ingest import Progress, absorb_draft, draft_batch, no_progress, settle
from streaming.learning import refresh_if_doubled
from streaming.queries import Draft
from streaming.rules import Rules, read_rules, update_rules
from streaming.sources import FileRegister, Fingerprint, Stretch
from streaming.spool import Spool
from streaming.store import ABSENT, Store
from streaming.totals import Export, Overlap, Period, admit, replacements
from streaming.user_ids import note_user_ids
from streaming.users import user_key
from streaming.window import record_traffic

# Texts repeat, and each is handled once in a chunk, so chunks are as large as memory comfortably allows.
CHUNK_ROWS = 1_000_000
CHUNK_BYTES = 200_000_000
# A log is mined and stored in parts, side by side, so that one is written while another is mined. A large
# log has larger parts, since each write touches pages all over a large store's indexes.
PARTS = 10
PART_QUERIES = 17_000, 50_000

OUTCOME = pl.Schema(
    {
        "key": pl.String(),
        "query": pl.String(),
        "concept": pl.String(),
        "score": pl.Float64(),
        "concept_id": pl.String(),
        "supported": pl.Boolean(),
        "audience": pl.Int64(),
        "new_rows": pl.Int64(),
        "clicks": pl.Int64(),
        "untitled_clicks": pl.Int64(),
    }
)


@dataclass
class Log:
    """What reading one source found."""

    source: ClickSource
    fingerprint: Fingerprint = field(default_factory=Fingerprint)
    rows_by_day: Counter[date] = field(default_factory=Counter)
    rows_with_user: int = 0
    stretches: tuple[Stretch, ...] = ()
    repeated_rows: int = 0
    """How many of its first rows an earlier log of the same run also has."""

    def export(self) -> Export:
        days = self.rows_by_day
        period = Period(min(days), max(days)) if days else Period()
        return Export(self.stretches[-1].source, self.source.name, period)

    def label(self, batch: ClickBatch) -> ClickBatch:
        """Leave out the repeated rows of a piece of this log, and name the source of the others."""
        offset = pl.col("offset")
        source = pl.lit(self.stretches[-1].source, pl.Categorical)
        for stretch in reversed(self.stretches[:-1]):
            source = (
                pl.when(offset < stretch.end).then(pl.lit(stretch.source, pl.Categorical)).otherwise(source)
            )
        counted = offset.is_between(self.repeated_rows, self.stretches[-1].end, closed="left")
        batch = ClickBatch(batch.pairs, batch.rows.filter(counted))
        return batch.from_source(
            source, has_users=self.rows_with_user > 0, holds_totals=self.source.holds_totals
        )


@dataclass(frozen=True)
class Ingested:
    logs: list[Log]
    queries: pl.DataFrame
    """A row in the `OUTCOME` schema for each distinct query of the logs."""
    model_refreshed: bool
    expired_rows: int
    """Those of days that a stream has already deleted from the store."""


@dataclass(frozen=True)
class _Part:
    """The drafted records of some queries of a batch, waiting in the spool."""

    batch: Callable[[], ClickBatch]
    draft: Callable[[], Draft]
    rows: int
    new_queries: int


def ingest_files(
    store: Store,
    sources: Sequence[ClickSource],
    *,
    titles: pl.DataFrame | None = None,
    overlap: Overlap | None = None,
    progress: Progress = no_progress,
) -> Ingested:
    """Count and mine the clicks that the store has not seen. `titles` has a `title` for each `document`."""
    with Spool() as spool:
        logs = [_read(store, source, number, spool, progress) for number, source in enumerate(sources)]
        _register(store, logs, overlap)
        if titles is not None:
            save_titles(store, titles)

        # The model learns from all the logs before any query is mined.
        progress("Learning from the log", 0, None)
        labelled = spool.batches(lambda number, batch: logs[number].label(batch))
        batches = [_draft(store, clicks, spool) for clicks in labelled]
        new_queries = sum(part.new_queries for part in chain(*batches))
        refreshed = refresh_if_doubled(store, new_queries, (part.draft() for part in chain(*batches)))
        outcomes = [pl.DataFrame(schema=OUTCOME), *_absorb(store, batches, progress)]
    settle(store, progress)
    queries = pl.concat(outcomes)
    if len(batches) > 1:
        # A query with millions of rows may have come in several batches.
        queries = queries.with_columns(pl.col("new_rows").sum().over("key")).unique("key", keep="last")
    cut_off = read_rules(store).cut_off
    expired = sum(rows for log in logs for day, rows in log.rows_by_day.items() if day < cut_off)
    return Ingested(logs, queries, refreshed, expired)


def _draft(store: Store, whole: Callable[[], ClickBatch], spool: Spool) -> list[_Part]:
    def part_of(clicks: ClickBatch) -> _Part:
        draft = draft_batch(store, clicks)
        records, rules = spool.keep(draft.records), draft.rules
        new_queries = int(draft.records["version"].eq(ABSENT).sum())
        return _Part(whole, lambda: Draft(records(), rules), len(clicks.rows), new_queries)

    least, most = PART_QUERIES
    return list(side_by_side(part_of, whole().parts(min(max(spool.pairs // PARTS, least), most))))


def _absorb(store: Store, batches: list[list[_Part]], progress: Progress) -> Iterator[pl.DataFrame]:
    def outcome_of(part: _Part) -> pl.DataFrame:
        return absorb_draft(store, part.draft(), part.batch).select(OUTCOME.names())

    done, total = 0, sum(part.rows for part in chain(*batches))
    progress("Mining", done, total)
    with one_blas_thread():
        # The parts of a batch share no query, but two batches may.
        for parts in batches:
            for part, outcome in zip(parts, side_by_side(outcome_of, parts), strict=True):
                progress("Mining", done := done + part.rows, total)
                yield outcome


def _read(store: Store, source: ClickSource, number: int, spool: Spool, progress: Progress) -> Log:
    log = Log(source)
    for clicks in _chunks(source, progress):
        rows_with_user = clicks["user"].count()
        offsets = pl.int_range(pl.len()) + log.fingerprint.rows
        batch = ClickBatch.of(
            clicks.with_columns(offset=offsets), user_key(store) if rows_with_user else None
        )
        log.fingerprint.extend(batch, clicks["time"])
        log.rows_by_day.update(dict(batch.rows["day"].drop_nulls().value_counts().iter_rows()))
        log.rows_with_user += rows_with_user
        log.fingerprint.ends_unfinished = clicks["offset"][-1] == source.report.unfinished
        spool.add(number, batch)
    if not log.fingerprint.rows:
        raise ConceptMineError(f"{source.name} has no usable row. `conceptmine inspect` shows why.")
    return log


def _chunks(source: ClickSource, progress: Progress) -> Iterator[pl.DataFrame]:
    waiting: list[pl.DataFrame] = []
    read = rows = size = 0
    for clicks in filter(len, source.batches()):
        waiting.append(clicks)
        read, rows, size = read + len(clicks), rows + len(clicks), size + int(clicks.estimated_size())
        progress(f"Reading {source.name}", read, None)
        if rows >= CHUNK_ROWS or size >= CHUNK_BYTES:
            yield pl.concat(waiting)
            waiting, rows, size = [], 0, 0
    if waiting:
        yield pl.concat(waiting)


def _register(store: Store, logs: Sequence[Log], overlap: Overlap | None) -> None:
    """Settle which source each row belongs to, or refuse totals that may overlap."""
    while True:
        register = FileRegister(store)
        for log in logs:
            log.stretches = register.identify(log.fingerprint)
        _with_exports(read_rules(store), logs, overlap)
        if register.save():
            break
    update_rules(store, lambda rules: _with_exports(rules, logs, overlap))
    if any(log.rows_with_user for log in logs):
        note_user_ids(store)

    ends: Counter[str] = Counter()
    for log in logs:
        log.repeated_rows = max(min(ends[stretch.source], stretch.end) for stretch in log.stretches)
        ends |= Counter({stretch.source: stretch.end for stretch in log.stretches})
        record_traffic(store, log.stretches[-1].source, log.rows_by_day)


def _with_exports(rules: Rules, logs: Iterable[Log], overlap: Overlap | None) -> Rules:
    exports = rules.exports
    for log in logs:
        if log.source.holds_totals:
            exports = admit(exports, log.export(), overlap, {stretch.source for stretch in log.stretches})
    changed = replace(rules, exports=exports)
    return changed if replacements(exports) == replacements(rules.exports) else changed.needing("exports")
