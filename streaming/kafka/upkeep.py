"""The chores beside a stream, which one worker of the group does for all."""

import logging
from collections.abc import Callable

import polars as pl

from miner.errors import ConceptMineError
from streaming.announcing import announce
from streaming.events import log
from streaming.expiry import expire, why_held_back
from streaming.indexing.index import TitleLookup
from streaming.indexing.titles import look_up_late_titles, look_up_titles
from streaming.ingest import Progress, apply_rules, finish_notes
from streaming.kafka.options import StreamOptions
from streaming.kafka.writing import AS_JSON, Writer
from streaming.learning import why_train
from streaming.lease import Lease
from streaming.metrics import Metrics
from streaming.pacing import Pace
from streaming.rules import read_rules
from streaming.store import Store

# A younger note is most likely that of a live worker.
NOTE_GRACE_SECONDS = 60
CHORE_SECONDS = 1
ANNOUNCING_SECONDS = 1
LATE_TITLES_SECONDS = 15
REMINDING_SECONDS = 3600
# How long an index that has failed is left alone, since each try holds up a batch.
INDEX_REST_SECONDS = 30


class PatientIndex:
    """Knows no titles while its index is down. Clicks are stored all the same, and get theirs later."""

    def __init__(self, index: TitleLookup | None, metrics: Metrics) -> None:
        self._index = index
        self._errors = metrics.errors.labels("index")
        self._rest = Pace(INDEX_REST_SECONDS)

    def titles(self, documents: pl.Series) -> pl.DataFrame:
        if self._index is not None and self._rest.is_due():
            try:
                return self._index.titles(documents)
            except ConceptMineError as error:
                with self._rest.running():
                    self._errors.inc()
                    log("index unavailable", logging.WARNING, cause=str(error))
        return pl.DataFrame(schema={"document": pl.String(), "title": pl.String()})


class Upkeep:
    def __init__(self, store: Store, writer: Writer, index: TitleLookup, options: StreamOptions) -> None:
        self._store = store
        self._writer = writer
        self._index = index
        self._options = options
        self.lease = Lease(store, f"group {options.group}")
        self._announcing = Pace(ANNOUNCING_SECONDS)
        self._chores = Pace(CHORE_SECONDS)
        self._reminding = Pace(REMINDING_SECONDS)
        self._advising = Pace(REMINDING_SECONDS)
        self._late_titles = Pace(LATE_TITLES_SECONDS)

    def look_up_titles(self, clicks: pl.DataFrame) -> None:
        look_up_titles(self._store, self._index, clicks)

    def run(self, between: Callable[[], None], *, at_once: bool = False) -> None:
        """Do what is due, or else all `at_once`. A long chore calls `between` after each of its batches."""

        def progress(step: str, done: int, total: int | None) -> None:
            self.lease.hold()
            between()

        if not (self.lease.hold() or at_once):
            return
        if at_once or self._late_titles.is_due():
            with self._late_titles.running():
                look_up_late_titles(self._store, self._index, progress)
        if at_once or self._chores.is_due():
            with self._chores.running():
                finish_notes(self._store, NOTE_GRACE_SECONDS)
            self._apply_rules_and_expire(progress)
        if at_once or self._advising.is_due():
            with self._advising.running():
                if cause := why_train(self._store):
                    log("model out of date", logging.WARNING, cause=cause)
        if self._options.concepts_topic and (at_once or self._announcing.is_due()):
            with self._announcing.running():
                while announce(self._store, self._send):
                    progress("Announcing", 0, None)

    def _apply_rules_and_expire(self, progress: Progress) -> None:
        store, options = self._store, self._options
        apply_rules(store, progress)
        if expire(store, options.window_days, progress, keep_news=bool(options.concepts_topic)):
            log("evidence expired", before=read_rules(store).cut_off)
        if self._reminding.is_due() and (cause := why_held_back(store, options.window_days)):
            with self._reminding.running():
                log("expiry held back", logging.WARNING, cause=cause)

    def _send(self, concepts: pl.DataFrame) -> None:
        messages = concepts.select(pl.col("id").cast(pl.Binary), as_json=AS_JSON).iter_rows()
        self._writer.send(self._options.concepts_topic, messages)
