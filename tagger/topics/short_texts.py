"""The topic of one text, in plain Python. Columns and sparse matrices take milliseconds to set up."""

import math
import re
from collections import Counter
from itertools import pairwise
from unicodedata import normalize

import numpy as np

from tagger.terms import HAN, HAS_HAN
from tagger.topics.classifier import MIN_CERTAINTY, MIN_KNOWN_SHARE, OTHER, TopicClassifier
from tagger.topics.terms import CHARACTERS_READ, CODE_POINT_BITS

_LETTER, _ALPHANUMERIC = rf"[^\W\d_{HAN}]", rf"[^\W_{HAN}]"
_WORD = re.compile(
    rf"[{HAN}]+|{_LETTER}{_ALPHANUMERIC}*(?:'{_LETTER}+|\+\+|#)?|\d+(?:[.,/]\d+)*{_ALPHANUMERIC}*"
)


class ShortTextClassifier:
    """It has the classifier's weights, and reads English and Chinese as that does."""

    def __init__(self, classifier: TopicClassifier) -> None:
        terms = classifier.terms
        self._classifier = classifier
        self._topics: list[str] = classifier.topics.to_list()
        self._idf: list[float] = terms.idf.tolist()
        self._words = {word: column for column, word in enumerate(terms.words.to_list())}
        self._grams = {gram: column for column, gram in enumerate(terms.grams.tolist(), len(terms.words))}

    def predict(self, text: str) -> str | None:
        text = normalize("NFKC", text[:CHARACTERS_READ]).lower().replace("’", "'")
        words, grams = _WORD.findall(text), []
        if not text.isascii() and HAS_HAN.search(text):
            import rjieba

            words = [word for run in words for word in (rjieba.cut(run) if HAS_HAN.match(run) else [run])]
            points = [ord(character) for character in " ".join(text.split())]
            grams = [*points, *(first << CODE_POINT_BITS | second for first, second in pairwise(points))]
        letters = [len(word) if word.isalpha() else sum(map(str.isalpha, word)) for word in words]
        known = sum(count for word, count in zip(words, letters, strict=True) if word in self._words)
        if not known or known < MIN_KNOWN_SHARE * sum(letters):
            return None

        weights = self._weigh(list(map(self._words.get, words))) | self._weigh(
            list(map(self._grams.get, grams))
        )
        rows = self._classifier.weights.take(list(weights), axis=0)
        scores = (np.dot(list(weights.values()), rows) + self._classifier.bias).tolist()
        top, guess = max(scores), 1 / len(scores)
        best, topic = 1 / sum([math.exp(score - top) for score in scores]), self._topics[scores.index(top)]
        return None if best < guess + MIN_CERTAINTY * (1 - guess) or topic == OTHER else topic

    def _weigh(self, columns: list[int | None]) -> dict[int, float]:
        if not columns:
            return {}
        counts = Counter(columns)
        weights = {
            column: (1 + math.log(count)) * self._idf[column]
            for column, count in counts.items()
            if column is not None
        }
        length = math.hypot(*weights.values())
        return {column: weight / length for column, weight in weights.items()}
