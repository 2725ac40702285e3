"""What the filter sees when it decides whether a query holds a concept at all."""

import numpy as np

from miner.arrays import Floats, Ints, owners
from miner.batch import QueryBatch, Spans
from miner.classifier import Bag, Features
from miner.features import bags
from miner.labelling import ECHOES, echoes
from miner.vocabulary import KIND, KINDS, MARKER

_LONG = 9


def gate_features(batch: QueryBatch, best: Spans, numbers: Floats) -> Features:
    """The query's own words, with the `numbers` and the last word of its `best` candidate."""
    tokens, kind, core = batch.tokens, batch.kind, batch.core
    rows, length = np.arange(batch.size), np.minimum(tokens.lengths[: batch.size], _LONG)
    typed = np.arange(tokens.bounds[batch.size])
    typed_row = tokens.text[typed]
    previous_kind = np.where(typed > tokens.bounds[typed_row], kind[typed - 1], 0)
    last, head = core.stop - 1, _heads(batch, typed, typed_row)
    has_two = last > core.first
    last_unit = batch.vocabulary.units[batch.vocabulary.unit_bounds[tokens.word[last] + 1] - 1]
    return Features(
        np.column_stack((numbers, length / 4, *_list_titles(batch))).astype(np.float32),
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
            Bag(rows, kind[head] * len(ECHOES) + echoes(batch)[head]),
            _units(batch, typed_row, typed),
            _units(batch, rows, head),
            Bag(rows, batch.vocabulary.unit_row[last_unit]),
        ),
    )


def _heads(batch: QueryBatch, typed: Ints, row: Ints) -> Ints:
    """The last word of each core, or the one before its first link: `toys` in `toys for toddlers`."""
    head = batch.core.stop - 1
    inner = (typed > batch.core.first[row]) & (typed < head[row])
    links = np.flatnonzero(inner & (batch.kind[typed] == KIND["link"]))
    np.minimum.at(head, row[links], links - 1)
    return head


def _list_titles(batch: QueryBatch) -> list[Floats]:
    """Whether the titles announce lists, and how often."""
    first = batch.tokens.bounds[batch.first_title]
    markers = first + np.flatnonzero(MARKER[batch.kind[first:]])
    count = np.bincount(batch.owner[batch.tokens.text[markers]], minlength=batch.size).astype(np.float32)
    return [np.minimum(count, 1), np.minimum(count / np.maximum(batch.title_counts, 1), 3) / 2]


def _units(batch: QueryBatch, row: Ints, token: Ints) -> Bag:
    units, counts = batch.vocabulary.units_of(batch.tokens.word[token])
    return Bag(row[owners(counts)], batch.vocabulary.unit_row[units])
