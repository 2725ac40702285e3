"""Nearness in meaning: an article's sentence vector against those of a concept's articles and name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from miner.arrays import Floats, Ints
from tagger.batch import Batch
from tagger.readings import Reading
from tagger.rows import Values
from tagger.vocabulary import PRIOR_ARTICLES

Encoder = Callable[[Sequence[str]], Floats]
"""Gives a vector of length 1 for each text."""

# An article's kind is plain from its opening, and encoding takes time by the word.
OPENING_CHARACTERS = 600
# The concepts nearest in meaning that are judged for each article.
NEAREST = 5
# So many of the sample's articles each pull a vector by this part of their cosine with it.
NEIGHBOURS, PULL = 8, 0.25
# A text that is this near is the article itself, or a copy.
COPY_COSINE = 0.99
# Bounds the memory of comparing articles with all concepts.
ROWS_AT_ONCE = 100


@dataclass(frozen=True)
class Openings:
    texts: list[str]
    sample_size: int
    """The first so many are drawn evenly from all articles."""
    articles: list[list[int]]
    """For each concept, the places of its own."""


def opening_of(reading: Reading) -> str:
    return f"{reading.title.text}\n{reading.text.text[:OPENING_CHARACTERS]}"


class Meanings:
    def __init__(self, names: Sequence[str], openings: Openings, encode: Encoder) -> None:
        self._encode = encode
        self._names = encode(names)
        vectors = encode(openings.texts).reshape(len(openings.texts), self._names.shape[1])
        sample = vectors[: openings.sample_size]
        # What all articles share, such as their style, tells no concept from another.
        self._usual = sample.sum(axis=0) / (len(sample) + PRIOR_ARTICLES)
        self._sample = _unit(sample - self._usual)
        placed = self._place(vectors)
        self._centres = _unit(np.array([placed[rows].sum(axis=0) for rows in openings.articles]))
        self._both = self._centres + self._names

    def encode(self, batch: Batch) -> Floats:
        """A vector for each article. It is all zeros for one without a text."""
        vectors = np.zeros((len(batch), self._names.shape[1]), np.float32)
        if openings := [opening_of(reading) for reading in batch.readings if reading.counts]:
            vectors[batch.has_text] = self._place(self._encode(openings))
        return vectors

    def nearest(self, vectors: Floats) -> tuple[Ints, Ints]:
        """Each row that has a text, with each of the concepts that are nearest in meaning."""
        rows = np.flatnonzero(vectors.any(axis=1))
        concepts = _nearest(vectors[rows], self._both, NEAREST)
        return rows.repeat(concepts.shape[1]), concepts.ravel()

    def compare(self, vectors: Floats, rows: Ints, concepts: Ints) -> Values:
        """The cosines of each row with the articles and with the name of the concept beside it."""
        return np.column_stack(
            [(each[concepts] * vectors[rows]).sum(axis=1) for each in (self._centres, self._names)]
        )

    def _place(self, vectors: Floats) -> Floats:
        """Each moved towards its neighbours in the sample, which share its kind but not its particulars."""
        centred = _unit(vectors - self._usual)
        pull = np.zeros_like(centred)
        for neighbours in _nearest(centred, self._sample, NEIGHBOURS).T:
            cosines = (self._sample[neighbours] * centred).sum(axis=1, keepdims=True)
            pull += self._sample[neighbours] * cosines.clip(0) * (cosines < COPY_COSINE)
        return _unit(centred + PULL * pull)


def _nearest(vectors: Floats, others: Floats, count: int) -> Ints:
    """For each vector, the places of the nearest others. The cosines' last digits depend on the batch."""
    count = min(count, len(others))
    places = np.zeros((len(vectors), count), np.int64)
    for start in range(0, len(vectors) if count else 0, ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        places[rows] = np.argpartition(vectors[rows] @ others.T, -count, axis=1)[:, -count:]
    return np.sort(places, axis=1)


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    unit: Floats = vectors / np.maximum(lengths, 1e-9)
    return unit
