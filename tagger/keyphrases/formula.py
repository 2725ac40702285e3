"""The log-odds of a keyphrase as a weighted sum of signals.

The weights are round numbers chosen by reading results, not fitted. docs/keyphrases.md says on what.
"""

import numpy as np

from miner.arrays import Floats
from tagger.keyphrases.signals import Signals
from tagger.keyphrases.vocabulary import Language

# About one candidate in twenty is a keyphrase, and this makes the scores average that.
BIAS = -4.0

_IN_ANY_LANGUAGE = {
    # The document stresses it.
    "count": 1.0,
    "long_text": -0.7,
    "in_heading": 1.0,
    "position": -0.2,
    "positionrank": 0.5,
    # It is a unit, not a fragment of a longer phrase.
    "whole": 1.0,
    "open_left": -0.5,
    "open_right": -0.5,
    "absorbed": -1.0,
    "other_words": -0.3,
    "loose_words": -1.7,
    # It says something particular.
    "mean_idf": 0.2,
    "numbers": -1.0,
    "general_words": -1.0,
    "general_end": -1.0,
    "one_character": -3.0,
    # Other documents use it as a term too.
    "stressed_elsewhere": 0.5,
    "established": 0.3,
}
WEIGHTS = {
    Language.ENGLISH: _IN_ANY_LANGUAGE | {"one_word": -1.5, "established": 0.6},
    # Chinese strings verbs and nouns together, so a whole run is less often one term.
    Language.CHINESE: _IN_ANY_LANGUAGE
    | {"whole": 0.7, "count": 1.3, "in_heading": 1.3, "names": 0.5, "verbs": -0.3}
    | {"two_characters": -0.5, "excess_characters": -0.5},
    # Japanese marks its terms by katakana and brackets, and is slower to come to its subject.
    Language.JAPANESE: _IN_ANY_LANGUAGE
    | {"in_heading": 0.5, "position": -0.1, "two_characters": -1.0, "katakana": 0.5, "bracketed": 1.0},
}


def log_odds(signals: Signals, language: Language) -> Floats:
    total = np.full(len(signals["count"]), BIAS, dtype=np.float32)
    for name, weight in WEIGHTS[language].items():
        total += weight * signals[name]
    return total
