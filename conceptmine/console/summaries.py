"""Figures that take a pass over the library. They are worked out in the background, and not for a request."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, Generic, NamedTuple, TypeVar

from fastapi import Request

from conceptmine.library import Library
from miner.errors import ConceptMineError
from streaming.store import StoreUnavailable

log = logging.getLogger(__name__)

Value = TypeVar("Value")

# What a small store works out this quickly is worked out afresh for each page.
QUICK_SECONDS = 0.1
# What takes longer than this is not worked out again for the sake of one decision.
SLOW_SECONDS = 2
PAUSE_SECONDS = 10
# Keeping a summary current may take this share of one core.
BUSY_SHARE = 0.05
# For this long after the service starts, a page waits for its figures.
STARTING_SECONDS = 10
LOOK_SECONDS = 0.1


class Dated(NamedTuple, Generic[Value]):
    value: Value
    time: datetime


class Summary(Generic[Value]):
    """Safe to share between threads. Use it in a `with` block."""

    def __init__(self, location: str, work_out: Callable[[Library], Value]) -> None:
        self._library = Library(location)
        self._work_out = work_out
        self._latest: Dated[Value] | None = None
        self._problem: str | None = None
        self._seconds = 0.0
        self._working = threading.Lock()
        self._started = time.monotonic()
        self._tried = threading.Event()
        self._woken = threading.Event()
        self._stopping = threading.Event()
        self._keeper = threading.Thread(target=self._keep_current, name="summary", daemon=True)

    def __enter__(self) -> "Summary[Value]":
        self._keeper.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self._woken.set()
        # One that is still at work ends with the process.
        self._keeper.join(1)
        self._library.close()

    async def first_try(self, seconds: float) -> None:
        """Wait for it without taking one of the threads that other requests need."""
        deadline = time.monotonic() + seconds
        while not self._tried.is_set() and time.monotonic() < deadline:
            await asyncio.sleep(LOOK_SECONDS)

    def get(self) -> Dated[Value]:
        self._tried.wait(self._started + STARTING_SECONDS - time.monotonic())
        if self._latest is None:
            raise StoreUnavailable(self._problem or "This is still being worked out. Try again shortly.")
        if kept := self._kept():
            return kept
        with self._working:
            return self._kept() or self._refresh()

    def changed(self) -> None:
        """Have it worked out again without the usual pause."""
        if self._seconds < SLOW_SECONDS:
            self._woken.set()

    def _kept(self) -> Dated[Value] | None:
        return self._latest if self._seconds > QUICK_SECONDS else None

    def _refresh(self) -> Dated[Value]:
        started = time.monotonic()
        self._latest = Dated(self._work_out(self._library), datetime.now(UTC))
        self._seconds = time.monotonic() - started
        return self._latest

    def _keep_current(self) -> None:
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                with self._working:
                    self._refresh()
            except Exception as error:
                if not self._stopping.is_set():
                    is_expected = isinstance(error, ConceptMineError)
                    self._problem = str(error) if is_expected else "This failed. See the service's log."
                    log.warning("Cannot update the console's figures: %s", error, exc_info=not is_expected)
            self._tried.set()
            # A run of decisions wakes it again and again, and must still leave time for the pages.
            self._stopping.wait(4 * self._seconds)
            self._woken.wait(max(PAUSE_SECONDS, self._seconds / BUSY_SHARE))


def summary_of(request: Request, name: str) -> Summary[Any]:
    summary: Summary[Any] = request.app.state.summaries[name]
    return summary
