"""Which fragments are words: weigh each, cut the corpus by those weights, and count how it was cut.

Counting after the cut is what tells a word from a piece of one, or from two that often meet.
The weights were set on Chinese news cut by a dictionary.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from discovery.words.fragments import Fragments
from discovery.words.lattice import IMPOSSIBLE, Lattice
from discovery.words.lexicon import Lexicon
from discovery.words.symbols import Symbols
from miner.arrays import Floats

LONGEST = 6
# Below this, the entropy beside a fragment says little.
MIN_COUNT = 5

# A fragment's evidence: how much the entropy jumps at its edges, how firmly it holds together, and how
# freely it combines. Past their caps the last two only favour rare and common fragments.
AUTONOMY_WEIGHT = 0.1
INFORMATION_WEIGHT, INFORMATION_CAP = 0.25, 3.0
ENTROPY_WEIGHT, ENTROPY_CAP = 0.2, 2.0
# By length. Most words have two characters, and most longer fragments are phrases.
LENGTH_BONUS = np.array([0, -0.4, 0, -1.5, -2.25, -3.5, -4.5])
# The second cut also favours what the first one used more often than a middling word.
FREQUENCY_WEIGHT, MIDDLING_FREQUENCY = 0.3, 1 / 300

# In the ranking, uses count in full up to here, and then by a small power.
ENOUGH_USES, USES_POWER = 8, 0.15
SHARE_POWER = 0.7
EVIDENCE_WEIGHT = 0.15
# A fragment that is cut out less often is no word at all.
MIN_SHARE = 0.05
MIN_USES = 1.0


@dataclass(frozen=True)
class FoundWords:
    words: pl.DataFrame
    """Each `word` of two or more symbols, best first, with its `score`, the `count` of its occurrences,
    the `share` of them in which it is a word, `left_entropy`, `right_entropy` and `mutual_information`."""
    lexicon: Lexicon


def find_words(texts: pl.Series, min_count: int = MIN_COUNT) -> FoundWords:
    symbols = Symbols.of(texts)
    fragments = Fragments.of(symbols.numbers, LONGEST)
    evidence = _evidence(fragments)
    uses = _expected_uses(fragments, Lattice.of(*symbols.runs()), evidence)

    share = np.minimum(uses / fragments.count, 1)
    score = np.minimum(uses, ENOUGH_USES) * uses**USES_POWER * share**SHARE_POWER
    table = pl.DataFrame(
        {
            "score": score * np.exp(EVIDENCE_WEIGHT * evidence),
            "count": fragments.count,
            "share": share,
            "left_entropy": fragments.left_entropy,
            "right_entropy": fragments.right_entropy,
            "mutual_information": fragments.mutual_information,
        }
    )
    is_word = (fragments.length > 1) & (fragments.count >= min_count) & (share >= MIN_SHARE)
    kept = np.flatnonzero((is_word & (uses >= MIN_USES)) | (fragments.length == 1))
    spelt = symbols.spell(fragments.start[kept], fragments.length[kept]).alias("word")
    words = table[kept].select(spelt, pl.all()).filter(is_word[kept])
    words = words.with_columns(pl.col(pl.Float32, pl.Float64).cast(pl.Float64).round(3))
    return FoundWords(words.sort("score", "word", descending=[True, False]), Lexicon(spelt, uses[kept]))


def _evidence(fragments: Fragments) -> Floats:
    left, right, length = fragments.left_entropy, fragments.right_entropy, fragments.length
    jump = left - left[fragments.suffix] + right - right[fragments.prefix]
    usual_jump = np.bincount(length, jump) / np.bincount(length)
    return np.asarray(
        AUTONOMY_WEIGHT * (jump - usual_jump[length])
        + INFORMATION_WEIGHT * np.minimum(fragments.mutual_information, INFORMATION_CAP)
        + ENTROPY_WEIGHT * np.minimum(np.minimum(left, right), ENTROPY_CAP) * (length > 1)
    )


def _expected_uses(fragments: Fragments, lattice: Lattice, evidence: Floats) -> Floats:
    """How often each fragment is a word, averaged over all ways to cut the corpus."""
    at = fragments.at.take(lattice.places, axis=1)
    is_repeated = at > 0
    repeated = at[is_repeated]

    def cut_by(weights: Floats) -> Floats:
        scores = np.append(IMPOSSIBLE, weights[1:]).astype(np.float32)[at]
        scores[0, ~is_repeated[0]] = 0
        return np.bincount(repeated, lattice.probabilities(scores)[is_repeated], len(weights)).astype(
            np.float32
        )

    weights = evidence * fragments.length + LENGTH_BONUS[fragments.length]
    uses = cut_by(weights)
    frequency = (uses + 0.5) / (uses.sum() + 1)
    return cut_by(weights + FREQUENCY_WEIGHT * np.log(frequency / MIDDLING_FREQUENCY))
