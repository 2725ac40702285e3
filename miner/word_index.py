"""Looking words up in a long list that is used again and again. polars would hash it anew for each call."""

from functools import lru_cache

import numpy as np
import polars as pl

from miner.arrays import Ints
from miner.numbering import HASH_SEED


class WordIndex:
    def __init__(self, words: pl.Series) -> None:
        hashes = words.hash(HASH_SEED).to_numpy()
        order = np.argsort(hashes)
        # The last item stands for what lies beyond every word.
        self._places = np.append(order, -1)
        self._hashes = np.append(hashes[order], np.uint64(2**64 - 1))

    def places(self, words: pl.Series) -> Ints:
        """A place of each word in the list, or -1."""
        hashes = words.hash(HASH_SEED).to_numpy()
        nearest = self._hashes.searchsorted(hashes)
        return np.where(self._hashes[nearest] == hashes, self._places[nearest], -1)

    def holds(self, words: pl.Series) -> pl.Series:
        return pl.Series(words.name, self.places(words) >= 0)


@lru_cache(maxsize=16)
def index_of(words: tuple[str, ...]) -> WordIndex:
    return WordIndex(pl.Series(words, dtype=pl.String))
