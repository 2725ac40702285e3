"""What the filter sees when it decides whether a query holds a concept at all."""

import numpy as np

from miner.arrays import Floats, Ints, owners, ranges
from miner.batch import QueryBatch, Spans
from miner.classifier import Bag, Features
from miner.features import bags, title_counts
from miner.labelling import ECHOES, echoes
from miner.vocabulary import KINDS, MARKER


def gate_features(batch: QueryBatch, best: Spans, numbers: Floats) -> Features:
    """The query's own words, and the `numbers` and words of its `best` candidate."""
    tokens, kind = batch.tokens, batch.kind
    rows, queries, core = np.arange(batch.size), batch.queries(), batch.core
    typed = np.arange(queries.stop[-1])
    typed_row = tokens.text[typed]
    has_second = core.stop - core.first > 1
    previous = np.where(typed > queries.first[typed_row], kind[typed - 1], 0)
    # What stands before the first link word is the head of "toys for toddlers".
    head = core.stop - 1
    links = np.flatnonzero(
        (kind[typed] == KINDS.index("link")) & (typed > core.first[typed_row]) & (typed < head[typed_row])
    )[::-1]
    head[typed_row[links]] = links - 1

    lengths = np.minimum(tokens.lengths[: batch.size], 9)
    titles = np.arange(tokens.bounds[batch.first_title], len(kind))
    unasked = titles[
        (batch.foreign[titles] > 0) & np.diff(batch.owner, prepend=-1).astype(bool)[tokens.text[titles]]
    ]
    unasked_row = batch.owner[tokens.text[unasked]]
    marked = np.bincount(batch.owner[tokens.text[titles[MARKER[kind[titles]]]]], minlength=batch.size)
    extra = np.column_stack(
        [lengths / 4, marked > 0, np.minimum(marked / np.maximum(title_counts(batch), 1), 3) / 2]
    )
    return Features(
        np.hstack((numbers, extra), dtype=np.float32),
        (
            *bags(batch, typed_row, typed),
            *bags(batch, rows, core.first),
            *bags(batch, rows, core.stop - 2, has_second),
            *bags(batch, rows, core.stop - 1),
            *bags(batch, rows, head),
            *bags(batch, rows, best.stop - 1),
            Bag(typed_row, previous * len(KINDS) + kind[typed]),
            Bag(rows, kind[core.stop - 2] * has_second * len(KINDS) + kind[core.stop - 1]),
            Bag(rows, lengths * len(KINDS) + kind[core.stop - 1]),
            Bag(rows, echoes(batch)[head] + len(ECHOES) * kind[head]),
            _units(batch, typed_row, typed),
            _units(batch, rows, head),
            Bag(
                rows,
                batch.vocabulary.unit_row[
                    batch.vocabulary.units[batch.vocabulary.unit_bounds[tokens.word[core.stop - 1] + 1] - 1]
                ],
            ),
        ),
    )


def _units(batch: QueryBatch, row: Ints, token: Ints) -> Bag:
    vocabulary, word = batch.vocabulary, batch.tokens.word[token]
    counts = np.diff(vocabulary.unit_bounds)[word]
    units = vocabulary.units[ranges(vocabulary.unit_bounds[word], counts)]
    return Bag(row[owners(counts)], vocabulary.unit_row[units])
