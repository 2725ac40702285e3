"""How widely each word and phrase is used across the documents."""

from dataclasses import dataclass

from miner.arrays import Bools
from tagger.keyphrases.candidates import Candidates
from tagger.keyphrases.keys import Tally


@dataclass(frozen=True)
class CorpusCounts:
    """Numbers of documents, all in one language."""

    documents: int
    with_word: Tally
    with_phrase: Tally
    with_whole_phrase: Tally
    """Where it stands at least once as a noun phrase of its own."""
    with_stressed_phrase: Tally
    """Where it recurs or is in the heading."""

    @classmethod
    def of(cls, candidates: Candidates) -> "CorpusCounts":
        words = candidates.words
        return cls(
            len(words.documents),
            Tally.of(words.vocabulary.key[words.word[words.terms[1]]]),
            Tally.of(candidates.key),
            Tally.of(candidates.key[candidates.whole[candidates.shown]]),
            Tally.of(candidates.key[stressed(candidates)]),
        )

    def __add__(self, other: "CorpusCounts") -> "CorpusCounts":
        return CorpusCounts(
            self.documents + other.documents,
            self.with_word + other.with_word,
            self.with_phrase + other.with_phrase,
            self.with_whole_phrase + other.with_whole_phrase,
            self.with_stressed_phrase + other.with_stressed_phrase,
        )


def stressed(candidates: Candidates) -> Bools:
    return (candidates.count > 1) | candidates.words.in_heading[candidates.first[candidates.earliest]]
