"""One order for the words of a phrase, wherever their order does not change its meaning."""

from functools import cache

import numpy as np
import polars as pl

from miner.arrays import Ints, ints
from miner.languages.tables import word_table
from miner.measures import NO_MEASURE
from miner.phrase_words import PhraseWords

# Where a modifier may stand and still be moved. These are sections of each language's `variants.toml`.
_PLACES = [
    ("english", "opening"),
    ("english", "opening_or_closing"),
    ("english", "before_head"),
    ("english", "anywhere"),
    ("chinese", "opening"),
]
# Ranks order a phrase: measures by their kind, modifiers by their table, then all words that stay put.
_FIRST_MODIFIER_RANK = 100
_STAYS = 1000
# In a phrase of two words the last is the head, even if it is a colour: `egg white`.
_MIN_WORDS_BEFORE_CLOSING = 2


def standard_order(words: PhraseWords, measures: Ints) -> Ints:
    """The positions of the words in standard order. `robes for kids` loses its `for`."""
    table = _modifiers()
    grammar = word_table("english", "variants", "grammar")
    ranks = words.vocabulary.replace_strict(table["word"], table["rank"], default=_STAYS)
    measure = measures != NO_MEASURE
    rank = np.where(measure, measures, ints(ranks)[words.word])

    link = words.among(grammar["links"])
    free = words.count_so_far(link) == 0
    fixed = free & (rank == _STAYS)
    fixed_so_far, fixed_in_phrase = words.count_so_far(fixed), words.count_in_phrase(fixed)
    head = free & ~words.following(free)

    opening = fixed_so_far == 0
    closing = words.last & (words.count_so_far(free) > _MIN_WORDS_BEFORE_CLOSING)
    moves = (
        (opening & ~head)
        | (words.among(_listed("place", "opening_or_closing")) & closing & ~opening)
        | (words.among(_listed("place", "before_head")) & ~head)
        | (words.among(_listed("place", "anywhere")) & (fixed_in_phrase > 0))
        | measure
    ) & free

    purpose = words.among(_listed("kind", *grammar["purposes"])) & words.last
    needless_for = words.among(["for"]) & words.previous(free) & words.following(purpose)
    moves |= words.previous(needless_for)

    order = np.argsort(words.phrase * (_STAYS + 1) + np.where(moves, rank, _STAYS), kind="stable")
    return order[~needless_for[order]]


def _listed(column: str, *values: str) -> list[str]:
    return _modifiers().filter(pl.col(column).is_in(values))["word"].to_list()


@cache
def _modifiers() -> pl.DataFrame:
    """Each modifier `word` with its `kind`, the `place` from which it may move, and its `rank`."""
    kinds = [
        (kind, place, listed)
        for language, place in _PLACES
        for kind, listed in word_table(language, "variants", place).items()
    ]
    table = pl.DataFrame(kinds, schema=["kind", "place", "word"], orient="row")
    return table.with_row_index("rank", offset=_FIRST_MODIFIER_RANK).explode("word")
