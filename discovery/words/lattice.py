"""Every way to cut runs of symbols into words, with dynamic programming over all the runs at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from miner.arrays import Bools, Floats, Ints, bounds_of, owners, ranges

# The loops take a step for each symbol of the longest run, so text without punctuation is cut this often.
LONGEST_RUN = 1_000
IMPOSSIBLE = np.float32(-1e9)


@dataclass(frozen=True)
class Lattice:
    """Symbols in columns: the first of every run, then the second, and so on, the longest runs first.

    Each step of a loop then reads contiguous slices. In `scores`, row `n` holds for each cell the log
    weight of the word of `n + 1` symbols that starts there, or `IMPOSSIBLE`.
    """

    places: Ints
    """Each cell's place in the text."""
    heights: list[int]
    """The number of cells in each column, then a zero."""

    @classmethod
    def of(cls, starts: Ints, lengths: Ints) -> "Lattice":
        pieces = -(-lengths // LONGEST_RUN)
        run, skipped = owners(pieces), ranges(np.zeros_like(pieces), pieces) * LONGEST_RUN
        starts, lengths = starts[run] + skipped, np.minimum(lengths[run] - skipped, LONGEST_RUN)
        starts = starts[np.argsort(-lengths, kind="stable")]
        heights = len(lengths) - np.cumsum(np.bincount(lengths, minlength=1))
        columns = [starts[:height] + column for column, height in enumerate(heights)]
        return cls(np.concatenate(columns), heights.tolist())

    def best_path(self, scores: Floats) -> Bools:
        """For each cell, whether a word of the most probable path starts there."""
        to_end = self._towards_end(scores, np.maximum)
        starts = np.zeros(len(self.places), dtype=np.bool_)
        due = np.zeros(self.heights[0], dtype=np.int64)
        for column, height in enumerate(self.heights[:-1]):
            here = starts[self._cells(column, height)] = due[:height] == column
            due[:height] += here * (self._choices(scores, to_end, column).argmax(axis=0) + 1)
        return starts

    def probabilities(self, scores: Floats) -> Floats:
        """In the shape of `scores`, the probability over all paths that each word is used."""
        to_end = self._towards_end(scores, np.logaddexp)
        used = np.zeros_like(scores)
        reached = np.zeros(len(self.places), dtype=np.float32)
        reached[: self.heights[0]] = 1
        for column, height in enumerate(self.heights[:-1]):
            cells = self._cells(column, height)
            choices = np.exp(self._choices(scores, to_end, column) - to_end[cells]) * reached[cells]
            used[: len(choices), cells] = choices
            for length, chance in enumerate(choices, 1):
                going_on = self.heights[column + length]
                reached[self._cells(column + length, going_on)] += chance[:going_on]
        return used

    def _towards_end(self, scores: Floats, combine: np.ufunc) -> Floats:
        """For each cell, the combined score of the paths from there to the end of its run."""
        to_end = np.zeros(len(self.places), dtype=np.float32)
        for column in reversed(range(len(self.heights) - 1)):
            choices = self._choices(scores, to_end, column)
            total = choices.max(axis=0)
            if combine is np.logaddexp:
                # Many times as fast as `logaddexp.reduce`.
                total += np.log(np.exp(choices - total).sum(axis=0))
            to_end[self._cells(column, self.heights[column])] = total
        return to_end

    def _choices(self, scores: Floats, to_end: Floats, column: int) -> Floats:
        """For each length and each cell of the column, the score of that word and of all that follows."""
        longest = len(self.heights) - 1 - column
        choices = scores[:longest, self._cells(column, self.heights[column])].copy()
        for length, choice in enumerate(choices, 1):
            going_on = self.heights[column + length]
            choice[:going_on] += to_end[self._cells(column + length, going_on)]
            choice[self.heights[column + length - 1] :] = IMPOSSIBLE
        return choices

    @cached_property
    def _offsets(self) -> list[int]:
        offsets: list[int] = bounds_of(np.array(self.heights)).tolist()
        return offsets

    def _cells(self, column: int, height: int) -> slice:
        return slice(self._offsets[column], self._offsets[column] + height)
