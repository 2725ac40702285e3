"""Chinese words and their parts of speech, from jieba's dictionary."""

from collections.abc import Sequence
from functools import cache, lru_cache

import polars as pl

# Private-use characters, which stand in for whole words while jieba cuts the text around them.
_STAND_INS = 0xF0000
_HAN = range(0x4E00, 0xA000)


def segment(runs: pl.Series, whole: Sequence[str] = ()) -> pl.Series:
    """The words of these runs of Chinese characters, in order. Each of `whole` is always one word."""
    import rjieba

    whole = sorted(whole, key=len, reverse=True)
    stand_ins = [chr(_STAND_INS + number) for number in range(len(whole))]
    if whole:
        runs = runs.str.replace_many(whole, stand_ins, leftmost=True)
    words = pl.Series(rjieba.cut("\n".join(runs.to_list())), dtype=pl.String)
    words = words.filter(words != "\n")
    return words.replace(stand_ins, whole) if whole else words


def tag(words: pl.Series) -> pl.Series:
    """Each word's usual jieba tag. A word that jieba would split has the tag of its last part."""
    return pl.Series(list(map(_tag, words.to_list())), dtype=pl.String)


@lru_cache(maxsize=200_000)
def _tag(word: str) -> str:
    import rjieba

    last_part_tag: str = rjieba.tag(word)[-1][1]
    return last_part_tag


def in_dictionary(words: pl.Series) -> pl.Series:
    import rjieba

    return pl.Series([rjieba.has_word(word) for word in words.to_list()], dtype=pl.Boolean)


def simplify(texts: pl.Series) -> pl.Series:
    """Simplified for Traditional characters, one for one, so that offsets hold in both."""
    return texts.str.replace_many(_simplified())


def simplify_word(word: str) -> str:
    return "".join(_simplified().get(character, character) for character in word)


@cache
def _simplified() -> dict[str, str]:
    from opencc import OpenCC

    characters = [chr(code) for code in _HAN]
    converted = OpenCC("t2s").convert("\n".join(characters)).split("\n")
    return {old: new for old, new in zip(characters, converted, strict=True) if old != new}


@cache
def in_either_script(word: str) -> str:
    """A regular expression for a word that is given in Simplified characters."""
    forms = {character: character for character in word}
    for old, new in _simplified().items():
        if new in forms:
            forms[new] += old
    return "".join(f"[{forms[character]}]" for character in word)
