"""What the CRFs see of each token: a small integer code for each feature template."""

from collections.abc import Iterator

import numpy as np

from miner.arrays import Bools, Ints, bounds_of, ranges
from miner.batch import ONE, Masks, QueryBatch, Spans
from miner.vocabulary import KINDS, MARKER, PUNCTUATION

# How much of a word the other side has: the query for a title's word, the titles for a query's.
ECHOES = ("edge", "no titles", "none", "part", "whole", "in every title")
_FAR = 7


def echoes(batch: QueryBatch) -> Ints:
    """Each token's place in `ECHOES`."""
    echo: Ints = 2 + (batch.covers != 0) + (batch.foreign == 0).astype(np.int64)
    titles = batch.tokens.bounds[batch.first_title]
    query, covers = batch.owner[batch.tokens.text[:titles]], batch.covers[:titles]
    some, every = (masks[query] for masks in batch.titled)
    level = 2 + (covers & some != 0) + (covers & ~some == 0) + (covers & ~every == 0)
    echo[:titles] = np.where(batch.title_counts[query] > 0, level, 1)
    return echo


def token_codes(batch: QueryBatch) -> Iterator[Ints]:
    """One array for each template, in the order of a CRF's weight tables."""
    tokens, kind = batch.tokens, batch.kind
    starts, lasts = tokens.bounds[:-1], tokens.bounds[1:] - 1

    def before(values: Ints) -> Ints:
        shifted = np.roll(values, 1)
        shifted[starts] = 0
        return shifted

    def after(values: Ints) -> Ints:
        shifted = np.roll(values, -1)
        shifted[lasts] = 0
        return shifted

    word, echo = batch.vocabulary.row[tokens.word], echoes(batch)
    kind_before, kind_after = before(kind), after(kind)
    echo_before, echo_after = before(echo), after(echo)
    yield word * len(ECHOES) + echo
    yield word
    yield before(word)
    yield after(word)
    yield kind * len(ECHOES) + echo
    yield kind_before * len(ECHOES) + echo_before
    yield kind_after * len(ECHOES) + echo_after
    yield before(kind_before)
    yield after(kind_after)
    yield kind_before * len(KINDS) + kind
    yield kind * len(KINDS) + kind_after
    yield (echo_before * len(ECHOES) + echo) * len(ECHOES) + echo_after

    ends = _query_ends(batch)
    yield (before(ends) * 4 + ends) * 4 + after(ends)

    place = np.arange(len(word)) - starts[tokens.text]
    remaining = lasts[tokens.text] - np.arange(len(word))
    yield np.minimum(place, _FAR) * (_FAR + 1) + np.minimum(remaining, _FAR)

    def count_before(flags: Bools) -> Ints:
        total = bounds_of(flags)
        count: Ints = total[:-1] - total[starts][tokens.text]
        return count.clip(max=2)

    markers, marks = count_before(MARKER[kind]), count_before(PUNCTUATION[kind])
    yield ((markers * 3 + marks) * 3 + count_before(ends & 1 != 0)) * 3 + count_before(ends & 2 != 0)

    touches = (before(tokens.end) == tokens.start).astype(np.int64)
    in_core = _flags(batch.core, len(word))
    yield (((before(in_core) * 2 + in_core) * 2 + after(in_core)) * 2 + touches) * 2 + after(touches)


def _query_ends(batch: QueryBatch) -> Ints:
    """Two bits for each token: whether it holds the first unit of its query's content, and the last."""
    first, last = lowest(batch.content), highest(batch.content)
    query = batch.owner[batch.tokens.text]
    ends: Ints = (batch.covers & first[query] != 0) + 2 * (batch.covers & last[query] != 0)
    return ends


def lowest(masks: Masks) -> Masks:
    return masks & (~masks + ONE)


def highest(masks: Masks) -> Masks:
    for shift in (1, 2, 4, 8, 16, 32):
        masks = masks | masks >> np.uint64(shift)
    return masks ^ masks >> ONE


def _flags(spans: Spans, count: int) -> Ints:
    flags = np.zeros(count, dtype=np.int64)
    flags[ranges(spans.first, spans.stop - spans.first)] = 1
    return flags
