"""Active learning: asks about the phrases that the ranker is least sure of, and learns from each answer."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from miner.arrays import Floats, Ints
from tagger.keyphrases.answers import BIAS_VARIANCE, Answer, Question, prior_scales, probability
from tagger.keyphrases.batches import Batch, Corpus
from tagger.keyphrases.features import Features, as_matrix
from tagger.keyphrases.keys import NO_KEYS
from tagger.keyphrases.ranker import Ranker
from tagger.keyphrases.records import Keyphrase
from tagger.keyphrases.selection import best, describe
from tagger.keyphrases.signals import Signals

# A phrase further down its document's list is plainly no keyphrase.
PHRASES_PER_DOCUMENT = 20
# With no more phrases than this to choose from, the next question comes at once.
MAX_POOL = 30_000
# Doubt is about making the list, which this share of those phrases do. Were it about a chance of one half,
# a run of noes would lower every chance, and only the very top would ever be asked about.
LISTED_SHARE = 0.25
# What one answer tells: p * (1 - p), for a chance near one half.
ANSWER_INFORMATION = 0.22


@dataclass(frozen=True)
class Prompt:
    question: Question
    place: int
    """Where its document stands among the documents."""
    mention: Keyphrase


class Doubt:
    """How uncertain the log-odds of each phrase are, given what the answers so far have shown."""

    def __init__(self, signals: Signals) -> None:
        self._names = list(signals)
        values = as_matrix(signals, self._names).T
        self._mean, self._scales = values.mean(axis=0), prior_scales(signals)
        self._inputs = self._scaled(values)
        self._covariance = np.eye(self._inputs.shape[1])
        self.variances = np.square(self._inputs).sum(axis=1)

    def _scaled(self, values: Floats) -> Floats:
        bias = np.full(len(values), BIAS_VARIANCE**0.5)
        return np.column_stack(((values - self._mean) * self._scales, bias))

    def settle(self, signals: dict[str, float]) -> None:
        """Count in an answer about a phrase with these signals, by a rank-one update."""
        answered = self._scaled(np.array([[signals[name] for name in self._names]]))[0]
        shift = self._covariance @ answered
        gain = 1 / (1 / ANSWER_INFORMATION + answered @ shift)
        self._covariance -= gain * np.outer(shift, shift)
        self.variances -= gain * np.square(self._inputs @ shift)


@dataclass
class _Pool:
    """The phrases in one language that may be asked about."""

    judged: Features
    places: Ints
    mentions: list[Keyphrase]
    doubt: Doubt


class Lesson:
    def __init__(self, corpus: Corpus, ranker: Ranker) -> None:
        self.ranker = ranker
        self._documents = corpus.documents
        self._asked = [answer.question.cues["phrase"] for answer in ranker.answers]
        by_language = groupby(corpus.batches(NO_KEYS, together=True), lambda batch: batch.language)
        pools = {language: self._pool(batches) for language, batches in by_language}
        self._pools = {language: pool for language, pool in pools.items() if pool}
        for answer in ranker.answers:
            self._settle(answer.question)

    def _pool(self, batches: Iterable[Batch]) -> _Pool | None:
        parts, places, mentions = [], [], []
        for batch in batches:
            candidates = batch.candidates
            judged = self.ranker.before_answers(Features.of(candidates, batch.counts), batch.language)
            chances = probability(judged.signals["log_odds"])
            rows = best(candidates.document, chances, PHRASES_PER_DOCUMENT)
            rows = rows[: PHRASES_PER_DOCUMENT + MAX_POOL * len(batch.places) // len(self._documents)]
            parts.append(judged[rows])
            places.append(batch.places[candidates.document[rows]])
            mentions += describe(candidates, rows, chances)
        judged = Features.join(parts)
        return _Pool(judged, np.concatenate(places), mentions, Doubt(judged.signals)) if mentions else None

    def next_prompt(self) -> Prompt | None:
        """The phrase whose chance is most in doubt. None is asked twice, even in another document."""
        asked = np.array(self._asked, dtype=np.uint64)
        choices = []
        for language, pool in self._pools.items():
            log_odds = self.ranker.after_answers(pool.judged, language)
            chance = probability(log_odds - np.quantile(log_odds, 1 - LISTED_SHARE))
            doubt = chance * (1 - chance) * pool.doubt.variances
            if len(rows := np.flatnonzero(~np.isin(pool.judged.cues["phrase"], asked))):
                row = int(rows[doubt[rows].argmax()])
                choices.append((doubt[row], language, row))
        if not choices:
            return None
        _, language, row = max(choices)
        pool = self._pools[language]
        place, mention = int(pool.places[row]), pool.mentions[row]
        question = Question.about(pool.judged, row, mention.phrase, self._documents[place], language)
        self._asked.append(question.cues["phrase"])
        return Prompt(question, place, mention)

    def learn(self, answer: Answer) -> None:
        self.ranker = replace(self.ranker, answers=[*self.ranker.answers, answer])
        self._settle(answer.question)

    def _settle(self, question: Question) -> None:
        if pool := self._pools.get(question.language):
            pool.doubt.settle(question.signals)
