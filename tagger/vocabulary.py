"""The roots that a snapshot knows, by number, and how telling each is."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count

import numpy as np

from miner.arrays import Bools, Ints
from miner.languages.roles import commonness
from tagger.phrases import Phrase
from tagger.rows import Bags, Values, sums
from tagger.terms import HAS_HAN, WORDS, root_of

# Words in fewer of the articles than this are mostly names, which say little of an article's kind.
RARE_SHARE = 0.003
RARE_WEIGHT = math.sqrt(-math.log(RARE_SHARE))
# The weight of a word that one article in 30 holds.
COMMON_WEIGHT = math.sqrt(math.log(30))
# Everyday use counts as this many articles of this many words, so that a store's first article is read well.
PRIOR_ARTICLES, PRIOR_WORDS = 30, 300
# With more articles than this, everyday use would change nothing.
ENOUGH_ARTICLES = 1_000


@dataclass(frozen=True)
class Vocabulary:
    roots: list[str]
    """The empty root, then those that are not rare, then the rest."""
    weights: Values
    """How telling each is. The last stands for all rare ones."""
    name_terms: frozenset[str] = frozenset()
    """Those of the concepts' names."""

    @classmethod
    def of(cls, articles: Sequence[Collection[str]], has_chinese: bool) -> "Vocabulary":
        holding = Counter(chain.from_iterable(articles))
        shares = {root: held / (len(articles) + PRIOR_ARTICLES) for root, held in holding.items()}
        if len(articles) < ENOUGH_ARTICLES:
            for root, share in _everyday_shares(has_chinese).items():
                shares[root] = shares.get(root, 0) + share * PRIOR_ARTICLES / (len(articles) + PRIOR_ARTICLES)
        roots = sorted(root for root, share in shares.items() if share >= RARE_SHARE)
        # The square root of the usual weight did better, as a kind is told by fairly common words.
        weights = [round(math.sqrt(-math.log(min(shares[root], 0.99))), 4) for root in roots]
        return cls(["", *roots], np.array([0.0, *weights, RARE_WEIGHT]))

    def extended(self, roots: Iterable[str]) -> "Vocabulary":
        """With these too. No root's number changes."""
        return replace(self, roots=self.roots + sorted(set(roots).difference(self.roots)))

    def with_names(self, terms: Iterable[str]) -> "Vocabulary":
        name_terms = frozenset(terms)
        return replace(self.extended(map(root_of, name_terms)), name_terms=name_terms)

    def roots_in(self, title: Phrase) -> set[str]:
        """Its roots, with those that it implies or spells as two words, if a name has them."""
        return {*title.roots, *map(root_of, self.name_terms.intersection(title.places))}

    @cached_property
    def numbers(self) -> dict[str, int]:
        return dict(zip(self.roots, count()))

    def is_rare(self, roots: Ints) -> Bools:
        return roots >= len(self.weights) - 1

    def is_common(self, roots: Ints) -> Bools:
        return self.weights.take(roots, mode="clip") < COMMON_WEIGHT

    def weigh(self, counts: Bags, rare_part: float = 1.0) -> Bags:
        """TF-IDF vectors of length 1, to which rare roots add only this part of their due."""
        weights = (1 + np.log(counts.values)) * self.weights.take(counts.items, mode="clip")
        squares = weights**2 * np.where(self.is_rare(counts.items), rare_part, 1)
        return counts.with_values(weights / np.sqrt(sums(counts.owner, squares, len(counts)))[counts.owner])


class Numbering(dict[str, int]):
    """The number of any root. Those that the vocabulary lacks follow its own, for one batch."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._known = vocabulary.numbers
        self._vocabulary = vocabulary
        self._new: list[str] = []

    def __missing__(self, root: str) -> int:
        if (number := self._known.get(root)) is None:
            number = len(self._known) + len(self._new)
            self._new.append(root)
        self[root] = number
        return number

    def roots(self) -> list[str]:
        """By their numbers."""
        return self._vocabulary.roots + self._new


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
