"""One key for all the ways of writing a concept.

A phrase is split into words, each word takes its standard spelling, the modifiers whose place does not
matter move to the front in a fixed order, and the result is written without spaces. A false join is worse
than a missed one, so only listed modifiers and measures move.
"""

from functools import cache

import numpy as np
import polars as pl

from miner.arrays import Ints, bounds_of, encode, ints, owners, ranges
from miner.languages.english.inflection import singular
from miner.languages.tables import word_table
from miner.measures import find_measures
from miner.phrase_words import PhraseWords
from miner.text import UNSPACED, fold, query_key
from miner.word_order import standard_order

_LETTER = rf"[\p{{L}}\p{{M}}--[{UNSPACED}]]"
_WORD = "|".join(
    [
        rf"[{UNSPACED}]+",
        rf"^\.{_LETTER}+",  # .net
        rf"{_LETTER}+(?:'{_LETTER}+)*",
        r"(?:^[-.])?[0-9]+(?:[.,/:][0-9]+)*",  # -20, .5, 3/4, 16:9
        r"''|\S",
    ]
)
_PUNCTUATION = r"""^(?:[\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}_.,:;!?/'"、。·]|'')$"""
_SYNONYMS = {"&": "and", "×": "x"}


def variant_key(phrases: pl.Series) -> pl.Series:
    """Equal for phrases that differ only in case, plural, spacing, unit spelling or free word order.

    The key of a phrase depends on nothing but that phrase and the shipped word tables.
    """
    phrases = phrases.cast(pl.String)
    words, measures = find_measures(_split(phrases.fill_null("")))
    spoken = ~words.matching(_PUNCTUATION)
    words, measures = words.take(spoken), measures[spoken]
    keys = _write(words.take(standard_order(words, measures)), len(phrases))

    wordless = keys.is_null().arg_true()
    as_typed = pl.select(query_key(pl.lit(phrases.gather(wordless)))).to_series()
    return keys.scatter(wordless, as_typed).alias(phrases.name)


def _split(phrases: pl.Series) -> PhraseWords:
    """The words of each phrase. Each distinct stretch between spaces is split once."""
    by_phrase = phrases.str.replace_all(rf"([{UNSPACED}])\s+", "$1").str.split(" ")
    chunk, chunks = encode(by_phrase.explode())
    by_chunk = chunks.to_frame("chunk").select(_respell(pl.col("chunk")).str.extract_all(_WORD)).to_series()
    words, vocabulary = encode(by_chunk.explode().drop_nulls())

    sizes = ints(by_chunk.list.len())
    word: Ints = words[ranges(bounds_of(sizes)[chunk], sizes[chunk])]
    phrase = np.repeat(owners(ints(by_phrase.list.len())), sizes[chunk])
    return PhraseWords(vocabulary.replace(_SYNONYMS), word, phrase)


def _respell(chunk: pl.Expr) -> pl.Expr:
    """Folded text without possessives, thousands separators or optional 的; Chinese modifiers set apart."""
    modifiers = _chinese_modifiers()
    return (
        fold(chunk.str.replace_all(r"[¼-¾⅐-⅞]", " $0"))
        .str.replace_many(["′", "⁄"], ["'", "/"])
        .str.replace_all(r"([0-9])'s\b", "${1}s")  # The 80's are not 80 feet.
        .str.replace_all(r"'s\b", "")
        .str.replace_all(r"([0-9]),([0-9]{3})(?:,([0-9]{3}))?\b", "$1$2$3")
        .str.replace_all(r"([0-9])\*([0-9])", "${1}x$2")
        .str.replace(r"^w/o$", "without")
        .str.replace(r"^w/$", "with")
        .str.replace(r"的$", "\t")  # A closing 的 makes a noun: 好吃的.
        .str.replace_many(_without_particle(), leftmost=True)
        .str.replace_many(modifiers, [f" {modifier} " for modifier in modifiers], leftmost=True)
    )


@cache
def _without_particle() -> dict[str, str]:
    listed = word_table("chinese", "variants", "particle")
    dropped = {text: text.removesuffix("的") for text in listed["dropped"]}
    return dropped | {text: text for text in listed["kept"]} | {"的": "", "\t": "的"}


@cache
def _chinese_modifiers() -> list[str]:
    return [word for words in word_table("chinese", "variants", "opening").values() for word in words]


def _write(words: PhraseWords, phrase_count: int) -> pl.Series:
    """Each phrase's singular words, with a space only between numbers. Null for a phrase of no words."""
    spellings = singular(words.vocabulary.str.replace_all("'", "", literal=True))
    number = words.matching(r"[0-9]")
    spaced = number & words.previous(number)
    spelt = pl.concat([spellings, " " + spellings]).gather(words.word + spaced * len(spellings))
    written = (
        pl.DataFrame({"phrase": words.phrase, "key": spelt})
        .set_sorted("phrase")
        .group_by("phrase")
        .agg(pl.col("key").str.join(""))
    )
    keys = pl.repeat(None, phrase_count, dtype=pl.String, eager=True)
    return keys.scatter(written["phrase"], written["key"])
