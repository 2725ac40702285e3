"""What a user's yes-or-no answers add to a score: a logistic regression that starts from that score."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from miner.arrays import Bools, Floats
from tagger.keyphrases.features import Features, as_matrix
from tagger.keyphrases.filter import MIN_SPREAD
from tagger.keyphrases.keys import Tally
from tagger.keyphrases.records import Document
from tagger.keyphrases.signals import Signals
from tagger.keyphrases.vocabulary import Language

# How far each weight is expected to move the log-odds, as variances. A few answers must not undo a
# good default, so they are small but for the phrase that was asked about.
BIAS_VARIANCE = 1.0
SIGNAL_VARIANCE = 0.02
CUE_VARIANCE = 0.05
PHRASE_VARIANCE = 3.0
# The ranker adds two signals: its log-odds so far, and how much of that is due to filters.
OPINION_VARIANCES = {"log_odds": 0.3, "from_filters": 0.9}
# However contrary the answers, this much of the log-odds so far stays.
LEAST_TRUST = 0.3
NEWTON_STEPS = 30
# A step that moves log-odds by more than this may overshoot.
LONGEST_STEP = 2.0


@dataclass(frozen=True)
class Question:
    """Whether a phrase is a keyphrase of a document. Holds all that is needed to learn from the answer."""

    phrase: str
    document: int
    """The document's `fingerprint`."""
    language: Language
    signals: dict[str, float]
    cues: dict[str, int]

    @classmethod
    def about(
        cls, features: Features, row: int, phrase: str, document: Document, language: Language
    ) -> "Question":
        signals = {name: float(values[row]) for name, values in features.signals.items()}
        cues = {name: int(keys[row]) for name, keys in features.cues.items()}
        return cls(phrase, fingerprint(document), language, signals, cues)


@dataclass(frozen=True)
class Answer:
    question: Question
    is_keyphrase: bool


def fingerprint(document: Document) -> int:
    digest = hashlib.blake2b("\n".join(document).encode(), digest_size=7)
    return int.from_bytes(digest.digest())


def features_of(questions: Sequence[Question]) -> Features:
    first = questions[0]
    return Features(
        {name: np.array([each.signals[name] for each in questions], np.float32) for name in first.signals},
        {name: np.array([each.cues[name] for each in questions], np.uint64) for name in first.cues},
    )


def probability(log_odds: Floats) -> Floats:
    chance: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return chance


@dataclass(frozen=True)
class Adjustment:
    bias: float
    weights: dict[str, float]
    cues: dict[str, Tally]

    def log_odds(self, features: Features) -> Floats:
        total = np.full(len(features), self.bias, dtype=np.float32)
        for name, weight in self.weights.items():
            total += weight * features.signals[name]
        for name, tally in self.cues.items():
            total += tally[features.cues[name]]
        return total


def prior_scales(signals: Signals) -> Floats:
    """For each signal, the expected size of its weight."""
    return np.array(
        [
            OPINION_VARIANCES.get(name, SIGNAL_VARIANCE / max(values.var(), MIN_SPREAD**2)) ** 0.5
            for name, values in signals.items()
        ]
    )


def fit_adjustment(features: Features, verdicts: Bools) -> Adjustment:
    """The likeliest change to the signal `log_odds`. Solved with one unknown for each answer."""
    names, before = list(features.signals), features.signals["log_odds"]
    signals = as_matrix(features.signals, names).T.astype(np.float64)
    mean, scales = signals.mean(axis=0), prior_scales(features.signals)
    scaled = (signals - mean) * scales
    variances = dict.fromkeys(features.cues, CUE_VARIANCE) | {"phrase": PHRASE_VARIANCE}
    covariance = BIAS_VARIANCE + scaled @ scaled.T
    for name, keys in features.cues.items():
        covariance += variances[name] * (keys[:, None] == keys)

    pull = np.zeros(len(verdicts))
    for _ in range(NEWTON_STEPS):
        chance = probability(before + covariance @ pull)
        curvature = np.eye(len(pull)) + (chance * (1 - chance))[:, None] * covariance
        step = np.linalg.solve(curvature, verdicts - chance - pull)
        moved = np.abs(covariance @ step).max()
        pull += step / max(1, moved / LONGEST_STEP)
        if np.isclose(moved, 0, atol=1e-4):
            break

    weights = pull @ scaled * scales
    trust = names.index("log_odds")
    weights[trust] = max(weights[trust], LEAST_TRUST - 1)
    return Adjustment(
        bias=float(BIAS_VARIANCE * pull.sum() - weights @ mean),
        weights=dict(zip(names, weights.tolist(), strict=True)),
        cues={name: Tally.of(keys, variances[name] * pull) for name, keys in features.cues.items()},
    )
