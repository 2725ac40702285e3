"""How the allocators and the collector of cycles are set for a command."""

import ctypes
import gc
import os
import platform

OBJECTS_PER_COLLECTION = 50_000
_USUAL_THRESHOLD = gc.get_threshold()[0]
# The numbers of glibc's `mallopt` options.
_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -2, -3, -8
# What a thread frees, only the threads of its arena can use again.
_ARENAS = max((os.cpu_count() or 1) // 2, 1)
_GLIBC = {_TRIM_THRESHOLD: 256 << 20, _TOP_PAD: 32 << 20, _MMAP_THRESHOLD: 32 << 20, _ARENA_MAX: _ARENAS}


def keep_freed_memory() -> None:
    """Handing it back to the system costs `mine` a tenth of its time. Call this before polars is imported."""
    os.environ.setdefault("_RJEM_MALLOC_CONF", f"dirty_decay_ms:10000,narenas:{_ARENAS}")
    # Mining keeps BLAS to one thread, and the others would spin for a while after they start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if platform.libc_ver()[0] == "glibc":
        for option, value in _GLIBC.items():
            ctypes.CDLL(None).mallopt(option, value)


def collect_seldom() -> None:
    """Imports make objects by the hundred thousand, and Python collects cycles after every 700."""
    gc.set_threshold(OBJECTS_PER_COLLECTION)


def collect_as_usual() -> None:
    """For a command that runs until it is stopped. Libraries leave cycles that hold whole batches."""
    gc.set_threshold(_USUAL_THRESHOLD)
