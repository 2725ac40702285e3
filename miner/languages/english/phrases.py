"""The roles of English words in noun phrases."""

from functools import cache

import numpy as np
import polars as pl

from miner.languages import english
from miner.languages.roles import Role, Roles, among, look_up, role_table

# For words that the lexicon lacks. The first that matches counts.
_BY_ENDING = {
    Role.ADVERB: r"...ly$",
    Role.GERUND: r"...ing$",
    Role.PARTICIPLE: r"...ed$",
    Role.ADJECTIVE: r"...(?:al|ic|ive|ous|ble|less|ar|wise)$",
    Role.PLURAL: r"..[^sui]s$",
}


@cache
def _tags() -> dict[str, str]:
    """The tag of each word in lower case. Kept, since `english.tag` indexes the lexicon anew on each call."""
    lower = pl.col("word").str.to_lowercase()
    # A word's own lower-case entry comes last, and so wins over a name.
    known = english.lexicon().sort(pl.col("word") == lower, "word").select(lower, "tag")
    return dict(zip(known["word"].to_list(), known["tag"].to_list(), strict=True))


def roles(words: pl.Series) -> pl.Series:
    """The usual role of each lower-case word."""
    word = pl.col("word")
    by_ending = [pl.when(word.str.contains(ending)).then(int(role)) for role, ending in _BY_ENDING.items()]
    tags = pl.Series(list(map(_tags().get, words.to_list())), dtype=pl.String)
    tagged = pl.DataFrame({"word": words, "tag": tags})
    return tagged.select(
        pl.coalesce(
            look_up(word, role_table("english", "words")),
            pl.when(word.str.contains(r"'(?:t|re|ve|ll|d|m)$")).then(int(Role.BEFORE_VERB)),
            look_up(pl.col("tag"), role_table("english", "tags")),
            *by_ending,
            int(Role.NOUN),
        )
    ).to_series()


def in_context(usual: Roles) -> Roles:
    """The roles in running text, where `the search` is a noun and `we search` a verb."""
    before, after = np.roll(usual, 1), np.roll(usual, -1)
    modified = among(before, Role.DETERMINER, Role.ADJECTIVE, Role.OF, Role.PREPOSITION)
    has_object = after == Role.DETERMINER
    actual = usual.copy()
    actual[(usual == Role.VERB) & (modified | (after == Role.OF)) & ~has_object] = Role.NOUN
    could_be_verb = among(usual, Role.NOUN, Role.PLURAL, Role.ADJECTIVE)
    actual[could_be_verb & (before == Role.BEFORE_VERB) & has_object] = Role.VERB
    actual[among(usual, Role.GERUND, Role.PARTICIPLE) & has_object] = Role.VERB
    has_subject = among(before, Role.NOUN, Role.PLURAL, Role.NAME, Role.BEFORE_VERB)
    actual[(usual == Role.PARTICIPLE) & has_subject] = Role.VERB
    return actual
