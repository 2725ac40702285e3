"""What is known of each distinct word before its context is seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

import numpy as np
import polars as pl
import Stemmer

from miner.arrays import Bools, Floats, Ints, ints
from miner.languages import chinese, japanese
from miner.languages.chinese import phrases as chinese_phrases
from miner.languages.english import phrases as english_phrases
from miner.languages.japanese import phrases as japanese_phrases
from miner.languages.roles import Role, Roles, commonness, general_words, look_up
from miner.text import UNSPACED, fold
from miner.tokens import Segmenter, tokenize
from tagger.keyphrases.keys import Keys, SpanKeys, keys_of
from tagger.keyphrases.pieces import SOUTHEAST_ASIAN, Pieces

# Words that the frequency lists lack are rarer than 1 in a million, which is 3 on this scale.
UNLISTED_ZIPF = 2.5
# A Chinese or Japanese character says about as much as this many Latin letters.
LETTERS_PER_CHARACTER = 4
# Japanese prose is over half kana; Chinese may quote a little.
MIN_KANA_SHARE = 0.15

_SYMBOLS = {Role.STOP: [*".!?。|#•", "..."], Role.OPEN: "([{「『《〈【〔“‘", Role.CLOSE: ")]}」』》〉】〕”’"}
HYPHENS = ["-", "‐", "‑", "_", "\N{SOFT HYPHEN}"]
LOOSE_JOINERS = ["・", "･", "·", "/", "&", "–", "=", "＝", "－", "／"]


class Language(StrEnum):
    ENGLISH = "en"
    """Also stands for any other language that is written with spaces."""
    CHINESE = "zh"
    JAPANESE = "ja"

    def segmenter(self, dictionary: Sequence[str]) -> Segmenter:
        return japanese.segment if self is Language.JAPANESE else partial(chinese.segment, whole=dictionary)


def languages_of(texts: pl.Series) -> pl.Series:
    """The main language of each text."""
    text = pl.col("text")
    counts = texts.to_frame("text").select(
        unspaced=text.str.len_chars() - text.str.replace_all(rf"[{UNSPACED}]+", "").str.len_chars(),
        kana=text.str.count_matches(r"[\p{Hiragana}\p{Katakana}]"),
        size=text.str.len_chars(),
    )
    unspaced = pl.col("unspaced")
    return counts.select(
        pl.when(unspaced * LETTERS_PER_CHARACTER <= pl.col("size") - unspaced)
        .then(pl.lit(Language.ENGLISH.value))
        .when(pl.col("kana") >= MIN_KANA_SHARE * unspaced)
        .then(pl.lit(Language.JAPANESE.value))
        .otherwise(pl.lit(Language.CHINESE.value))
    ).to_series()


def plain_forms(words: pl.Series) -> pl.Series:
    """Folded, and without a possessive ending."""
    return words.to_frame("word").select(fold(pl.col("word")).str.strip_suffix("'s")).to_series()


def stems_of(plain: pl.Series) -> pl.Series:
    """The stem of each word. Symbols have the empty stem."""
    letters = plain.str.replace_all(r"^[^\p{L}\p{N}]+$", "")
    return pl.Series(Stemmer.Stemmer("english", 0).stemWords(letters.to_list()), dtype=pl.String)


def phrase_keys(phrases: Sequence[str]) -> Keys:
    """The key that each phrase would have in a document."""
    tokens = tokenize(pl.Series(phrases, dtype=pl.String), segment=lambda runs: runs)
    stems = stems_of(plain_forms(tokens.vocabulary))
    keys = SpanKeys.over(keys_of(stems)[tokens.word], ints(stems.str.len_chars())[tokens.word])
    return keys(tokens.bounds[:-1], tokens.bounds[1:])


@dataclass(frozen=True)
class Vocabulary:
    """One value for each distinct spelling."""

    key: Keys
    stem_size: Ints
    role: Roles
    zipf: Floats
    general: Bools
    unspaced: Bools
    katakana: Bools
    capitalised: Bools
    acronym: Bools
    """Has a capital after its first letter: `SVM`, `iPhone`."""
    possessive: Bools
    hyphen: Bools
    loose_joiner: Bools
    full_stop: Bools


def describe(spellings: pl.Series, language: Language, pieces: Pieces | None) -> Vocabulary:
    plain = plain_forms(spellings)
    stems = stems_of(plain)
    unspaced = spellings.str.contains(rf"^[{UNSPACED}{SOUTHEAST_ASIAN}]").to_numpy()
    # Chinese characters in an English text are read as Chinese.
    local = Language.JAPANESE if language is Language.JAPANESE else Language.CHINESE

    role = english_phrases.roles(plain).to_numpy().astype(np.int8)
    zipf = _zipf(plain, Language.ENGLISH)
    if unspaced.any():
        listed = plain.filter(unspaced)
        if local is Language.CHINESE:
            listed = chinese.simplify(listed)
            plain = plain.clone().scatter(np.flatnonzero(unspaced), listed)
        role[unspaced] = _unspaced_roles(listed, local, pieces).to_numpy()
        zipf[unspaced] = _zipf(listed, local)
    role[plain.str.contains(r"^[\d.,/]+(?:st|nd|rd|th)?$").to_numpy()] = Role.NUMBER
    symbol = (stems == "").to_numpy()
    role[symbol] = _symbol_roles(spellings.filter(symbol))

    general = [*general_words("english"), *general_words(local.name.lower())]
    return Vocabulary(
        key=keys_of(stems),
        stem_size=ints(stems.str.len_chars()),
        role=role,
        zipf=zipf,
        general=plain.str.strip_suffix("s").is_in(general).to_numpy(),
        unspaced=unspaced,
        katakana=spellings.str.contains(r"^\p{Katakana}").to_numpy(),
        capitalised=spellings.str.contains(r"^\p{Lu}").to_numpy(),
        acronym=spellings.str.contains(r".\p{Lu}").to_numpy(),
        possessive=spellings.str.contains(r".['’][sS]$").to_numpy(),
        hyphen=spellings.is_in(HYPHENS).to_numpy(),
        loose_joiner=spellings.is_in(LOOSE_JOINERS).to_numpy(),
        full_stop=(spellings == ".").to_numpy(),
    )


def _unspaced_roles(words: pl.Series, language: Language, pieces: Pieces | None) -> pl.Series:
    if pieces:
        return pieces.roles(words, language.name.lower())
    return japanese_phrases.roles(words) if language is Language.JAPANESE else chinese_phrases.roles(words)


def _zipf(plain: pl.Series, language: Language) -> Floats:
    listed = commonness(language)
    return np.array([listed.get(word, UNLISTED_ZIPF) for word in plain.to_list()], dtype=np.float32)


def _symbol_roles(symbols: pl.Series) -> Roles:
    role = look_up(pl.col("symbol").str.normalize("NFKC"), _SYMBOLS).fill_null(int(Role.PAUSE))
    return symbols.to_frame("symbol").select(role).to_series().to_numpy()
