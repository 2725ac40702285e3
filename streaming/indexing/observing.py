"""A watcher's log, metrics and readiness."""

import logging

from miner.errors import ConceptMineError
from streaming.events import log
from streaming.health import STARTING
from streaming.indexing.watching import Observer
from streaming.indexing.writing import Tally
from streaming.metrics import Metrics, TaggingMetrics
from streaming.store import StoreUnavailable


class Reporter(Observer):
    """Its log is silent while nothing changes."""

    def __init__(self, metrics: Metrics, interval: float) -> None:
        self._metrics = metrics
        self._tagging = TaggingMetrics(metrics)
        self._interval = interval
        self._last_cause: str | None = STARTING

    def working(self, step: str, done: int, total: int | None) -> None:
        self._metrics.health.beat()
        self._report(is_down=False)

    def round_finished(self, tally: Tally, started_at: float) -> None:
        written = self._count(tally, is_down=False)
        self._tagging.current_at.set(started_at)
        if written or tally.deleted or self._last_cause:
            log("up to date", written=written, deleted=tally.deleted)
        if tally.rejected:
            article, reason = next(iter(tally.rejected.items()))
            log("tags rejected", logging.WARNING, articles=len(tally.rejected), first=article, cause=reason)
        self._last_cause = None

    def waiting(self, cause: ConceptMineError, tally: Tally) -> None:
        is_down = isinstance(cause, StoreUnavailable)
        self._count(tally, is_down)
        self._metrics.errors.labels("index").inc(is_down)
        if str(cause) != self._last_cause:
            log("waiting", logging.WARNING, cause=str(cause))
        self._last_cause = str(cause)

    def _count(self, tally: Tally, is_down: bool) -> int:
        written = len(tally.written_ids())
        self._tagging.articles.inc(written)
        self._tagging.rejected.inc(len(tally.rejected))
        self._metrics.health.beat(self._interval)
        self._report(is_down)
        return written

    def _report(self, is_down: bool) -> None:
        self._metrics.health.report("index or store", present=is_down)
        self._metrics.health.report(STARTING, present=False)
