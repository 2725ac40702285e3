"""Text as integers that are safe to store."""

import zlib

import numpy as np
import polars as pl
from numpy.typing import NDArray

Words = NDArray[np.uint64]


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
