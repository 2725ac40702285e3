"""The trained topic classifier: one table of weights, with a row for each term."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from miner.arrays import Floats
from tagger.packing import pack, unpack
from tagger.topics.terms import Reading, Terms

# How far the best topic's probability must have come from a blind guess towards certainty.
MIN_CERTAINTY = 0.2
# With less of it in known words, an article is in another language or from another field.
MIN_KNOWN_SHARE = 0.2
ARTICLES_PER_BATCH = 2_000
WORDS_PER_TOPIC = 30

# The label of examples that belong to none of the topics. Articles like them get no topic.
OTHER = ""


# Each topic's most telling words, with the probability of each among them.
TopicWords = dict[str, dict[str, float]]


@dataclass(frozen=True)
class TopicClassifier:
    """What it says of an article depends on that article alone."""

    topics: pl.Series
    terms: Terms
    weights: Floats
    bias: Floats
    words: TopicWords

    def predict(self, titles: pl.Series, texts: pl.Series) -> pl.Series:
        """Each article's topic, or null where the classifier is too unsure."""
        probabilities = self.probabilities(titles, texts)
        guess = 1 / len(self.topics)
        unsure = probabilities.max(axis=1) < guess + MIN_CERTAINTY * (1 - guess)
        best = self.topics.gather(probabilities.argmax(axis=1)).alias("topic")
        return best.scatter(np.flatnonzero(unsure), None).replace(OTHER, None)

    def probabilities(self, titles: pl.Series, texts: pl.Series) -> Floats:
        """A row for each article and a column for each topic. An unreadable article's are all equal."""
        scores = np.zeros((len(titles), len(self.topics)), dtype=np.float32)
        for start in range(0, len(titles), ARTICLES_PER_BATCH):
            batch = slice(start, start + ARTICLES_PER_BATCH)
            reading = Reading.of(titles[batch], texts[batch])
            readable = self.terms.known_share(reading) >= MIN_KNOWN_SHARE
            scores[batch] = (self.terms.weigh(reading) @ self.weights + self.bias) * readable[:, None]
        return softmax(scores)

    def to_bytes(self) -> bytes:
        return pack(self)

    @classmethod
    def from_bytes(cls, stored: bytes) -> "TopicClassifier":
        return unpack(stored, cls)


def telling_words(counts: Floats, vocabulary: pl.Series, topics: list[str]) -> TopicWords:
    """From counts by word and topic, the words that are both common in each topic and particular to it."""
    shares = counts / np.maximum(counts.sum(axis=0), 1e-9)
    particular = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-12) - 1 / len(topics)
    merit = np.sqrt(shares) * particular
    words = {}
    for column, topic in enumerate(topics):
        best = np.argsort(-merit[:, column], kind="stable")[:WORDS_PER_TOPIC]
        best = best[merit[best, column] > 0]
        weights = shares[best, column] / shares[best, column].sum()
        words[topic] = dict(zip(vocabulary.gather(best), weights.tolist(), strict=True))
    return words


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))
