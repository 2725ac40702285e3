"""Maximal substrings: repeated word sequences that no longer one contains with the same count."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.arrays import Ints, bounds_of, first_of_each, ranges
from miner.languages.roles import Role
from tagger.keyphrases.candidates import can_end, can_start
from tagger.keyphrases.keys import BASE
from tagger.keyphrases.words import Words
from tagger.suffixes import BREAK, Places, SuffixArray

# A longer repeat is a copied passage, not a phrase.
LONGEST = 20
# Mentions are gone through in slices, to bound the memory.
ROWS_AT_ONCE = 500_000
_COLUMNS = {"first": pl.Int32, "words": pl.Int32, "count": pl.Int32, "documents": pl.Int32}


def maximal_substrings(symbols: Places, starts: Ints, longest: int = LONGEST) -> Iterator[pl.DataFrame]:
    """In frames of one length: each substring's `first` place, `words`, `count` and number of `documents`.

    `starts` holds the place of each document's first symbol.
    """
    suffixes = SuffixArray.of(symbols)
    previous = _previous_in_same_document(suffixes.order, starts)
    for found in suffixes.maximal_repeats(longest):
        slice_of = np.cumsum(found.count, dtype=np.int64) // ROWS_AT_ONCE
        for part in np.split(np.arange(len(slice_of)), first_of_each(slice_of))[1:]:
            low, count = found.low[part].astype(np.int64), found.count[part].astype(np.int64)
            rows, bounds = ranges(low, count), bounds_of(count)[:-1]
            # Each document is counted at its first suffix among the substring's.
            documents = np.add.reduceat(previous[rows] < np.repeat(low, count), bounds)
            first = np.minimum.reduceat(suffixes.order[rows], bounds)
            yield pl.DataFrame([first, np.full(len(first), found.length), count, documents], _COLUMNS)


def _previous_in_same_document(order: Places, starts: Ints) -> Places:
    """For each sorted suffix, the row of the last one before it from the same document, or -1."""
    rows = np.empty_like(order)
    rows[order] = np.arange(len(order), dtype=np.int32)
    for of_document in np.split(rows, starts[1:]):
        of_document.sort()
    previous = np.empty_like(order)
    previous[rows] = np.roll(rows, 1)
    previous[rows[starts]] = -1
    return previous


class _Text:
    """A corpus in few bytes a word. Punctuation and line ends are breaks."""

    def __init__(self, batches: Iterable[tuple[Ints, Words]]) -> None:
        numbers: dict[int, int] = {}
        # These grow in place, where a list of arrays would need twice the memory to be joined.
        columns: dict[str, bytearray] = defaultdict(bytearray)
        for places, words in batches:
            for name, values in _columns(words, numbers).items():
                columns[name] += np.insert(values, np.flatnonzero(words.opens_line), BREAK).tobytes()
            columns["fields"] += np.column_stack((2 * places, 2 * places + 1)).tobytes()
            columns["sizes"] += np.bincount(words.field, 1 + words.opens_line).astype(np.int64).tobytes()
        self.symbols, self.start, self.end = (
            np.frombuffer(columns[name], np.int32) for name in ("symbols", "start", "end")
        )
        self.opens, self.closes, self.telling = (
            np.frombuffer(columns[name], np.bool_) for name in ("opens", "closes", "telling")
        )
        self.fields = np.frombuffer(columns["fields"], np.int64)
        self.field_starts = bounds_of(np.frombuffer(columns["sizes"], np.int64))[:-1]


def _columns(words: Words, numbers: dict[int, int]) -> dict[str, NDArray[Any]]:
    """`numbers` gives each stem of the corpus its symbol, and grows."""
    vocabulary = words.vocabulary
    symbol = np.array([numbers.setdefault(key, len(numbers) + 1) for key in vocabulary.key.tolist()])
    return {
        "symbols": np.where(words.role < Role.OPEN, symbol[words.word], BREAK).astype(np.int32),
        "start": words.start.astype(np.int32),
        "end": words.end_of(np.arange(len(words))).astype(np.int32),
        "opens": can_start(words) & ~words.bound,
        "closes": can_end(words) & ~np.roll(words.bound, -1),
        "telling": (words.role < Role.SUFFIX) & ~vocabulary.general[words.word],
    }


def repeated_phrases(batches: Iterable[tuple[Ints, Words]], min_words: int = 2) -> pl.DataFrame:
    """The maximal substrings less their loose ends (`the`, `of`), in most documents first.

    The columns are `documents`, `count`, and the `field`, `start` and `end` of the first mention.
    """
    text = _Text(batches)
    levels = maximal_substrings(text.symbols, text.field_starts[::2])
    found = [_trim(text, level, min_words) for level in levels]
    phrases = pl.concat([pl.DataFrame(schema=_COLUMNS | {"key": pl.UInt64}), *found])
    # Of substrings that trim to the same phrase, the commonest has that phrase's own counts.
    phrases = phrases.sort("documents", "count", "words", "first", descending=[True, True, True, False])
    phrases = phrases.unique("key", keep="first", maintain_order=True)
    first, last = phrases["first"].to_numpy(), (phrases["first"] + phrases["words"] - 1).to_numpy()
    field = text.fields[np.searchsorted(text.field_starts, first, side="right") - 1]
    return phrases.select("documents", "count", field=field, start=text.start[first], end=text.end[last])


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
