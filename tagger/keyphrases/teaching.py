"""Active learning: asks about the phrases that the ranker is least sure of, and learns from each answer."""

from dataclasses import dataclass, replace

import numpy as np

from miner.arrays import Floats, Ints
from tagger.keyphrases.answers import Answer, Question, fingerprint, probability
from tagger.keyphrases.batches import Batch, Corpus
from tagger.keyphrases.features import Features
from tagger.keyphrases.keys import NO_KEYS
from tagger.keyphrases.ranker import Ranker
from tagger.keyphrases.records import Keyphrase
from tagger.keyphrases.selection import best, describe
from tagger.keyphrases.vocabulary import Language

# A phrase further down its document's list is plainly no keyphrase.
PHRASES_PER_DOCUMENT = 20
# With no more phrases than this to choose from, the next question comes at once.
MAX_POOL = 30_000


@dataclass(frozen=True)
class Prompt:
    question: Question
    place: int
    """Where its document stands among the documents."""
    mention: Keyphrase


@dataclass
class _Pool:
    """Phrases of one batch that may be asked about."""

    language: Language
    features: Features
    before_answers: Floats
    places: Ints
    mentions: list[Keyphrase]


class Lesson:
    def __init__(self, corpus: Corpus, ranker: Ranker) -> None:
        self.ranker = ranker
        self._documents = corpus.documents
        self._asked = {answer.question.cues["phrase"] for answer in ranker.answers}
        self._pools = [self._pool(batch) for batch in corpus.batches(NO_KEYS, together=True)]

    def _pool(self, batch: Batch) -> _Pool:
        candidates, language = batch.candidates, batch.candidates.words.language
        features = Features.of(candidates, batch.counts)
        odds = self.ranker.before_answers(features, language)
        chances = probability(odds)
        rows = best(candidates.document, chances, PHRASES_PER_DOCUMENT)
        rows = rows[: 1 + MAX_POOL * len(batch.places) // len(self._documents) + PHRASES_PER_DOCUMENT]
        places = batch.places[candidates.document[rows]]
        return _Pool(language, features[rows], odds[rows], places, describe(candidates, rows, chances))

    def next_prompt(self) -> Prompt | None:
        """The phrase whose chance is nearest one half. None is asked twice, even in another document."""
        asked = np.array(list(self._asked), dtype=np.uint64)
        choices = []
        for pool in self._pools:
            odds = pool.before_answers + self.ranker.from_answers(pool.features, pool.language)
            if len(rows := np.flatnonzero(~np.isin(pool.features.cues["phrase"], asked))):
                row = int(rows[np.abs(odds[rows]).argmin()])
                choices.append((abs(odds[row]), pool, row))
        if not choices:
            return None
        _, pool, row = min(choices, key=lambda choice: choice[0])
        self._asked.add(int(pool.features.cues["phrase"][row]))
        place, mention = int(pool.places[row]), pool.mentions[row]
        document = fingerprint(self._documents[place])
        return Prompt(
            question_about(pool.features, row, mention.phrase, document, pool.language), place, mention
        )

    def learn(self, answer: Answer) -> None:
        self.ranker = replace(self.ranker, answers=[*self.ranker.answers, answer])


def question_about(features: Features, row: int, phrase: str, document: int, language: Language) -> Question:
    signals = {name: float(values[row]) for name, values in features.signals.items()}
    return Question(
        phrase, document, language, signals, {name: int(keys[row]) for name, keys in features.cues.items()}
    )
