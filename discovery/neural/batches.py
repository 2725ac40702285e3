"""The examples of each training step. They follow from the seed and the step, so any step can come first."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

# Examples are sorted by length among this many batches: enough to waste little on padding, and few
# enough that a batch is not the same in each pass.
BATCHES_SORTED_TOGETHER = 100


class Batches:
    """Passes over the examples, each in a new order, in batches of like length."""

    def __init__(self, lengths: ArrayLike, size: int, seed: Sequence[int]) -> None:
        self._lengths = np.asarray(lengths)
        self._size = size
        self._seed = seed
        self._current: tuple[int, list[list[int]]] = (-1, [])
        self.per_pass = math.ceil(len(self._lengths) / size)

    def at(self, step: int) -> list[int]:
        number, place = divmod(step, self.per_pass)
        if self._current[0] != number:
            self._current = number, self._shuffled(number)
        return self._current[1][place]

    def _shuffled(self, number: int) -> list[list[int]]:
        random = np.random.default_rng([*self._seed, number])
        order = random.permutation(len(self._lengths))
        pools = np.arange(len(order)) // (self._size * BATCHES_SORTED_TOGETHER)
        order = order[np.lexsort((self._lengths[order], pools))]
        starts = random.permutation(self.per_pass) * self._size
        return [order[start : start + self._size].tolist() for start in starts]


def by_length(lengths: Sequence[int], size: int) -> list[list[int]]:
    """Every example once, in batches from the shortest to the longest."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    return [order[start : start + size] for start in range(0, len(order), size)]
