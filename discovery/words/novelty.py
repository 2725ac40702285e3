"""Which found words are news to the segmenter, and which of those are safe to force on it."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from discovery.content_words import are_content_words
from miner.arrays import Bools, bounds_of
from miner.languages import chinese
from miner.tokens import tokenize

# A dictionary word is kept whole wherever its characters meet, so it must nearly always be a word there,
MIN_SHARE = 0.7
# its parts must seldom meet by chance,
MIN_MUTUAL_INFORMATION = 5.0
# and it must not be a piece of something longer, which always has the same neighbour.
MIN_ENTROPY = 1.0


def unknown_to_segmenter(words: pl.Series, dictionary: Sequence[str]) -> Bools:
    """In neither the segmenter's own dictionary nor the user's."""
    simplified = chinese.simplify(words)
    listed = chinese.simplify(pl.Series(dictionary, dtype=pl.String))
    return ~(chinese.in_dictionary(simplified) | simplified.is_in(listed.implode())).to_numpy()


def fit_for_dictionary(found: pl.DataFrame) -> Bools:
    """Which rows of `FoundWords.words` are firm names or terms, with no function word at either end."""
    is_firm = found.select(
        (pl.col("share") >= MIN_SHARE)
        & (pl.col("mutual_information") >= MIN_MUTUAL_INFORMATION)
        & (pl.min_horizontal("left_entropy", "right_entropy") >= MIN_ENTROPY)
    ).to_series()
    fit = np.array(is_firm)
    if fit.any():
        parts = tokenize(found["word"].filter(is_firm))
        is_content, bounds = are_content_words(parts.vocabulary)[parts.word], bounds_of(parts.lengths)
        fit[fit] = is_content[bounds[:-1]] & is_content[bounds[1:] - 1]
    return fit
