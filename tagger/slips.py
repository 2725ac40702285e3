"""The word of a concept's name that a misspelt word of a query stands for."""

from collections import defaultdict
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import OSA

from miner.arrays import Ints
from miner.spelling import allowed_edits
from tagger.passages import Passage
from tagger.terms import NAME, Word, root_of
from tagger.vocabulary import Vocabulary


class Slips:
    def __init__(self, vocabulary: Vocabulary, sharing: Ints) -> None:
        """`sharing` has for each root the number of concepts whose names hold it."""
        self._vocabulary = vocabulary
        self._sharing = sharing

    def corrected(self, query: Passage) -> str:
        """The query with a name's word for each that neither the dictionary nor the library knows."""
        text = query.text
        if NAME not in query.shapes.lower():
            return text
        for place, word in reversed(list(enumerate(query.words))):
            if word.shape.lower() == NAME and (meant := self._meant(word)):
                start, end = query.offsets(place, place + 1)
                text = text[:start] + meant + text[end:]
        return text

    def _meant(self, word: Word) -> str | None:
        term, edits = word.term, allowed_edits(word.term)
        if not edits or not term.isascii() or not term.isalpha() or word.root in self._vocabulary.numbers:
            return None
        sizes = range(len(term) - edits, len(term) + edits + 1)
        choices = [choice for size in sizes for choice in self._terms.get((term[0], size), ())]
        near = process.extract(term, choices, scorer=OSA.distance, score_cutoff=edits, limit=None)
        ranked = ((distance, -self._uses(choice), choice) for choice, distance, _ in near)
        return min(ranked)[-1] if near else None

    def _uses(self, term: str) -> int:
        return int(self._sharing[self._vocabulary.numbers[root_of(term)]])

    @cached_property
    def _terms(self) -> dict[tuple[str, int], list[str]]:
        """The words of the names, by their first letter and length. People seldom mistype the first."""
        terms = defaultdict(list)
        for term in filter(str.isalpha, self._vocabulary.name_terms):
            terms[term[0], len(term)].append(term)
        return terms
