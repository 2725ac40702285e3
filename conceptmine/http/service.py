"""What all requests share: the store, and a tagger that follows the library in the background."""

import logging
import threading
import time
from contextlib import ExitStack
from typing import Annotated

from fastapi import Depends, Request

from conceptmine.http.access import Tokens
from conceptmine.library import Library
from conceptmine.settings import Settings
from miner.errors import ConceptMineError
from streaming.snapshot import is_current, load_snapshot
from streaming.store import StoreUnavailable
from tagger.tagging import Tagger

log = logging.getLogger(__name__)

# While mining changes the library without pause, following it may take this share of one core.
REFRESH_SHARE = 0.2


class Service:
    """Safe to share between threads. Use it in a `with` block."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.tokens = Tokens(settings)
        self.problem: str | None = None
        """Why the latest look at the store failed."""
        self._tagger: Tagger | None = None
        self._loaded = threading.Event()
        self._woken = threading.Event()
        self._stopping = threading.Event()
        self._refreshing = threading.Lock()
        self._follower = threading.Thread(target=self._follow, name="refresh", daemon=True)
        # A connection to SQLite serves one thread at a time, and a writer may wait there for a miner.
        with ExitStack() as opened:
            self.library = opened.enter_context(Library(settings.store))
            """For reading."""
            self.editor = opened.enter_context(Library(settings.store))
            """For writing. Call `changed` afterwards."""
            self._background = opened.enter_context(Library(settings.store))
            self._libraries = opened.pop_all()

    def __enter__(self) -> "Service":
        self._follower.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self._woken.set()
        self._follower.join()
        self._libraries.close()

    @property
    def tagger(self) -> Tagger:
        """That of the latest snapshot. Take it once for a request, so that the answer is of one piece."""
        if self._tagger is None:
            raise StoreUnavailable(self.problem or "The library is still loading. Try again shortly.")
        return self._tagger

    def wait_until_loaded(self, seconds: float | None = None) -> bool:
        return self._loaded.wait(seconds)

    def changed(self) -> None:
        """Have the tagger follow a decision without the usual pause."""
        self._woken.set()

    def refresh(self) -> None:
        """Bring the tagger up to date before returning."""
        with self._refreshing:
            store = self._background.store
            if self._tagger is None or not is_current(store, self._tagger.snapshot):
                self._tagger = Tagger(load_snapshot(store))
            self.problem = None
            self._loaded.set()

    def _follow(self) -> None:
        while not self._stopping.is_set():
            self._woken.clear()
            started = time.monotonic()
            try:
                self.refresh()
            except ConceptMineError as error:
                if str(error) != self.problem:
                    log.warning("Cannot read the library: %s", error)
                self.problem = str(error)
            except Exception:
                log.exception("Cannot read the library")
                self.problem = "The library cannot be read. See the service's log."
            rest = (time.monotonic() - started) * (1 / REFRESH_SHARE - 1)
            self._woken.wait(max(self.settings.refresh_seconds, rest))


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _current_service(request: Request) -> Service:
    return service_of(request)


CurrentService = Annotated[Service, Depends(_current_service)]
