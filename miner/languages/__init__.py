"""What is particular to each language: its segmenter, tags, word lists and seed patterns."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
import polars as pl

from miner.arrays import ints, owners
from miner.languages import english

CHINESE, ENGLISH, OTHER = "zh", "en", "other"
SUPPORTED = {CHINESE: "chinese", ENGLISH: "english"}

# Latin text is foreign when English knows fewer of its words than this. Product titles, which are
# full of brands, stay well above it.
MIN_ENGLISH_SHARE = 0.3
# One or two unknown words are as likely a name or a misspelling.
MIN_FOREIGN_WORDS = 3


@dataclass(frozen=True)
class WordLists:
    seeds: tuple[str, ...] = ()
    inner_fillers: tuple[str, ...] = ()
    never_last: tuple[str, ...] = ()
    kinds: tuple[tuple[str, str], ...] = ()
    """Pairs of a word and its kind."""


@cache
def word_lists(language: str) -> WordLists:
    if language not in SUPPORTED:
        return WordLists()
    lists = tomllib.loads(files(__name__).joinpath(SUPPORTED[language], "words.toml").read_text("utf-8"))
    kinds = tuple((word, kind) for kind, words in lists["kinds"].items() for word in words)
    return WordLists(tuple(lists["seeds"]), tuple(lists["inner_fillers"]), tuple(lists["never_last"]), kinds)


def identify(texts: pl.Series, context: pl.Series | None = None) -> pl.Series:
    """Each text's language: `zh`, `en` or `other`. More text about each, in `context`, settles doubt."""
    text = pl.col("text")
    frame = pl.DataFrame({"text": texts, "context": texts.clear(len(texts)) if context is None else context})
    by_script = frame.select(
        pl.when(text.str.contains(r"[\p{Hiragana}\p{Katakana}\p{Hangul}]{2}"))
        .then(pl.lit(OTHER))
        .when(text.str.contains(r"\p{Han}"))
        .then(pl.lit(CHINESE))
        .when(text.str.contains(r"[\p{L}--\p{Latin}]{2}"))
        .then(pl.lit(OTHER))
        .otherwise(pl.lit(ENGLISH))
        .alias("language")
    ).to_series()

    latin = frame.with_row_index().filter(by_script == ENGLISH)
    doubtful = latin.filter(_english_share(_words(latin["text"])) <= 0.5)
    whole = doubtful.select(pl.concat_str("text", "context", separator=" ", ignore_nulls=True)).to_series()
    words = _words(whole)
    enough = (words.list.len() >= MIN_FOREIGN_WORDS) | doubtful["text"].str.contains(
        r"[\p{Latin}--\p{ASCII}]"
    )
    is_foreign = enough & (_english_share(words) < MIN_ENGLISH_SHARE) & ~whole.str.contains(r"\p{Han}")
    return by_script.scatter(doubtful["index"].filter(is_foreign), OTHER)


def _words(texts: pl.Series) -> pl.Series:
    return texts.str.to_lowercase().str.extract_all(r"\p{Latin}{3,}")


def _english_share(words: pl.Series) -> pl.Series:
    """Null for a text without words."""
    sizes = ints(words.list.len().fill_null(0))
    is_known = english.is_word_or_name(words.explode().drop_nulls()).to_numpy()
    return (pl.Series(np.bincount(owners(sizes), is_known, len(sizes))) / pl.Series(sizes)).fill_nan(None)
