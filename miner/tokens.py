"""Texts as arrays of word ids: the one form in which every stage reads text."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from miner.arrays import Ints, bounds_of, encode, ints, owners, ranges
from miner.languages import chinese
from miner.text import UNSPACED

# Cuts runs of an unspaced script into words, which concatenate to the runs again.
Segmenter = Callable[[pl.Series], pl.Series]

_LETTER = rf"[\p{{L}}\p{{M}}--[{UNSPACED}]]"
_ALPHANUMERIC = rf"[\p{{L}}\p{{M}}\p{{N}}--[{UNSPACED}]]"
_PIECE = "|".join(
    [
        rf"[{UNSPACED}]+",
        rf"{_LETTER}{_ALPHANUMERIC}*(?:['’]{_LETTER}+|\+\+|#)?",  # mp3, don't, c++, c#
        rf"\p{{Nd}}+(?:[.,/]\p{{Nd}}+)*{_ALPHANUMERIC}*",  # 3/4, 1.5, 220v
        r"(?s:.)",
    ]
)


@dataclass(frozen=True)
class Tokens:
    """The words and symbols of many texts, in order. White space is no token."""

    texts: pl.Series
    vocabulary: pl.Series
    """The distinct words, spelt as in the texts."""
    word: Ints
    """Each token's place in the vocabulary."""
    start: Ints
    end: Ints
    """Each token's character offsets in its text."""
    bounds: Ints
    """Text `i` has the tokens from `bounds[i]` up to `bounds[i + 1]`."""

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.bounds)

    @cached_property
    def text(self) -> Ints:
        """For each token, the number of its text."""
        return owners(self.lengths)

    def slices(self, first: Ints, stop: Ints, texts: pl.Series | None = None) -> pl.Series:
        """The source text of each span of tokens, or the same characters of other `texts`."""
        texts = self.texts if texts is None else texts
        start = self.start[first]
        spans = pl.DataFrame(
            {"text": texts.gather(self.text[first]), "start": start, "size": self.end[stop - 1] - start}
        )
        return spans.select(pl.col("text").str.slice("start", "size")).to_series()


def tokenize(texts: pl.Series, segment: Segmenter = chinese.segment) -> Tokens:
    """Split texts of any mix of languages. Each distinct stretch between spaces is split once."""
    by_text = texts.str.split(" ")
    chunk, chunks = encode(by_text.explode())
    words, vocabulary, offsets, chunk_bounds = _split_chunks(chunks, segment)

    chunks_by_text = bounds_of(ints(by_text.list.len()))
    chunk_start = bounds_of(ints(chunks.str.len_chars())[chunk] + 1)
    chunk_start = chunk_start[:-1] - np.repeat(chunk_start[chunks_by_text[:-1]], np.diff(chunks_by_text))

    counts = np.diff(chunk_bounds)[chunk]
    picked = ranges(chunk_bounds[chunk], counts)
    word = words[picked]
    start = offsets[picked] + np.repeat(chunk_start, counts)
    end = start + ints(vocabulary.str.len_chars())[word]
    return Tokens(texts, vocabulary, word, start, end, bounds_of(counts)[chunks_by_text])


def _split_chunks(chunks: pl.Series, segment: Segmenter) -> tuple[Ints, pl.Series, Ints, Ints]:
    """Word ids, the vocabulary, each word's offset in its chunk, and the chunks' bounds."""
    piece, pieces = encode(chunks.str.extract_all(_PIECE).explode().drop_nulls())
    sizes = ints(pieces.str.len_chars())
    unspaced = pieces.str.contains(rf"^[{UNSPACED}]").to_numpy()
    whole = ~unspaced & ~pieces.str.contains(r"^\s").to_numpy()

    # The words of the distinct pieces: first those that are one word, then those that are cut.
    cut = segment(pieces.filter(unspaced)) if unspaced.any() else pieces.clear()
    words, vocabulary = encode(pl.concat([pieces.filter(whole), cut.alias(pieces.name)]))
    laid_out = np.concatenate((np.flatnonzero(whole), np.flatnonzero(unspaced)))
    word_starts = bounds_of(ints(vocabulary.str.len_chars())[words])
    word_bounds = np.searchsorted(word_starts, bounds_of(sizes[laid_out]))
    first, counts = np.zeros((2, len(pieces)), dtype=np.int64)
    first[laid_out], counts[laid_out] = word_bounds[:-1], np.diff(word_bounds)

    # Offsets count through all chunks laid end to end.
    first, counts = first[piece], counts[piece]
    picked = ranges(first, counts)
    starts = word_starts[picked] + np.repeat(bounds_of(sizes[piece])[:-1] - word_starts[first], counts)
    chunk_starts = bounds_of(ints(chunks.str.len_chars()))
    chunk_bounds = np.searchsorted(starts, chunk_starts)
    offsets = starts - np.repeat(chunk_starts[:-1], np.diff(chunk_bounds))
    return words[picked], vocabulary, offsets, chunk_bounds
