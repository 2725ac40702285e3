"""Finds the concepts whose names' words all stand in a text, in any order."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from tagger.phrases import phrase_of

# A longer name is a sentence, which no title repeats.
MAX_NAME_TERMS = 12

_TWO_PLURALS = re.compile(r"(\w+s) (?:and|&|or) (\w+s)")


@dataclass(frozen=True)
class NameIndex:
    """A trie of sets, in which a name is the path of its roots in sorted order. Node 0 is the start."""

    children: list[dict[str, int]]
    concepts: dict[int, tuple[int, ...]]
    """Those with a name that ends at each node."""

    @classmethod
    def of(cls, roots_by_concept: Iterable[tuple[int, Sequence[str]]]) -> "NameIndex":
        children: list[dict[str, int]] = [{}]
        concepts: defaultdict[int, list[int]] = defaultdict(list)
        for concept, roots in roots_by_concept:
            if not 0 < len(roots) <= MAX_NAME_TERMS:
                continue
            node = 0
            for root in sorted(set(roots)):
                node = children[node].setdefault(root, len(children))
                if node == len(children):
                    children.append({})
            concepts[node].append(concept)
        return cls(children, {node: tuple(found) for node, found in concepts.items()})

    def within(self, roots: set[str]) -> set[int]:
        """The concepts with a name that has no other roots than these."""
        nodes = [0]
        for node in nodes:
            if children := self.children[node]:
                nodes += map(children.__getitem__, children.keys() & roots)
        return set(chain.from_iterable(filter(None, map(self.concepts.get, nodes))))


def wordings(spellings: Sequence[str]) -> list[str]:
    """One spelling for each different wording. `writers and critics` is named by either word too."""
    pairs = filter(None, map(_TWO_PLURALS.fullmatch, spellings))
    by_terms: dict[tuple[str, ...], str] = {}
    for spelling in [*spellings, *(word for pair in pairs for word in pair.groups())]:
        by_terms.setdefault(tuple(phrase_of(spelling).terms), spelling)
    return list(by_terms.values())
