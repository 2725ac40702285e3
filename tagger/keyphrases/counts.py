"""How widely each word and phrase is used across the documents."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from miner.arrays import Bools
from tagger.keyphrases.candidates import Candidates
from tagger.keyphrases.keys import NO_KEYS, Tally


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
    def of(cls, batches: Iterable[Candidates]) -> "CorpusCounts":
        documents = 0
        used = [(NO_KEYS.keys,) * 4]
        for candidates in batches:
            words, key = candidates.words, candidates.key
            documents += len(words.documents)
            terms = words.vocabulary.key[words.word[words.terms[1]]]
            used.append((terms, key, key[candidates.whole[candidates.shown]], key[stressed(candidates)]))
        return cls(documents, *(Tally.of(np.concatenate(keys)) for keys in zip(*used, strict=True)))


def stressed(candidates: Candidates) -> Bools:
    return (candidates.count > 1) | candidates.words.in_heading[candidates.first[candidates.earliest]]
