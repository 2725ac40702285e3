"""Maximal substrings: repeated word sequences that no longer one contains with the same count."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from miner.arrays import Bools, Ints, bounds_of
from miner.languages.roles import Role
from tagger.keyphrases.candidates import can_end, can_start
from tagger.keyphrases.keys import BASE
from tagger.keyphrases.words import Words
from tagger.suffixes import BREAK, Places, SuffixArray

# A longer repeat is a copied passage, not a phrase.
LONGEST = 20
_COLUMNS = {"first": pl.Int32, "words": pl.Int32, "count": pl.Int32, "documents": pl.Int32}


def maximal_substrings(symbols: Places, document: Places, longest: int = LONGEST) -> Iterator[pl.DataFrame]:
    """For each length: where each substring comes `first`, its `words`, `count` and number of `documents`."""
    suffixes = SuffixArray.of(symbols)
    previous = _previous_in_same_document(document[suffixes.order])
    for found in suffixes.maximal_repeats(longest):
        starts = bounds_of(found.count.astype(np.int64))[:-1].astype(np.int32)
        rows = np.repeat(found.low - starts, found.count)
        rows += np.arange(len(rows), dtype=np.int32)
        # Each document is counted at its first suffix among the substring's.
        is_new = previous[rows] < np.repeat(found.low, found.count)
        first = np.minimum.reduceat(suffixes.order[rows], starts)
        documents = np.add.reduceat(is_new, starts, dtype=np.int32)
        yield pl.DataFrame(
            [first, np.full(len(first), found.length), found.count, documents], schema=_COLUMNS
        )


def _previous_in_same_document(document: Places) -> Places:
    order = np.argsort(document, kind="stable").astype(np.int32)
    previous = np.full(len(document), -1, dtype=np.int32)
    previous[order[1:]] = np.where(document[order[1:]] == document[order[:-1]], order[:-1], -1)
    return previous


@dataclass(frozen=True)
class _Text:
    """A corpus in few bytes a word. Punctuation and line ends are breaks."""

    symbols: Places
    field: Places
    start: Places
    end: Places
    opens: Bools
    closes: Bools
    telling: Bools

    @classmethod
    def of(cls, batches: Iterable[tuple[Ints, Words]]) -> "_Text":
        numbers: dict[int, int] = {}
        parts = []
        for places, words in batches:
            vocabulary = words.vocabulary
            symbol = np.array([numbers.setdefault(key, len(numbers) + 1) for key in vocabulary.key.tolist()])
            symbols = np.where(words.role < Role.OPEN, symbol[words.word], BREAK)
            field = 2 * places[words.document] + words.field % 2
            opens, closes = can_start(words) & ~words.bound, can_end(words) & ~np.roll(words.bound, -1)
            telling = (words.role < Role.SUFFIX) & ~vocabulary.general[words.word]
            columns = [column.astype(np.int32) for column in (symbols, field, words.start, words.end)]
            lines = np.flatnonzero(words.opens_line)
            parts.append([np.insert(column, lines, BREAK) for column in (*columns, opens, closes, telling)])
        if not parts:
            parts.append([*np.zeros((4, 1), np.int32), *np.zeros((3, 1), np.bool_)])
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def repeated_phrases(batches: Iterable[tuple[Ints, Words]], min_words: int = 2) -> pl.DataFrame:
    """The maximal substrings less their loose ends (`the`, `of`), in most documents first.

    The columns are `documents`, `count`, and the `field`, `start` and `end` of the first mention.
    """
    text = _Text.of(batches)
    found = [_trim(text, level, min_words) for level in maximal_substrings(text.symbols, text.field // 2)]
    phrases = pl.concat([pl.DataFrame(schema=_COLUMNS | {"key": pl.UInt64}), *found])
    # Of substrings that trim to the same phrase, the commonest has that phrase's own counts.
    phrases = phrases.sort("documents", "count", "words", "first", descending=[True, True, True, False])
    phrases = phrases.unique("key", keep="first", maintain_order=True)
    first, last = phrases["first"].to_numpy(), (phrases["first"] + phrases["words"] - 1).to_numpy()
    return phrases.select(
        "documents", "count", field=text.field[first], start=text.start[first], end=text.end[last]
    )


def _trim(text: _Text, level: pl.DataFrame, min_words: int) -> pl.DataFrame:
    """Cut substrings of one length down to where a phrase can start and end."""
    first = level["first"].to_numpy().copy()
    stop = first + level["words"].to_numpy()
    length = int((stop - first).max(initial=0))
    for _ in range(length):
        first += (first < stop) & ~text.opens[first]
        stop -= (first < stop) & ~text.closes[stop - 1]
    key, telling = np.zeros(len(first), np.uint64), np.zeros(len(first), np.bool_)
    for step in range(length):
        inside, place = first + step < stop, np.minimum(first + step, stop)
        key = np.where(inside, key * np.uint64(BASE) + text.symbols[place].astype(np.uint64), key)
        telling |= inside & text.telling[place]
    trimmed = level.with_columns(first=first, words=stop - first, key=key)
    return trimmed.filter(telling & (stop - first >= min_words))
