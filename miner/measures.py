"""Measures in phrases, such as `40 gal`, `1 1/2"` and `2x4`, each with one spelling of its unit."""

import numpy as np
import polars as pl

from miner.arrays import Bools, Ints, ints
from miner.languages.english.units import unit_name, units
from miner.languages.tables import word_table
from miner.phrase_words import PhraseWords

NO_MEASURE = -1
# Sizes such as 2x4 and all lengths are of one kind, so `2 ft 4 in` keeps its order.
_LENGTH = 0


def find_measures(words: PhraseWords) -> tuple[PhraseWords, Ints]:
    """The words with their units respelt, and for each word its kind of measure, or `NO_MEASURE`."""
    words = words.take(~words.among(["-", "."]))
    number = words.matching(r"^[-.]?[0-9]")
    unit = _is_unit(words, number)
    times = words.among(["x", "by"]) & words.previous(number | unit) & words.following(number)

    # A unit's name, and `x` for `by`, come from a second copy of the vocabulary.
    names = unit_name(words.vocabulary).fill_null("x")
    size = len(words.vocabulary)
    respelt = PhraseWords(
        pl.concat([words.vocabulary, names]), words.word + (unit | times) * size, words.phrase
    )

    kinds = {name: kind for kind, name in enumerate(units("other"), start=_LENGTH + 1)}
    kind_by_word = ints(names.replace_strict(kinds, default=_LENGTH, return_dtype=pl.Int64))
    kind = np.where(unit | times, kind_by_word[words.word], NO_MEASURE)
    amount = number & words.following(unit | times)
    kind = np.where(amount, np.roll(kind, -1), kind)
    kind[number & ~amount & words.previous(times)] = _LENGTH
    fraction = words.matching(r"^[0-9]+/") & (kind != NO_MEASURE)
    kind = np.where(number & words.following(fraction), np.roll(kind, -1), kind)

    needed = ~_repeated_units(respelt, unit, times)
    return respelt.take(needed), kind[needed]


def _is_unit(words: PhraseWords, number: Bools) -> Bools:
    spelt_as_unit: Bools = unit_name(words.vocabulary).is_not_null().to_numpy()[words.word]
    powers = [spelling for name, others in units("power_of_length").items() for spelling in [name, *others]]
    power = words.among(powers) & words.previous(number)
    unit = spelt_as_unit & words.previous(number | power)

    after_year = words.previous(words.matching(r"^(?:19|20)[0-9]{2}$"))
    objects = words.among(word_table("english", "variants", "grammar")["after_preposition"])
    objects &= ~words.following(unit | words.matching(r"^[0-9]+/"))
    preposition = words.among(["in"]) & (after_year | words.following(objects))

    quote = words.among(['"', "'"])
    closes_quotation: Bools = quote & (words.count_so_far(quote & ~unit) % 2 == 1)
    return unit & ~preposition & ~closes_quotation


def _repeated_units(words: PhraseWords, unit: Bools, times: Bools) -> Bools:
    """The first `in` of `24 in x 36 in`, which says no more than `24 x 36 in`."""
    candidates = np.flatnonzero(unit & words.following(times & words.following(words.following(unit))))
    spelling = words.vocabulary.gather
    repeated = np.zeros_like(unit)
    repeated[candidates] = (
        spelling(words.word[candidates]) == spelling(words.word[candidates + 3])
    ).to_numpy()
    return repeated
