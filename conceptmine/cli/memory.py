"""The allocators' settings for a command that frees and takes back the same memory many times a second."""

import ctypes
import os
import platform

# The numbers of glibc's `mallopt` options, and their values in bytes.
_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3
_GLIBC = {_TRIM_THRESHOLD: 256 << 20, _TOP_PAD: 32 << 20, _MMAP_THRESHOLD: 32 << 20}


def keep_freed_memory() -> None:
    """Handing it back to the system costs a tenth of the time. Call this before polars is imported."""
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:10000")
    # Mining keeps BLAS to one thread, and the others would spin for a while after they start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if platform.libc_ver()[0] == "glibc":
        for option, value in _GLIBC.items():
            ctypes.CDLL(None).mallopt(option, value)
