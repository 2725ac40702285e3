"""Numbers for the distinct values of a column, so that work is done once for each."""

import secrets

import numpy as np
import polars as pl
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Hashes = NDArray[np.uint64]

# Drawn afresh by each process, so that no log can be written to make two of its rows collide.
HASH_SEED = secrets.randbits(32)
# Multiplying by an odd number is one to one, and brings other bits of a hash to its top.
_STIR = np.uint64(0x9E3779B97F4A7C15)


def number_rows(rows: pl.DataFrame | pl.Series) -> tuple[Ints, Ints]:
    """For each row the number of its value, in order of first use, and for each number its first row.

    Rows are told apart by a 64-bit hash, which is several times faster than comparing their text.
    """
    hashes = np.zeros(len(rows), np.uint64)
    for column in [rows] if isinstance(rows, pl.Series) else rows:
        if column.count():
            hashes *= _STIR
            hashes += column.hash(HASH_SEED).to_numpy()
    first_alike = _first_alike(hashes)
    first_rows = np.flatnonzero(first_alike == np.arange(len(rows)))
    numbers = np.empty(len(rows), np.int64)
    numbers[first_rows] = np.arange(len(first_rows))
    return numbers.take(first_alike), first_rows


def _first_alike(hashes: Hashes) -> Ints:
    """The first place of each hash, by a table in which those that lose their slot try again."""
    slots = (hashes >> np.uint64(64 - max(len(hashes), 1).bit_length())).view(np.int64)
    table = np.full(2 * len(hashes), len(hashes), np.uint32)
    np.minimum.at(table, slots, np.arange(len(hashes), dtype=np.uint32))
    first = table.take(slots).astype(np.int64)
    lost = np.flatnonzero(hashes.take(first) != hashes)
    if len(lost):
        first[lost] = lost[_first_alike(hashes[lost] * _STIR + np.uint64(1))]
    return first
