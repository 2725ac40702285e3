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
    """The tag of each word in lower case."""
    known = english.lower_case_lexicon()
    tags = dict(zip(known["word"].to_list(), known["tag"].to_list(), strict=True))
    # The lexicon has one tag a word, but `pump` must also be a noun if `pumps` is one, and the reverse.
    for word in [word for word, tag in tags.items() if tag in ("VB", "VBP", "VBZ")]:
        if {tags.get(word + "s"), tags.get(word + "es"), tags.get(word.removesuffix("s"))} & {"NN", "NNS"}:
            tags[word] += "|NN"
    return tags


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
    after_noun = among(before, Role.NOUN, Role.PLURAL, Role.NAME)
    expects_verb = among(before, Role.BEFORE_VERB, Role.SUBJECT)
    has_object = after == Role.DETERMINER
    goes_on = among(after, Role.BEFORE_VERB, Role.SUBJECT, Role.ADVERB) | (after <= Role.NUMBER)
    # A verb agrees with its subject, which tells `heat pump systems` from `turbines pump water`.
    after_plural = among(before, Role.PLURAL, Role.VERB_OR_PLURAL)
    after_singular = after_noun & ~after_plural & (after != Role.VERB_OR_NOUN)

    actual = usual.copy()
    actual[(usual == Role.VERB) & (modified | (after == Role.OF)) & ~has_object] = Role.NOUN
    could_be_verb = among(usual, Role.NOUN, Role.PLURAL, Role.ADJECTIVE)
    actual[could_be_verb & ((before == Role.SUBJECT) | (expects_verb & has_object))] = Role.VERB
    for either, agrees in ((Role.VERB_OR_NOUN, after_plural), (Role.VERB_OR_PLURAL, after_singular)):
        actual[(usual == either) & (expects_verb | has_object | (agrees & goes_on))] = Role.VERB
    actual[(usual == Role.GERUND) & has_object] = Role.VERB
    actual[(usual == Role.PARTICIPLE) & (has_object | after_noun | expects_verb)] = Role.VERB
    return actual
