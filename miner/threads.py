"""Batches side by side. polars, numpy and SQLite work without the interpreter's lock, so threads will do."""

import operator
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar, cast

import polars as pl
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

# More would only wait for the interpreter's lock, each with a batch in memory.
MOST_THREADS = 4
_NAME = "conceptmine batch"


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`, working a few items ahead. Within such work, it starts no more threads."""
    cores = pl.thread_pool_size()
    # The spare thread uses a core while another waits for the interpreter's lock or the disk.
    threads = min(cores + 1, MOST_THREADS)
    if cores == 1 or threading.current_thread().name.startswith(_NAME):
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads, _NAME)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def both(first: Callable[[], Item], second: Callable[[], Result]) -> tuple[Item, Result]:
    """The results of two jobs, done side by side."""
    one, other = side_by_side(operator.call, [first, second])
    return cast(Item, one), cast(Result, other)


def one_blas_thread() -> AbstractContextManager[object]:
    """Our matrix products are small, and BLAS's threads would spin between them on cores that we need."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limit


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
