"""Words or concepts as directions, each linked to its nearest neighbours."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.arrays import Floats, Ints

NEIGHBOURS = 10
# Neighbours are sought among this many of the most frequent members, so that time grows with the size of
# the space and not with its square.
MOST_CANDIDATES = 20_000
ROWS_PER_BLOCK = 500


@dataclass(frozen=True)
class Space:
    names: pl.Series
    """The most frequent first."""
    directions: Floats
    neighbours: NDArray[np.int32]

    @classmethod
    def of(cls, names: pl.Series, directions: Floats, among: int = MOST_CANDIDATES) -> "Space":
        candidates = directions[: min(among, MOST_CANDIDATES)]
        count = max(min(NEIGHBOURS, len(candidates) - 1), 0)
        neighbours = np.zeros((len(names), count), dtype=np.int32)
        for start in range(0, len(names), ROWS_PER_BLOCK):
            cosines = directions[start : start + ROWS_PER_BLOCK] @ candidates.T
            np.fill_diagonal(cosines[:, start:], -np.inf)
            neighbours[start : start + ROWS_PER_BLOCK] = highest(cosines, count)
        return cls(names, directions, neighbours)

    @property
    def candidates(self) -> int:
        """How many members, from the first, may be another's neighbour."""
        return int(self.neighbours.max(initial=0)) + 1

    def including(self, name: str, direction: Floats) -> tuple["Space", int]:
        """The space with this member, which is added if it is new, and the member's row."""
        if (row := self.names.index_of(name)) is not None:
            return self, row
        cosines = self.directions[: self.candidates] @ direction
        nearest = highest(cosines, self.neighbours.shape[1]).astype(np.int32)
        names = pl.concat([self.names, pl.Series(self.names.name, [name])])
        grown = Space(names, np.vstack((self.directions, direction)), np.vstack((self.neighbours, nearest)))
        return grown, len(self.names)

    def edges(self) -> tuple[Ints, Ints]:
        """Each link once in each direction, sorted."""
        size, count = self.neighbours.shape
        member, neighbour = np.repeat(np.arange(size), count), self.neighbours.ravel().astype(np.int64)
        pairs = pl.Series(np.concatenate((member * size + neighbour, neighbour * size + member)))
        return np.divmod(pairs.unique().sort().to_numpy(), size)


def highest(scores: Floats, count: int) -> Ints:
    """The places of the highest scores along the last axis, the highest first."""
    count = min(count, scores.shape[-1])
    places = np.argpartition(-scores, max(count - 1, 0), axis=-1)[..., :count]
    order = np.argsort(-np.take_along_axis(scores, places, axis=-1), axis=-1, kind="stable")
    return np.take_along_axis(places, order, axis=-1)
