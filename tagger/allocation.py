"""A pause in Python's search for reference cycles, for work that makes many small objects and no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """Each full collection walks the whole snapshot, and with a large library takes most of the time."""
    # A thread that found it off leaves it alone, or it might stay off for good.
    if was_enabled := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
