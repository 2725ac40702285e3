"""Cuts text along the most probable path through the graph of its possible words."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from discovery.words.lattice import IMPOSSIBLE, Lattice
from miner.arrays import Floats, Ints, bounds_of, ints
from miner.text import UNSPACED

Keys = NDArray[np.uint64]

# An odd number with well-mixed bits, for a rolling hash.
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# A character that the lexicon lacks counts as seen this often.
UNSEEN_COUNT = 0.5


@dataclass(frozen=True)
class Lexicon:
    words: pl.Series
    counts: Floats

    def segment(self, runs: pl.Series) -> pl.Series:
        """A `Segmenter`: the words of these runs of an unspaced script, in order."""
        keys, weights, longest = self._table
        text, lengths = "".join(runs.to_list()), ints(runs.str.len_chars())
        lattice = Lattice.of(bounds_of(lengths)[:-1], lengths)
        scores = np.full((longest, len(text)), IMPOSSIBLE)
        scores[0] = np.log(UNSEEN_COUNT / (self.counts.sum() + 1))
        for row, fragments in zip(scores, _keys_by_length(text, longest), strict=True):
            found = np.searchsorted(keys[:-1], fragments)
            np.copyto(row, weights[found], where=keys[found] == fragments)
        starts = np.sort(lattice.places[lattice.best_path(scores.take(lattice.places, axis=1))]).tolist()
        ends = [*starts[1:], len(text)]
        return pl.Series([text[start:end] for start, end in zip(starts, ends, strict=False)], dtype=pl.String)

    @cached_property
    def _table(self) -> tuple[Keys, Floats, int]:
        """Sorted keys and their log probabilities, then an entry that matches nothing; the longest length."""
        usable = self.words.str.contains(rf"^[{UNSPACED}]+$").to_numpy()
        words = self.words.filter(usable)
        lengths: Ints = ints(words.str.len_chars())
        starts, longest = bounds_of(lengths)[:-1], int(lengths.max(initial=1))
        keys = np.array(list(_keys_by_length("".join(words.to_list()), longest)))[lengths - 1, starts]
        weights = np.log(np.maximum(self.counts[usable], UNSEEN_COUNT) / (self.counts.sum() + 1))
        order = np.argsort(keys)
        return np.append(keys[order], np.uint64(0)), np.append(weights[order], IMPOSSIBLE), longest


def _keys_by_length(text: str, longest: int) -> Iterator[Keys]:
    """For each length from one up, the hash of the fragment that starts at each character."""
    points = np.frombuffer((text + "\n" * longest).encode("utf-32-le"), dtype=np.uint32)
    keys = np.zeros(len(text), dtype=np.uint64)
    for skipped in range(longest):
        keys = keys * MULTIPLIER + points[skipped : skipped + len(text)]
        yield keys
