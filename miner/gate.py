"""What the filter sees when it decides whether a query holds a concept at all."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from miner.arrays import Floats, Ints, owners, ranges
from miner.batch import QueryBatch, Spans
from miner.classifier import Bag, Features
from miner.features import Column, bags
from miner.labelling import ECHOES, echoes
from miner.vocabulary import KIND, KINDS, MARKER, UNKNOWN_WORD, any_of, rows_of

HINT_SCALE = 16
_LONG = 9
_SPELT_OUT = any_of("unknown", "plural", "NNP")


@dataclass(frozen=True)
class WordHints:
    """How much each of a language's common words speaks for a concept."""

    words: tuple[str, ...]
    log_odds: NDArray[np.int8]
    """Times `HINT_SCALE`. It has a row for each word and a column for each place in `hinted_tokens`."""


def gate_features(batch: QueryBatch, best: Spans, numbers: Floats, hints: WordHints) -> Features:
    """The query's own words, with the `numbers` and the last word of its `best` candidate."""
    tokens, kind, core = batch.tokens, batch.kind, batch.core
    rows, length = np.arange(batch.size), np.minimum(tokens.lengths[: batch.size], _LONG)
    typed = np.arange(tokens.bounds[batch.size])
    typed_row = tokens.text[typed]
    previous_kind = np.where(typed > tokens.bounds[typed_row], kind[typed - 1], 0)
    last, head = core.stop - 1, head_tokens(batch)
    echo = echoes(batch)
    has_two = last > core.first
    last_unit = batch.vocabulary.units[batch.vocabulary.unit_bounds[tokens.word[last] + 1] - 1]
    more = [length / 4, *_list_titles(batch), *_hints(batch, hints)]
    return Features(
        np.column_stack((numbers, *more)).astype(np.float32),
        (
            *bags(batch, typed_row, typed),
            *bags(batch, rows, core.first),
            *bags(batch, rows, last - 1, has_two),
            *bags(batch, rows, last),
            *bags(batch, rows, head),
            *bags(batch, rows, best.stop - 1),
            Bag(typed_row, previous_kind * len(KINDS) + kind[typed]),
            Bag(rows, kind[last - 1] * has_two * len(KINDS) + kind[last]),
            Bag(rows, length * len(KINDS) + kind[last]),
            Bag(rows, kind[head] * len(ECHOES) + echo[head]),
            Bag(typed_row, kind[typed] * len(ECHOES) + echo[typed]),
            _units(batch, typed_row, typed),
            _units(batch, rows, head),
            Bag(rows, batch.vocabulary.unit_row[last_unit]),
        ),
    )


def hinted_tokens(batch: QueryBatch) -> list[tuple[Ints, Ints]]:
    """Queries and their tokens in each place that has hints: anywhere in the core, its head, its end."""
    rows, lengths = np.arange(batch.size), batch.core.stop - batch.core.first
    anywhere = owners(lengths), ranges(batch.core.first, lengths)
    return [anywhere, (rows, head_tokens(batch)), (rows, batch.core.stop - 1)]


def _hints(batch: QueryBatch, hints: WordHints) -> list[Column]:
    word_row = rows_of(batch.tokens.vocabulary, hints.words)
    places = [(query, word_row[batch.tokens.word[token]]) for query, token in hinted_tokens(batch)]
    sums = [
        np.bincount(query, hints.log_odds[word, column]) / HINT_SCALE
        for column, (query, word) in enumerate(places)
    ]
    unknown = [np.minimum(np.bincount(query, word == UNKNOWN_WORD), 3) for query, word in places]
    # A rare word that no clicked title has is mostly a misspelling that could not be corrected.
    query, token = hinted_tokens(batch)[0]
    rare = (word_row[batch.tokens.word[token]] == UNKNOWN_WORD) & _SPELT_OUT[batch.kind[token]]
    stray = np.bincount(query, rare & (batch.covers[token] & batch.titled[0][query] == 0)) > 0
    return [*sums, np.sum(sums, axis=0) / 2, *unknown, stray, stray & (batch.title_counts > 0)]


def head_tokens(batch: QueryBatch) -> Ints:
    """The last word of each core, or the one before its first link: `toys` in `toys for toddlers`."""
    head = batch.core.stop - 1
    lengths = np.maximum(head - batch.core.first - 1, 0)
    inner, query = ranges(batch.core.first + 1, lengths), owners(lengths)
    links = batch.kind[inner] == KIND["link"]
    np.minimum.at(head, query[links], inner[links] - 1)
    return head


def _list_titles(batch: QueryBatch) -> list[Column]:
    """Whether the titles announce lists, and how often."""
    first = batch.tokens.bounds[batch.first_title]
    markers = first + np.flatnonzero(MARKER[batch.kind[first:]])
    count = np.bincount(batch.owner[batch.tokens.text[markers]], minlength=batch.size)
    return [np.minimum(count, 1), np.minimum(count / np.maximum(batch.title_counts, 1), 3) / 2]


def _units(batch: QueryBatch, row: Ints, token: Ints) -> Bag:
    units, counts = batch.vocabulary.units_of(batch.tokens.word[token])
    return Bag(row[owners(counts)], batch.vocabulary.unit_row[units])
