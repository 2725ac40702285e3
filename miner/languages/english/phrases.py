"""The roles of English words in noun phrases."""

import numpy as np
import polars as pl

from miner.languages import english
from miner.languages.roles import Role, Roles, among, look_up

_BY_WORD = {
    Role.OF: "of",
    Role.AND: "and or",
    Role.DETERMINER: """such other many several some various certain same own more most much few fewer less
        least one two three four five six seven eight nine ten former latter whose""",
    Role.BEFORE_VERB: "to we they i you he she it which who that not cannot do does did",
    Role.PREPOSITION: "using including according due regarding concerning versus vs following",
    Role.FUNCTION: """am is are was were be been being has have had having etc et al ie eg also however thus
        able something anything nothing everything someone anyone everyone others ones mr mrs ms
        said says say""",
    Role.ADJECTIVE: "non multi semi anti pre sub inter intra pseudo quasi",
}
_BY_TAG = {
    Role.NOUN: "NN FW SYM LS",
    Role.PLURAL: "NNS",
    Role.NAME: "NNP NNPS",
    Role.GERUND: "VBG",
    Role.ADJECTIVE: "JJ JJR JJS",
    Role.PARTICIPLE: "VBN VBD",
    Role.NUMBER: "CD",
    Role.VERB: "VB VBP VBZ",
    Role.ADVERB: "RB RBR RBS",
    Role.PREPOSITION: "IN RP",
    Role.DETERMINER: "DT PRP$ PDT",
    Role.BEFORE_VERB: "MD",
    Role.FUNCTION: "CC PRP WP WP$ WDT WRB EX UH POS",
}
# For words that the lexicon lacks. The first that matches counts.
_BY_ENDING = {
    Role.ADVERB: r"...ly$",
    Role.GERUND: r"...ing$",
    Role.PARTICIPLE: r"...ed$",
    Role.ADJECTIVE: r"...(?:al|ic|ive|ous|ble|less|ar|wise)$",
    Role.PLURAL: r"..[^sui]s$",
}

# Nouns and adjectives that any text may use, whatever it is about.
GENERAL_WORDS = """paper article study work author approach result experiment example case way number
    problem method technique new novel recent previous present important different good large small
    thing time year day week month people part kind type lot use fact term order"""


def roles(words: pl.Series) -> pl.Series:
    """The usual role of each lower-case word."""
    word = pl.col("word")
    by_ending = [pl.when(word.str.contains(ending)).then(int(role)) for role, ending in _BY_ENDING.items()]
    tagged = pl.DataFrame({"word": words, "tag": english.tag(words)})
    return tagged.select(
        pl.coalesce(
            look_up(word, _BY_WORD),
            pl.when(word.str.contains(r"'(?:t|re|ve|ll|d|m)$")).then(int(Role.BEFORE_VERB)),
            look_up(pl.col("tag"), _BY_TAG),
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
    return actual
