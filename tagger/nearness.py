"""How near an article's words are to those of a concept's own articles."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from miner.arrays import Floats, Ints, bounds_of, owners, ranges
from miner.languages.roles import commonness
from tagger.terms import HAS_HAN, WORDS

Counts = Mapping[str, float]

# Words in fewer of the articles than this are mostly names, which say little of an article's kind.
RARE_SHARE = 0.003
RARE_WEIGHT = math.sqrt(-math.log(RARE_SHARE))
# So they add only this much of their due to the length of a text's vector.
RARE_IN_TEXT = 0.1
# The weight of a word that one article in 30 holds.
COMMON_WEIGHT = math.sqrt(math.log(30))
# Everyday use counts as this many articles of this many words, so that a store's first article is read well.
PRIOR_ARTICLES, PRIOR_WORDS = 30, 300
# With more articles than this, everyday use would change nothing.
ENOUGH_ARTICLES = 1_000
# The mean cosine between two articles of one concept: usually, and at the least.
USUAL_COHERENCE, LEAST_COHERENCE = 0.2, 0.01
# One article is judged at a time, and one concept is learned from fewer articles than this.
REMEMBERED_VECTORS = 64


@dataclass(frozen=True)
class Statistics:
    """How telling each root is. Rare ones are left out."""

    weights: dict[str, float]
    usual: dict[str, float]
    """Its mean weight in the articles' text vectors."""

    @classmethod
    def of(cls, articles: Sequence[Counts], has_chinese: bool) -> "Statistics":
        holding: Counter[str] = Counter(chain.from_iterable(articles))
        shares = {root: count / (len(articles) + PRIOR_ARTICLES) for root, count in holding.items()}
        if len(articles) < ENOUGH_ARTICLES:
            for root, share in _everyday_shares(has_chinese).items():
                shares[root] = shares.get(root, 0) + share * PRIOR_ARTICLES / (len(articles) + PRIOR_ARTICLES)
        # The square root of the usual weight did better, as a kind is told by fairly common words.
        weights = {
            root: round(math.sqrt(-math.log(min(share, 0.99))), 4)
            for root, share in sorted(shares.items())
            if share >= RARE_SHARE
        }
        sums: dict[str, float] = dict.fromkeys(weights, 0.0)
        vectors = Vectors(articles, cls(weights, {}), RARE_IN_TEXT)
        for root, weight in zip(vectors.roots, vectors.weights.tolist(), strict=True):
            if root in sums:
                sums[root] += weight
        total = len(articles) + PRIOR_ARTICLES
        return cls(weights, {root: round(weight / total, 5) for root, weight in sums.items() if weight})


def _everyday_shares(has_chinese: bool) -> dict[str, float]:
    """The share of ordinary texts that hold each root."""
    shares: dict[str, float] = {}
    for language in ["en", "zh"] if has_chinese else ["en"]:
        for word, zipf in commonness(language).items():
            share = -math.expm1(-PRIOR_WORDS * 10 ** (zipf - 9))
            if share < RARE_SHARE:
                break
            if bool(HAS_HAN.match(word)) == (language == "zh") and (root := WORDS[word].root):
                shares.setdefault(root, share)
    return shares


