"""How near an article's words are to those of a concept's own articles."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from miner.arrays import Ints
from tagger.rows import Bags, Rows, Values


@dataclass(frozen=True)
class Profiles:
    vectors: Rows
    """For each concept, a vector of length 1 or of none, its heaviest roots first."""
    keys: Rows
    """For each root, the concepts that have it among their first. Only by those is a concept found."""

    @classmethod
    def of(cls, vectors: Rows, key_count: int, root_count: int) -> "Profiles":
        return cls(vectors, vectors.only(vectors.leading(key_count)).transposed(root_count))

    def nearest(self, articles: Bags, *, least: float, most: int) -> tuple[Ints, Ints]:
        """Each row with the `most` concepts that are nearest by their keys, if that is by `least` or more."""
        known = articles.only(articles.items < len(self.keys))
        product = known.matrix(len(self.keys)) @ self._key_matrix
        near = np.flatnonzero(product.data >= least)
        found = Rows(
            near.searchsorted(product.indptr), product.indices[near].astype(np.int64), product.data[near]
        )
        best = found.heaviest(most)
        return best.owner, best.items

    def cosines(self, articles: Bags, rows: Ints, concepts: Ints) -> Values:
        return np.minimum(articles.products(rows, self.vectors, concepts), 1.0)

    @cached_property
    def _key_matrix(self) -> Any:
        return self.keys.matrix(len(self.vectors))
