"""The allocators' settings for a command that frees and takes back the same memory many times a second."""

import ctypes
import os
import platform

# The numbers of glibc's `mallopt` options.
_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -2, -3, -8
# What a thread frees, only the threads of its arena can use again.
_ARENAS = max((os.cpu_count() or 1) // 2, 1)
_GLIBC = {_TRIM_THRESHOLD: 256 << 20, _TOP_PAD: 32 << 20, _MMAP_THRESHOLD: 32 << 20, _ARENA_MAX: _ARENAS}


def keep_freed_memory() -> None:
    """Handing it back to the system costs a tenth of the time. Call this before polars is imported."""
    os.environ.setdefault("_RJEM_MALLOC_CONF", f"dirty_decay_ms:10000,narenas:{_ARENAS}")
    # Mining keeps BLAS to one thread, and the others would spin for a while after they start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if platform.libc_ver()[0] == "glibc":
        for option, value in _GLIBC.items():
            ctypes.CDLL(None).mallopt(option, value)
