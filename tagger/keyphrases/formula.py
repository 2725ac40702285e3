"""The log-odds of a keyphrase as a weighted sum of signals. These weights are chosen, not fitted."""

import numpy as np

from miner.arrays import Floats
from tagger.keyphrases.signals import Signals
from tagger.keyphrases.vocabulary import Language

_COMMON = {
    "count": 1.0,
    "whole": 1.0,
    "open_left": -0.5,
    "open_right": -0.5,
    "absorbed": -1.0,
    "in_heading": 1.0,
    "position": -0.2,
    "mean_idf": 0.2,
    "other_words": -2.0,
    "numbers": -1.0,
    "general_words": -1.0,
    "general_end": -1.0,
    "one_character": -3.0,
    "stressed_elsewhere": 0.5,
    "established": 0.3,
    "positionrank": 0.5,
}
WEIGHTS = {
    Language.ENGLISH: _COMMON | {"one_word": -1.5},
    Language.CHINESE: _COMMON | {"excess_characters": -0.5, "two_characters": -0.5},
    Language.JAPANESE: _COMMON | {"two_characters": -0.5},
}
BIAS = -4.0


def log_odds(signals: Signals, language: Language) -> Floats:
    total = np.full(len(signals["count"]), BIAS, dtype=np.float32)
    for name, weight in WEIGHTS[language].items():
        total += weight * signals[name]
    return total
