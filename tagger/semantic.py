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
        # What all articles share, such as their style, tells no concept from another.
        self._usual = vectors[: openings.sample_size].sum(axis=0) / (openings.sample_size + PRIOR_ARTICLES)
        centred = _unit(vectors - self._usual)
        self._centres = _unit(np.array([centred[rows].sum(axis=0) for rows in openings.articles]))

    def encode(self, batch: Batch) -> Floats:
        """A vector for each article. It is all zeros for one without a text."""
        vectors = np.zeros((len(batch), self._names.shape[1]), np.float32)
        if batch.has_text.any():
            vectors[batch.has_text] = self._encode(
                [opening_of(each) for each in batch.readings if each.counts]
            )
        return vectors

    def nearest(self, vectors: Floats) -> tuple[Ints, Ints]:
        """Each row that has a text, with each of the concepts that are nearest in meaning."""
        rows, count = np.flatnonzero(vectors.any(axis=1)), min(NEAREST, len(self._names))
        nearness = _unit(vectors[rows] - self._usual) @ self._centres.T + vectors[rows] @ self._names.T
        return rows.repeat(count), np.argpartition(nearness, -count, axis=1)[:, -count:].ravel()

    def compare(self, vectors: Floats, rows: Ints, concepts: Ints) -> Values:
        """Not taken from the product in `nearest`, whose last digits depend on the batch."""
        by_articles = (self._centres[concepts] * _unit(vectors - self._usual)[rows]).sum(axis=1)
        return np.column_stack((by_articles, (self._names[concepts] * vectors[rows]).sum(axis=1)))


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    unit: Floats = vectors / np.maximum(lengths, 1e-9)
    return unit
