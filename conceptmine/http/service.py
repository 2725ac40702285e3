"""What all requests share: the store, and an engine that follows the library in the background."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Annotated

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool

from conceptmine.engine import Engine
from conceptmine.http.access import Tokens
from conceptmine.http.learner import Learner
from conceptmine.library import Library
from conceptmine.settings import Settings
from miner.errors import ConceptMineError
from streaming.health import STARTING
from streaming.metrics import MeasuredStore, Metrics
from streaming.snapshot import is_current, load_snapshot
from streaming.store import StoreUnavailable
from tagger.tagging import Tagger

log = logging.getLogger(__name__)

# While mining changes the store without pause, following one part of it may take this share of a core.
REFRESH_SHARE = 0.2
# A request that comes while the library loads waits this long for it.
LOADING_WAIT_SECONDS = 30
# A library of this size takes seconds to learn, in which it would hold up every request of this process.
LARGE_LIBRARY = 2_000
# After any change the articles are read whole, so they are looked at this many times less often.
ARTICLES_SLOWER = 5
# Tagging it loads each language's word lists, which the first request would otherwise wait for.
FIRST_ARTICLE = {"title": "Ready to serve", "text": "The service is ready. 服务已经就绪。"}


class Service:
    """Safe to share between threads. Use it in a `with` block."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.tokens = Tokens(settings)
        self.metrics = Metrics()
        # A connection to SQLite serves one thread at a time, and a writer may wait there for a miner.
        with ExitStack() as opened:
            self.library = opened.enter_context(Library(settings.store))
            """For reading."""
            self.editor = opened.enter_context(Library(settings.store))
            """For writing. Call `changed` afterwards."""
            self.engine = opened.enter_context(Engine(settings.store))
            self._libraries = opened.pop_all()
        for library in (self.library, self.editor, self.engine.library):
            library.store = MeasuredStore(library.store, self.metrics)
        self.taking_clicks = asyncio.Lock()

        self._learner = Learner(settings.store)
        self._loaded, self._stopping = threading.Event(), threading.Event()
        self._woken = threading.Event()
        self._learning, self._blocking = threading.Lock(), threading.Lock()
        self._size = self.metrics.gauge("served_concepts", "The concepts that the API answers with.")
        self._current_at = self.metrics.gauge(
            "snapshot_current_timestamp_seconds", "When the API's concepts were last known to be up to date."
        )
        pause = settings.refresh_seconds
        tasks = [
            ("library", self._follow_library, pause, self._woken),
            ("store", self._follow_blocks, pause, self._stopping),
            ("articles", self.engine.refresh_rest, pause * ARTICLES_SLOWER, self._stopping),
        ]
        self._followers = [threading.Thread(target=self._repeat, args=task, daemon=True) for task in tasks]

    def __enter__(self) -> "Service":
        for follower in self._followers:
            follower.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self._woken.set()
        self._learner.stop()
        for follower in self._followers:
            # One that is still learning ends with the process. What it writes can be written again.
            follower.join(1)
        self._libraries.close()

    @property
    def tagger(self) -> Tagger:
        """That of the latest snapshot. `engine` also leaves out what has been blocked since."""
        self.require_loaded(0)
        return self.engine.tagger

    @property
    def is_loaded(self) -> bool:
        return self._loaded.is_set()

    @property
    def is_alive(self) -> bool:
        return all(follower.is_alive() for follower in self._followers)

    def wait_until_loaded(self, seconds: float | None = None) -> bool:
        return self._loaded.wait(seconds)

    def require_loaded(self, seconds: float) -> None:
        if not self._loaded.wait(seconds):
            raise StoreUnavailable("The library is still loading. Try again shortly.")

    def changed(self) -> None:
        """Call it after a decision. A block holds at once, and the rest follows without the usual pause."""
        self._follow_blocks()
        self._woken.set()

    def refresh(self) -> None:
        """Catch up with the store before returning."""
        self._follow_blocks()
        self._follow_library()
        self.engine.refresh_rest()

    def _follow_blocks(self) -> None:
        with self._blocking:
            self.engine.refresh_blocked()

    def _follow_library(self) -> None:
        with self._learning:
            engine, store, started = self.engine, self.engine.library.store, time.time()
            if not self.is_loaded:
                engine.use(load_snapshot(store))
                engine.refresh_articles()
                engine.tag([FIRST_ARTICLE])
            elif not is_current(store, snapshot := engine.tagger.snapshot):
                is_large = max(len(snapshot.names), engine.library.count()) >= LARGE_LIBRARY
                engine.use(self._learner.snapshot(store) if is_large else load_snapshot(store))
            self._size.set(len(engine.tagger.snapshot.names))
            self._current_at.set(started)
            self.metrics.health.report(STARTING, present=False)
            self._loaded.set()

    def _repeat(self, part: str, follow: Callable[[], None], pause: float, woken: threading.Event) -> None:
        health = self.metrics.health
        while not self._stopping.is_set():
            started = time.monotonic()
            try:
                follow()
                health.report(f"cannot read the {part}", present=False)
            except Exception as error:
                if health.report(f"cannot read the {part}", present=True) and not self._stopping.is_set():
                    is_expected = isinstance(error, ConceptMineError)
                    log.warning("Cannot read the %s: %s", part, error, exc_info=not is_expected)
            rest = max(pause, (time.monotonic() - started) * (1 / REFRESH_SHARE - 1))
            health.beat(rest)
            if woken.wait(rest) and not self._stopping.is_set():
                woken.clear()


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _current_service(request: Request) -> Service:
    return service_of(request)


async def loaded_engine(request: Request) -> Engine:
    service = service_of(request)
    if not service.is_loaded:
        await run_in_threadpool(service.require_loaded, LOADING_WAIT_SECONDS)
    return service.engine


CurrentService = Annotated[Service, Depends(_current_service)]
LoadedEngine = Annotated[Engine, Depends(loaded_engine)]
