"""The default method: the formula, then the shipped filter, the user's filter and the user's answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files

import numpy as np

from miner.arrays import Bools, Floats
from tagger.keyphrases import formula
from tagger.keyphrases.answers import Adjustment, Answer, features_of, fingerprint, fit_adjustment
from tagger.keyphrases.candidates import Candidates
from tagger.keyphrases.features import Features
from tagger.keyphrases.filter import Filter
from tagger.keyphrases.keys import in_document
from tagger.keyphrases.vocabulary import Language

# Fitted on the training part of Inspec (Hulth 2003). `benchmarks/keyphrases.py SHARED rebuild` writes it.
SHIPPED_FILTER = files("tagger.keyphrases") / "english.npz"
# Inspec's indexers like long phrases, and authors short ones. With more say, it suits only the first.
SHIPPED_SHARE = 0.3
# A user's filter has half the say once it has seen this many gold phrases.
GOLD_FOR_HALF_SHARE = 300


@cache
def shipped_filter() -> Filter:
    return Filter.from_bytes(SHIPPED_FILTER.read_bytes())


@dataclass(frozen=True)
class Ranker:
    filters: Mapping[Language, Filter] = field(default_factory=dict)
    answers: Sequence[Answer] = ()

    def log_odds(self, features: Features, language: Language) -> Floats:
        return self.after_answers(self.before_answers(features, language), language)

    def before_answers(self, features: Features, language: Language) -> Features:
        """The features with two more signals: the `log_odds` so far, and the part that is `from_filters`."""
        odds = by_formula = formula.log_odds(features.signals, language)
        if language is Language.ENGLISH:
            odds = odds + SHIPPED_SHARE * (shipped_filter().log_odds(features) - odds)
        if own := self.filters.get(language):
            share = own.gold_phrases / (own.gold_phrases + GOLD_FOR_HALF_SHARE)
            odds = odds + share * (own.log_odds(features) - odds)
        return Features(
            features.signals | {"log_odds": odds, "from_filters": odds - by_formula}, features.cues
        )

    def after_answers(self, judged: Features, language: Language) -> Floats:
        adjustment = self._adjustments.get(language)
        return judged.signals["log_odds"] + (adjustment.log_odds(judged) if adjustment else 0)

    @cached_property
    def _adjustments(self) -> dict[Language, Adjustment]:
        adjustments = {}
        for language in Language:
            if answers := [answer for answer in self.answers if answer.question.language == language]:
                features = features_of([answer.question for answer in answers])
                verdicts = np.array([answer.is_keyphrase for answer in answers])
                adjustments[language] = fit_adjustment(self.before_answers(features, language), verdicts)
        return adjustments

    def answered(self, candidates: Candidates, verdict: bool) -> Bools:
        """The phrases for which the user gave this answer, about this very document."""
        questions = [answer.question for answer in self.answers if answer.is_keyphrase == verdict]
        if not questions:
            return np.zeros(len(candidates), dtype=np.bool_)
        keys = np.array([question.cues["phrase"] for question in questions], dtype=np.uint64)
        asked = in_document(keys, np.array([question.document for question in questions]))
        documents = np.array([fingerprint(document) for document in candidates.words.documents])
        return np.isin(in_document(candidates.key, documents[candidates.document]), asked)
