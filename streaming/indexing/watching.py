"""Rounds without end, which wait out an outage of the index or the store."""

import time
from threading import Event

from streaming.indexing.index import ArticleIndex
from streaming.indexing.rounds import IndexTagger, Method
from streaming.indexing.writing import Tally
from streaming.served import NoConcepts, require_concepts
from streaming.store import Store, StoreUnavailable

# Update times show neither deletions, nor edits that left the time alone, nor newly clicked articles.
SCAN_SECONDS = 3600


class Observer:
    """Is told what a watcher does. Override what you need, for logs, metrics or readiness."""

    def working(self, step: str, done: int, total: int | None) -> None:
        """After each batch: a sign of life during a long round."""

    def round_finished(self, tally: Tally, started_at: float) -> None:
        """The index is up to date as of `started_at`, in seconds since the epoch."""

    def waiting(self, cause: StoreUnavailable | NoConcepts, tally: Tally) -> None:
        """A round got no further than `tally`, and will be tried again."""


class _Stopped(Exception):
    pass


def watch(
    store: Store, index: ArticleIndex, method: Method, *, interval: float, stop: Event, observer: Observer
) -> None:
    """Pause for `interval` seconds between rounds. Returns within a batch of `stop` being set."""

    def progress(step: str, done: int, total: int | None) -> None:
        observer.working(step, done, total)
        if stop.is_set():
            raise _Stopped

    tagger = IndexTagger(store, index, method, progress)
    scanned_at = 0.0
    while not stop.is_set():
        tally, started_at = Tally(), time.time()
        scan = not index.has_update_times() or started_at - scanned_at > SCAN_SECONDS
        try:
            # Once it has tagged, an empty library means that the tags must go.
            if not tagger.has_begun():
                require_concepts(store)
            tagger.round(tally, scan=scan)
        except _Stopped:
            return
        except (StoreUnavailable, NoConcepts) as cause:
            observer.waiting(cause, tally)
        else:
            scanned_at = started_at if scan else scanned_at
            observer.round_finished(tally, started_at)
        stop.wait(interval)
