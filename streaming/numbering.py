"""Text as integers: numbers for the distinct rows of a frame, and checksums that are safe to store."""

import secrets
import zlib

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.arrays import Ints

Words = NDArray[np.uint64]

# Drawn afresh by each process, so that no log can be written to make two of its rows collide.
HASH_SEED = secrets.randbits(32)


def number_rows(rows: pl.DataFrame) -> tuple[Ints, Ints]:
    """For each row the number of its value, and for each number the first row that has it.

    Rows are told apart by a 64-bit hash, which is several times faster than comparing their text.
    """
    hashes = rows.hash_rows(HASH_SEED).to_frame("hash").with_row_index()
    first_alike = hashes.select(pl.col("index").first().over("hash")).to_series().to_numpy()
    is_first = first_alike == hashes["index"].to_numpy()
    return (np.cumsum(is_first) - 1)[first_alike], np.flatnonzero(is_first)


def checksums(texts: pl.Series) -> Words:
    """The CRC-32 of each text. Unlike polars' hash, it is the same in every release."""
    encoded = texts.fill_null("").cast(pl.Binary).to_list()
    return np.fromiter(map(zlib.crc32, encoded), np.uint64, len(encoded))


def scramble(numbers: Words) -> Words:
    """Spread each bit of a number over all 64, one to one (the last step of SplitMix64)."""
    mixed: Words = (numbers ^ (numbers >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> 27)) * np.uint64(0x94D049BB133111EB)
    mixed ^= mixed >> 31
    return mixed
