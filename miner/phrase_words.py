"""The words of many short phrases in one flat array, with tests of each word and its neighbours."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from miner.arrays import Bools, Ints, bounds_of


@dataclass(frozen=True)
class PhraseWords:
    vocabulary: pl.Series
    word: Ints
    """Each word's place in the vocabulary."""
    phrase: Ints
    """Each word's phrase, in ascending order."""

    @cached_property
    def first(self) -> Bools:
        """Whether each word opens its phrase."""
        return np.diff(self.phrase, prepend=-1).astype(np.bool_)

    @cached_property
    def last(self) -> Bools:
        return np.roll(self.first, -1)

    @cached_property
    def _start(self) -> Ints:
        """For each word, where its phrase starts."""
        return np.take(np.flatnonzero(self.first), np.cumsum(self.first) - 1)

    @cached_property
    def _stop(self) -> Ints:
        return np.take(np.flatnonzero(self.last) + 1, np.cumsum(self.first) - 1)

    def take(self, chosen: Ints | Bools) -> "PhraseWords":
        return PhraseWords(self.vocabulary, self.word[chosen], self.phrase[chosen])

    def matching(self, pattern: str) -> Bools:
        return self.vocabulary.str.contains(pattern).to_numpy()[self.word]

    def among(self, listed: Iterable[str]) -> Bools:
        return self.vocabulary.is_in(list(listed)).to_numpy()[self.word]

    def previous(self, flags: Bools) -> Bools:
        """For each word, whether the one before it in its phrase is flagged."""
        return np.roll(flags, 1) & ~self.first

    def following(self, flags: Bools) -> Bools:
        return np.roll(flags, -1) & ~self.last

    def count_so_far(self, flags: Bools) -> Ints:
        """For each word, the flagged words in its phrase up to and including it."""
        running = bounds_of(flags.astype(np.int64))
        return running[1:] - running[self._start]

    def count_in_phrase(self, flags: Bools) -> Ints:
        running = bounds_of(flags.astype(np.int64))
        return running[self._stop] - running[self._start]
