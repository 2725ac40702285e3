"""Matches near spellings: `colour` and `color`, `サーバー` and `サーバ`, and slips of the pen."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import polars as pl
from rapidfuzz.distance import OSA

from miner.languages import english
from miner.languages.roles import commonness
from miner.text import fold
from tagger.keyphrases.keys import Keys
from tagger.keyphrases.vocabulary import phrase_keys

# Shorter words are one edit away from too many others.
MIN_LETTERS = 6
MIN_LETTERS_ALONE = 9
MAX_LETTERS = 30

_WORD = re.compile(
    rf"(?<![a-zà-ɏァ-ー])(?:[a-zà-ɏ]{{{MIN_LETTERS},{MAX_LETTERS}}}|[ァ-ヺー]{{5,{MAX_LETTERS}}})"
)
# Both spellings are right, so neither would be taken for a slip. The result need not be a word.
_ACCEPTED_VARIANTS = {
    r"([a-z]{3})our": "${1}or",
    r"([a-z]{3}[iy])s(e|ing|ation)": "${1}z${2}",
    r"([a-z]{2}[bt])re(s?)\b": "${1}er${2}",
    r"([a-z]{3})ogue(s?)\b": "${1}og${2}",
    r"(def|off|lic)ence": "${1}ense",
    r"([a-z])[ao]e([a-z]{3})": "${1}e${2}",
    r"([\p{Katakana}ー]{3})ー($|\P{Katakana})": "${1}${2}",
}


def spelling_keys(phrases: Sequence[str]) -> Keys:
    """Keys that are equal for near spellings among these phrases."""
    text = (
        fold(pl.col("phrase"))
        .str.normalize("NFD")
        .str.replace_all(r"[\u0300-\u036f]", "")
        .str.normalize("NFC")
    )
    plain = pl.DataFrame({"phrase": phrases}, {"phrase": pl.String}).select(text).to_series().to_list()
    corrections = _corrections(Counter(word for phrase in plain for word in _WORD.findall(phrase)))
    sure = _sure(corrections)
    corrected = [
        _WORD.sub(lambda word: corrections.get(word[0], word[0]), phrase)
        if " " in phrase
        else sure.get(phrase, phrase)
        for phrase in plain
    ]
    respelt = pl.Series(corrected, dtype=pl.String)
    for pattern, replacement in _ACCEPTED_VARIANTS.items():
        respelt = respelt.str.replace_all(pattern, replacement)
    return phrase_keys(respelt.to_list())


def _sure(corrections: dict[str, str]) -> dict[str, str]:
    """Those that hold for a word on its own, with no other word to confirm it: `vesicle` is no `vehicle`."""
    words = pl.Series(list(corrections), dtype=pl.String)
    is_long = (words.str.len_chars() >= MIN_LETTERS_ALONE) | words.str.contains(r"\p{Katakana}")
    unknown = words.filter(is_long & ~english.is_word_or_name(words))
    return {word: corrections[word] for word in unknown}


def _corrections(uses: Counter[str]) -> dict[str, str]:
    """From each uncommon word to a commoner one that is one edit away and starts alike."""
    everyday = {**commonness("en"), **commonness("ja")}
    # Words one edit apart are equal once each has lost at most one letter.
    by_remainder: dict[str, list[str]] = defaultdict(list)
    corrections: dict[str, str] = {}
    for word in sorted(uses, key=lambda word: (-everyday.get(word, 0), -uses[word], word)):
        remainders = [word[:place] + word[place + 1 :] for place in range(1, len(word) + 1)]
        rivals = (rival for remainder in remainders for rival in by_remainder[remainder])
        near = next((rival for rival in rivals if OSA.distance(word, rival) == 1), None)
        if near and word not in everyday:
            corrections[word] = near
        else:
            for remainder in remainders:
                by_remainder[remainder].append(word)
    return corrections
