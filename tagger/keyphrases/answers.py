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
from tagger.keyphrases.vocabulary import Language

# How far each weight is expected to move the log-odds, as variances. A few answers must not undo a
# good default, so they are small but for the phrase that was asked about.
BIAS_VARIANCE = 1.0
SIGNAL_VARIANCE = 0.02
CUE_VARIANCE = 0.2
PHRASE_VARIANCE = 3.0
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
    return (1 + np.tanh(log_odds / 2)) / 2


@dataclass(frozen=True)
class Adjustment:
    bias: float
    weights: dict[str, float]
    limits: dict[str, tuple[float, float]]
    """The answers say nothing of signals beyond their own."""
    cues: dict[str, Tally]

    def log_odds(self, features: Features) -> Floats:
        total = np.full(len(features), self.bias, dtype=np.float32)
        for name, weight in self.weights.items():
            total += weight * features.signals[name].clip(*self.limits[name])
        for name, tally in self.cues.items():
            total += tally[features.cues[name]]
        return total


def fit_adjustment(features: Features, before: Floats, verdicts: Bools) -> Adjustment:
    """The likeliest change to the log-odds `before`. Solved with one unknown for each answer."""
    names = list(features.signals)
    signals = as_matrix(features.signals, names).T.astype(np.float64)
    mean, spread = signals.mean(axis=0), signals.std(axis=0).clip(min=MIN_SPREAD)
    scaled = (signals - mean) / spread
    variances = dict.fromkeys(features.cues, CUE_VARIANCE) | {"phrase": PHRASE_VARIANCE}
    covariance = BIAS_VARIANCE + SIGNAL_VARIANCE * scaled @ scaled.T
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

    weights = SIGNAL_VARIANCE * (pull @ scaled) / spread
    limits = zip(signals.min(axis=0).tolist(), signals.max(axis=0).tolist(), strict=True)
    return Adjustment(
        bias=float(BIAS_VARIANCE * pull.sum() - weights @ mean),
        weights=dict(zip(names, weights.tolist(), strict=True)),
        limits=dict(zip(names, limits, strict=True)),
        cues={name: Tally.of(keys, variances[name] * pull) for name, keys in features.cues.items()},
    )
