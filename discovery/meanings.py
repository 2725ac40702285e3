"""What word vectors say: which words replace one another, which go together, and what topic each is near."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from discovery.space import Space, highest
from discovery.words import Lexicon
from miner.arrays import Floats, Ints
from miner.errors import ConceptMineError
from tagger.topics.classifier import TopicWords
from tagger.word_sequences import WordSequences
from tagger.word_vectors import WordVectors, train_word_vectors, unit_rows

# In a phrase, a word of this frequency has half the say of a rare one.
HALF_SAY_FREQUENCY = 1e-3
# The vectors of rarer words all look alike, so they are nobody's neighbour, unless the corpus is small.
TRUSTED_COUNT, FEWEST_TRUSTED = 40, 2_000


@dataclass(frozen=True)
class Meanings:
    vectors: WordVectors
    neighbours: NDArray[np.int32]

    @classmethod
    def learn(cls, corpus: WordSequences, min_count: int, seed: int = 0) -> "Meanings":
        vectors = train_word_vectors(corpus, min_count=min_count, seed=seed)
        if vectors is None:
            raise ConceptMineError(
                f"The corpus is too small for word vectors: it needs words that occur {min_count} times. "
                "Give it more text."
            )
        return cls.of(vectors)

    @classmethod
    def of(cls, vectors: WordVectors) -> "Meanings":
        trusted = max(int(np.sum(vectors.counts >= TRUSTED_COUNT)), FEWEST_TRUSTED)
        return cls(vectors, Space.of(vectors.words, vectors.directions, among=trusted).neighbours)

    @property
    def space(self) -> Space:
        return Space(self.vectors.words, self.vectors.directions, self.neighbours)

    def directions_of(self, texts: pl.Series) -> Floats:
        """The weighted mean of each text's words. All zeros if it has no known word."""
        from scipy.sparse import csr_array

        text, word = self._read(texts)
        frequency = self.vectors.counts[word] / self.vectors.counts.sum()
        say = (HALF_SAY_FREQUENCY / (HALF_SAY_FREQUENCY + frequency)).astype(np.float32)
        says = csr_array((say, (text, word)), shape=(len(texts), len(self.vectors.words)))
        return unit_rows(says @ self.vectors.directions)

    def direction_of(self, phrase: str) -> Floats:
        direction: Floats = self.directions_of(pl.Series([phrase]))[0]
        if not direction.any():
            raise ConceptMineError(f"{phrase!r} has no vector: the corpus lacks it, or holds it too seldom.")
        return direction

    def words_of(self, phrase: str) -> list[str]:
        """Those of the phrase's words that have a vector."""
        return self.vectors.words.gather(self._read(pl.Series([phrase]))[1]).to_list()

    def replacements(self, phrase: str, count: int) -> dict[str, float]:
        """The words used in the same surroundings, with their cosines."""
        return self._best(self.vectors.directions @ self.direction_of(phrase), phrase, count)

    def companions(self, phrase: str, count: int) -> dict[str, float]:
        """The words that word2vec expects around it, with the cosine of its vector and their contexts."""
        own = self.vectors.vectors[self._read(pl.Series([phrase]))[1]].sum(axis=0)
        return self._best(self._contexts @ unit_rows(own), phrase, count)

    def topic_similarities(self, phrase: str, topics: TopicWords) -> dict[str, float]:
        """For each topic, the cosines to its words, weighted by their probabilities. The nearest first."""
        cosines = self.vectors.directions @ self.direction_of(phrase)
        similarities = {}
        for topic, words in topics.items():
            rows, chances = self.vectors.numbers(words), np.array(list(words.values()))
            if (known := rows >= 0).any():
                similarities[topic] = float(np.average(cosines[rows[known]], weights=chances[known]))
        return dict(sorted(similarities.items(), key=lambda item: -item[1]))

    @cached_property
    def _contexts(self) -> Floats:
        return unit_rows(self.vectors.contexts)

    @cached_property
    def _lexicon(self) -> Lexicon:
        """Cuts new text into words that have vectors, whichever segmenter cut the corpus."""
        return Lexicon(self.vectors.words, self.vectors.counts.astype(np.float32))

    def _read(self, texts: pl.Series) -> tuple[Ints, Ints]:
        """The text and the row of each known word."""
        words = WordSequences.of(texts, self._lexicon.segment)
        rows = self.vectors.numbers(words.vocabulary)[words.word]
        return words.document[rows >= 0], rows[rows >= 0]

    def _best(self, scores: Floats, phrase: str, count: int) -> dict[str, float]:
        own = self.words_of(phrase)
        rows = highest(scores, count + len(own))
        best = zip(self.vectors.words.gather(rows), scores[rows].tolist(), strict=True)
        return dict([(word, score) for word, score in best if word not in own][:count])