class Vectors:
    """TF-IDF vectors of length 1, end to end."""

    def __init__(self, counts: Sequence[Counts], statistics: Statistics, rare_part: float = 1.0) -> None:
        self._statistics = statistics
        self._by_root: dict[int, dict[str, float]] = {}
        self.roots = list(chain.from_iterable(counts))
        self.sizes = np.fromiter(map(len, counts), np.int64, len(counts))
        self.owner = owners(self.sizes)
        times = np.fromiter(
            chain.from_iterable(each.values() for each in counts), np.float64, len(self.roots)
        )
        telling = np.fromiter(map(statistics.weights.get, self.roots, repeat(0.0)), np.float64, len(times))
        weights = (1 + np.log(times)) * np.where(telling > 0, telling, RARE_WEIGHT)
        squares = weights**2 * np.where(telling > 0, 1, rare_part)
        lengths = np.sqrt(np.bincount(self.owner, squares, len(counts)))
        self.weights = weights / lengths[self.owner]
        self.is_rare = telling == 0
        self.bounds = bounds_of(self.sizes)

    def of(self, row: int) -> dict[str, float]:
        """The weight of each root of one vector."""
        if (weights := self._by_root.get(row)) is None:
            if len(self._by_root) >= REMEMBERED_VECTORS:
                self._by_root.clear()
            part = slice(*self.bounds[row : row + 2].tolist())
            weights = dict(zip(self.roots[part], self.weights[part].tolist(), strict=True))
            self._by_root[row] = weights
        return weights

    def is_common(self, root: str) -> bool:
        return self._statistics.weights.get(root, RARE_WEIGHT) < COMMON_WEIGHT

    def heaviest(self, row: int, count: int) -> list[str]:
        start, stop = self.bounds[row : row + 2].tolist()
        places = np.argsort(-self.weights[start:stop], kind="stable")[:count]
        return [self.roots[start + place] for place in places.tolist()]

    def coherence(self, rows: Sequence[int]) -> float:
        """The mean cosine between two of these vectors, by their common words."""
        if len(rows) < 2:
            return USUAL_COHERENCE
        places = ranges(self.bounds[rows], self.sizes[rows])
        weights = np.where(self.is_rare[places], 0, self.weights[places])
        sums = np.bincount(self._root_numbers[places], weights)
        pairs = len(rows) * (len(rows) - 1)
        return max(float(sums @ sums - weights @ weights) / pairs, LEAST_COHERENCE)

    @cached_property
    def _root_numbers(self) -> Ints:
        numbers = {root: number for number, root in enumerate(self._statistics.weights)}
        return np.fromiter(map(numbers.get, self.roots, repeat(0)), np.int64, len(self.roots))

    def matrix(self, columns: Mapping[str, int]) -> Any:
        """A row for each vector, without the roots that have no column."""
        from scipy.sparse import csr_array

        column = np.fromiter(map(columns.get, self.roots, repeat(-1)), np.int32, len(self.roots))
        kept = column >= 0
        bounds = bounds_of(np.bincount(self.owner[kept], minlength=len(self.sizes))).astype(np.int32)
        matrix = csr_array(
            (self.weights[kept].astype(np.float32), column[kept], bounds), (len(self.sizes), len(columns))
        )
        matrix.sort_indices()
        return matrix


@dataclass(frozen=True)
class Profiles:
    """For each concept, a vector of length 1 or of none, its heaviest roots first."""

    roots: list[str]
    sizes: Ints
    column: NDArray[np.int32]
    weight: Floats
    key_count: int
    """An article is near only to concepts of whose first so many roots it holds one."""

    def roots_of(self, concept: int) -> Iterator[str]:
        return map(self.roots.__getitem__, self.column[self._part(concept)].tolist())

    def of(self, concept: int) -> dict[str, float]:
        return dict(zip(self.roots_of(concept), self.weight[self._part(concept)].tolist(), strict=True))

    def keys_of(self, concept: int) -> list[str]:
        return list(self.roots_of(concept))[: self.key_count]

    def _part(self, concept: int) -> slice:
        return slice(self._bounds[concept], self._bounds[concept + 1])

    def nearest(
        self, vectors: Vectors, wanted: Sequence[Mapping[int, object]], *, least: float, most: int
    ) -> list[dict[int, float]]:
        """Each vector's cosine with the `wanted` concepts, and with the `most` whose keys give `least`."""
        found: list[dict[int, float]] = [{} for _ in wanted]
        if not self.roots or not vectors.roots:
            return found
        matrix = vectors.matrix(self._columns)
        by_keys = matrix @ self._keys
        places = np.flatnonzero(by_keys.data >= least)
        row, concept = np.searchsorted(by_keys.indptr, places, "right") - 1, by_keys.indices[places]
        order = np.lexsort((concept, -by_keys.data[places], row))
        best = order[np.arange(len(order)) - np.searchsorted(row, row) < most]

        asked = np.fromiter(chain.from_iterable(wanted), np.int64)
        asking = owners(np.fromiter(map(len, wanted), np.int64, len(wanted)))
        has_profile = self.sizes[asked] > 0
        row = np.concatenate((row[best], asking[has_profile]))
        concept = np.concatenate((concept[best], asked[has_profile]))
        if len(row):
            cosines = matrix[row].multiply(self._matrix[concept]).sum(axis=1)
            for place, number, cosine in zip(row.tolist(), concept.tolist(), cosines.tolist(), strict=True):
                found[place][number] = min(cosine, 1.0)
        return found

    @cached_property
    def _bounds(self) -> Ints:
        return bounds_of(self.sizes)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {root: column for column, root in enumerate(self.roots)}

    @cached_property
    def _matrix(self) -> Any:
        from scipy.sparse import csr_array

        arrays = self.weight, self.column, self._bounds.astype(np.int32)
        return csr_array(arrays, (len(self.sizes), len(self.roots))).sorted_indices()

    @cached_property
    def _keys(self) -> Any:
        """A row for each root, and a column for each concept that has it as a key."""
        from scipy.sparse import csr_array

        concept = owners(self.sizes)
        is_key = np.arange(len(concept)) - self._bounds[concept] < self.key_count
        places = self.column[is_key], concept[is_key].astype(np.int32)
        return csr_array((self.weight[is_key], places), (len(self.roots), len(self.sizes)))
