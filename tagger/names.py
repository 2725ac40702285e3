"""The wordings of all concepts' names, and which of them a text holds the words of, in any order."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from miner.arrays import Bools, Ints, owners
from tagger.phrases import Phrase, name_of
from tagger.rows import Rows, marked

# A longer name is a sentence, which no title repeats.
MAX_NAME_TERMS = 12

_TWO_PLURALS = re.compile(r"(\w+s) (?:and|&|or) (\w+s)")


@dataclass(frozen=True)
class Names:
    """Wordings are numbered through all concepts. A concept's first is its own name."""

    wordings: Rows
    """Those of each concept."""
    spellings: list[str]
    roots: Rows
    heads: Ints
    """Each wording's spelling, its roots in order, and the root of its head."""
    by_rarest: Rows
    """For each root, the wordings that have none rarer. The last row is empty."""
    next_rarest: Ints
    sharing: Ints
    """For each root, about how many concepts' names hold it."""

    @classmethod
    def of(cls, concepts: Sequence[Mapping[str, Phrase]], numbers: Mapping[str, int]) -> "Names":
        """From each concept's `wordings`, and the numbers of all roots."""
        phrases = [phrase for concept in concepts for phrase in concept.values()]
        concept = owners(np.fromiter(map(len, concepts), np.int64))
        grouped = Rows.of(concept, np.arange(len(phrases)), len(concepts))
        roots = Rows.of_lists([phrase.roots for phrase in phrases], numbers)
        own = Rows.of_lists([set(phrases[first].roots) for first in grouped.bounds[:-1]], numbers)
        holders = np.bincount(own.items, minlength=len(numbers)).clip(1)

        by_rarity = roots.items[np.lexsort((holders[roots.items], roots.owner))]
        starts, findable = roots.bounds[:-1], np.flatnonzero(roots.sizes <= MAX_NAME_TERMS)
        return cls(
            wordings=grouped,
            spellings=[spelling for concept in concepts for spelling in concept],
            roots=roots,
            heads=roots.items[starts + np.array([phrase.head for phrase in phrases], np.int64)],
            by_rarest=Rows.of(findable, by_rarity[starts[findable]], len(phrases)).transposed(
                len(numbers) + 1
            ),
            next_rarest=by_rarity[starts + (roots.sizes > 1)],
            # To a power of two, so that a new concept seldom changes what is known of the others.
            sharing=2 ** np.log2(holders).astype(np.int64),
        )

    def own(self, concepts: Ints) -> Ints:
        return self.wordings.bounds[concepts]

    def within(self, texts: Rows) -> tuple[Ints, Ints]:
        """Each row, which holds no root twice, with each wording that has no other roots than the row's."""
        which, places = self.by_rarest.spread(np.minimum(texts.items, len(self.by_rarest) - 1))
        row, wording = texts.owner[which], self.by_rarest.items[places]
        likely = texts.at(row, self.next_rarest[wording]) > 0
        row, wording = row[likely], wording[likely]
        whole = texts.holds_all(row, self.roots, wording)
        return row[whole], wording[whole]

    def concepts_within(self, texts: Rows) -> tuple[Ints, Ints]:
        row, wording = self.within(texts)
        return row, self.wordings.owner[wording]

    def is_within(self, texts: Rows, rows: Ints, concepts: Ints) -> Bools:
        """Whether each row has all the roots of some wording of the concept beside it."""
        which, wording = self.wordings.spread(concepts)
        return marked(which[texts.holds_all(rows[which], self.roots, wording)], len(rows))


def wordings(spellings: Sequence[str]) -> dict[str, Phrase]:
    """One spelling for each different wording. `writers and critics` is named by either word too."""
    pairs = filter(None, map(_TWO_PLURALS.fullmatch, spellings))
    by_terms: dict[tuple[str, ...], tuple[str, Phrase]] = {}
    for spelling in [*spellings, *(word for pair in pairs for word in pair.groups())]:
        phrase = name_of(spelling)
        by_terms.setdefault(tuple(phrase.terms), (spelling, phrase))
    return dict(by_terms.values())
