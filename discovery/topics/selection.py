"""Finds the tokens that a rule speaks of."""

from functools import cached_property

import numpy as np
import polars as pl

from discovery.topics.clauses import Selection
from miner.arrays import Ints, ranges
from miner.text import UNSPACED, fold
from tagger.word_sequences import WordSequences

NOTHING = np.zeros(0, dtype=np.int64)


class TokenFinder:
    def __init__(self, corpus: WordSequences, labels: pl.Series) -> None:
        self._corpus = corpus
        self._labels = labels
        self._spans: dict[str, Ints] = {}

    def find(self, selection: Selection) -> Ints:
        """The places of the tokens, in order."""
        if selection.phrases:
            first, stop = np.concatenate([self._spans_of(phrase) for phrase in selection.phrases], axis=1)
            wanted = np.ones(len(first), dtype=np.bool_)
            if selection.before:
                wanted &= np.isin(first, self._spans_of(selection.before)[1]) & (self._gaps[first] == 1)
            if selection.after:
                wanted &= np.isin(stop, self._spans_of(selection.after)[0]) & (self._gaps[stop] == 1)
            tokens = np.unique(ranges(first[wanted], (stop - first)[wanted]))
        else:
            tokens = np.arange(len(self._corpus.word))
        if selection.away_from:
            document = self._corpus.document
            tokens = tokens[~np.isin(document[tokens], document[self.find(Selection(selection.away_from))])]
        if selection.label is None:
            return tokens
        labelled = pl.select(fold(pl.lit(self._labels)).eq_missing(fold(pl.lit(selection.label))))
        return tokens.compress(labelled.to_series().to_numpy()[self._corpus.document[tokens]])

    def lacking(self, selection: Selection) -> list[str]:
        """In words, whatever part of the selection the corpus does not hold."""
        parts = filter(None, (selection.before, *selection.phrases, selection.after))
        lacking = [f"the corpus lacks {part!r}" for part in parts if not self._spans_of(part).size]
        if lacking or selection.away_from or len(self.find(selection)):
            return lacking
        if selection.label is not None:
            return [f"no document has the label {selection.label!r} in its topic column"]
        return [
            f"the corpus lacks {' '.join([selection.before, *selection.phrases, selection.after]).strip()!r}"
        ]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self._corpus.vocabulary)}

    @cached_property
    def _gaps(self) -> Ints:
        """How far each token stands from the one before. The last item is for the end of the corpus."""
        return np.concatenate(([0], np.diff(self._corpus.position), [0]))

    def _spans_of(self, phrase: str) -> Ints:
        """The first token of each occurrence and the token after its last, however the segmenter cut it."""
        if phrase not in self._spans:
            self._spans[phrase] = self._search(WordSequences.of(pl.Series([phrase]), _characters))
        return self._spans[phrase]

    def _search(self, phrase: WordSequences) -> Ints:
        units = phrase.vocabulary.gather(phrase.word)
        can_join = units.str.contains(f"^[{UNSPACED}]").to_list()
        # For each number of units, the spans that spell just those.
        spelling = [np.array([NOTHING, NOTHING])]
        for stop in range(1, len(units) + 1):
            found = [spelling[0]]
            for start in range(stop):
                word = self._numbers.get("".join(units[start:stop]))
                if word is None or not (stop - start == 1 or all(can_join[start:stop])):
                    continue
                places = np.flatnonzero(self._corpus.word == word)
                if start == 0:
                    found.append(np.array([places, places + 1]))
                    continue
                first, after = spelling[start]
                is_near = self._gaps[after] <= phrase.position[start] - phrase.position[start - 1]
                goes_on = np.isin(after, places) & is_near
                found.append(np.array([first[goes_on], after[goes_on] + 1]))
            spelling.append(np.concatenate(found, axis=1))
        return spelling[-1]


def _characters(runs: pl.Series) -> pl.Series:
    return runs.str.split("").explode()
