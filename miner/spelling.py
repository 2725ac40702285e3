"""Complete half-typed queries and correct misspelt ones, by their titles and by the rest of the log."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from miner.languages import english

# Shorter words are one edit away from too many others.
MIN_CORRECTED_LENGTH = 4
TWO_EDITS_FROM = 7
# Marks the end of a query in the keys of `Spellings.corrections`.
END = "\n"

_LETTERS = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Spellings:
    """What a log teaches about spelling. `miner.misspellings` learns it."""

    words: tuple[str, ...] = ()
    """Words of its titles that the dictionary lacks, such as brands. They are spelt right."""
    corrections: Mapping[str, str] = field(default_factory=dict)
    """From a wrong stretch of a query to the right one, each with a space on both sides."""


def allowed_edits(word: str) -> int:
    return (len(word) >= MIN_CORRECTED_LENGTH) + (len(word) >= TWO_EDITS_FROM)


def is_known(words: pl.Series, more_words: pl.Series) -> pl.Series:
    """Whether the dictionary or the other words have each. The dictionary lacks many plurals."""

    forms = pl.concat([words, words.str.extract(r"^(.{3,}[^s])s$").fill_null("")])
    known = english.is_word_or_name(forms) | forms.is_in(more_words.implode())
    return known[: len(words)] | known[len(words) :]


def correct_by_log(queries: pl.Series, corrections: dict[str, str]) -> pl.Series:
    if not corrections:
        return queries
    padded = " " + queries + f" {END}"
    wrong = sorted(corrections, key=len, reverse=True)
    corrected = padded.str.replace_many(wrong, [corrections[each] for each in wrong], leftmost=True)
    return corrected.str.strip_chars().alias(queries.name)


def correct_by_titles(queries: pl.DataFrame, known_words: pl.Series) -> pl.Series:
    """Queries of a language with spaces, each wrong word replaced by the one that its titles use."""
    word, titles = pl.col("word"), pl.col("titles")
    words = (
        queries.with_row_index()
        .filter(titles.list.len() > 0)
        .select("index", "query", titles.list.join(" \n "), word=pl.col("query").str.split(" "))
        .explode("word")
        .filter(word.str.contains(r"^\p{L}+$"))
    )
    is_last = pl.col("query").str.ends_with(" " + word)
    words = words.with_columns(unknown=~is_known(words["word"], known_words)).filter(
        pl.col("unknown") | is_last
    )
    # A known word is in doubt only where the titles go on after the query's last two words.
    ending = pl.col("query").str.extract(r"(\S+ \S+)$")
    in_titles = (" " + titles + " ").str.contains(" " + word + " ", literal=True)
    doubtful = (
        words.filter(~in_titles)
        .filter(pl.col("unknown") | titles.str.contains(ending, literal=True))
        .group_by("index")
        .agg(pl.first("query", "titles"), unknown=word.filter("unknown"))
    )
    corrected = [_correct(query, titles, unknown) for _, query, titles, unknown in doubtful.iter_rows()]
    return queries["query"].clone().scatter(doubtful["index"], pl.Series(corrected, dtype=pl.String))


def _correct(query: str, titles: str, unknown: list[str]) -> str:
    words, title_words = query.split(" "), _LETTERS.findall(titles)
    for place, word in enumerate(words):
        if word in unknown and word not in title_words and word.removesuffix("s") not in title_words:
            _correct_word(words, place, title_words)
    if words[-1] not in title_words and len(words) > 1:
        words[-1] = _completion(words[-2], words[-1], titles)
    return " ".join(word for word in words if word)


def _correct_word(words: list[str], place: int, title_words: list[str]) -> None:
    word = words[place]
    for left in range(max(place - 1, 0), min(place + 1, len(words) - 1)):
        if (joined := words[left] + words[left + 1]) in title_words:
            words[left : left + 2] = [joined, ""]
            return
    plural = "s" if word.endswith("s") else ""
    for left_part, right_part in pairwise(title_words):
        if word in (left_part + right_part, left_part + right_part + plural):
            words[place] = f"{left_part} {word.removeprefix(left_part)}"
            return
    if place == len(words) - 1 and len(word) > 1:
        for longer in title_words:
            if longer.startswith(word) and longer != word + "s":
                words[place] = longer
                return
    if word.removesuffix("es") in title_words:
        return
    choices = title_words + [
        each + "s" for each in title_words if plural and not each.endswith(("s", "sh", "ch"))
    ]
    nearest = process.extractOne(word, choices, scorer=OSA.distance, score_cutoff=allowed_edits(word))
    if nearest:
        words[place] = nearest[0]


def _completion(before: str, fragment: str, titles: str) -> str:
    """The word that every title has in place of a last word that may be only its beginning."""
    following = [title.partition(f"{before} {fragment}")[2] for title in titles.split("\n")]
    rests = {match[0] if (match := _LETTERS.match(text)) else "" for text in following}
    rest = min(rests, key=len)
    inflection = rest in ("s", "es", "ed", "ing")
    return fragment if inflection or not all(each.startswith(rest) for each in rests) else fragment + rest
