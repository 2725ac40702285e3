"""Nearness in meaning: an article's sentence vector against those of a concept's articles and name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from miner.arrays import Floats
from tagger.nearness import PRIOR_ARTICLES
from tagger.readings import Reading

Encoder = Callable[[Sequence[str]], Floats]
"""Gives a vector of length 1 for each text."""

# An article's kind is plain from its opening, and encoding takes time by the word.
OPENING_CHARACTERS = 600
# The concepts nearest in meaning that are judged for each article.
NEAREST = 5
# Bounds the memory of comparing articles with concepts.
ROWS_PER_BATCH = 100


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

    def compare(
        self, readings: Sequence[Reading], wanted: Sequence[set[int]]
    ) -> list[dict[int, tuple[float, float]]]:
        """For each article, both cosines with the `wanted` concepts and with the nearest ones."""
        vectors = self._encode([opening_of(reading) for reading in readings])
        centred = _unit(vectors - self._usual)
        found = []
        for start in range(0, len(readings), ROWS_PER_BATCH):
            rows = slice(start, start + ROWS_PER_BATCH)
            nearness = centred[rows] @ self._centres.T + vectors[rows] @ self._names.T
            nearest = np.argpartition(-nearness, min(NEAREST, len(self._names)) - 1, axis=1)[:, :NEAREST]
            for row, near in enumerate(nearest.tolist(), start):
                numbers = sorted(wanted[row].union(near))
                # Not taken from the product above, whose last digits depend on the batch.
                by_articles = (self._centres[numbers] * centred[row]).sum(axis=1).tolist()
                by_name = (self._names[numbers] * vectors[row]).sum(axis=1).tolist()
                found.append(dict(zip(numbers, zip(by_articles, by_name, strict=True), strict=True)))
        return found


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    unit: Floats = vectors / np.maximum(lengths, 1e-9)
    return unit
