"""The singular of English nouns, by rules and a table of exceptions."""

import re
from functools import cache

import polars as pl

from miner.languages.tables import word_table

# Shorter words that end in s are mostly abbreviations: gps, ios, abs.
_REGULAR_PLURAL = r"^\p{Latin}{2,}[\p{Latin}--[siu]]s$"
_REGULAR_PLURAL_WORD = re.compile(r"[a-zß-öø-ɏ]{3,}(?<![siu])s$")
_TAKES_ES = r"(?:ss|sh|ch|x|zz|tz|o)es$"


def singular(words: pl.Series) -> pl.Series:
    """Each lower-case word's singular. Any other word, such as `gas`, `news` or `glasses`, is unchanged."""
    word = pl.col("word")
    by_rule = (
        pl.when(~word.str.contains(_REGULAR_PLURAL))
        .then(word)
        .when(word.str.ends_with("ies"))
        .then(word.str.strip_suffix("ies") + "y")
        .when(word.str.contains(_TAKES_ES))
        .then(word.str.strip_suffix("es"))
        .otherwise(word.str.strip_suffix("s"))
    )
    endings = _singular_of_each_form("endings")
    ending = word.str.extract(f"({'|'.join(endings)})$")
    by_ending = word.str.strip_suffix(ending) + ending.replace(endings)
    listed = word.replace_strict(_exceptions(), default=None)
    return (
        words.to_frame("word").select(pl.coalesce(listed, by_ending, by_rule).alias(words.name)).to_series()
    )


@cache
def _singular_of_each_form(section: str) -> dict[str, str]:
    table = word_table("english", "inflection", section)
    return {plural: noun for noun, plurals in table.items() for plural in plurals}


@cache
def _exceptions() -> dict[str, str]:
    listed = word_table("english", "inflection", "exceptions")
    return (
        {word: word for word in listed["unchanged"] + listed["singular_in_s"]}
        | {f"{noun}es": noun for noun in listed["singular_in_s"]}
        | {f"{noun}s": noun for noun in listed["plain_s"]}
        | _singular_of_each_form("irregular")
    )


def singular_of(word: str) -> str:
    """`singular` for one word, for callers that cannot wait for a column to be built."""
    if listed := _exceptions().get(word):
        return listed
    if ending := _ending().search(word):
        return word[: ending.start()] + _singular_of_each_form("endings")[ending.group()]
    if not _REGULAR_PLURAL_WORD.match(word):
        return word
    if word.endswith("ies"):
        return word.removesuffix("ies") + "y"
    return word.removesuffix("es" if re.search(_TAKES_ES, word) else "s")


def plurals_of(word: str) -> list[str]:
    """The other words that have this singular."""
    endings = _singular_of_each_form("endings")
    guesses = [f"{word}s", f"{word}es", f"{word[:-1]}ies"]
    guesses += [word.removesuffix(noun) + plural for plural, noun in endings.items() if word.endswith(noun)]
    guesses += [plural for plural, noun in _singular_of_each_form("irregular").items() if noun == word]
    return [guess for guess in dict.fromkeys(guesses) if guess != word and singular_of(guess) == word]


@cache
def _ending() -> re.Pattern[str]:
    return re.compile(f"(?:{'|'.join(_singular_of_each_form('endings'))})$")
