"""Ragged arrays: many short sequences held as one flat array and their bounds."""

from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.numbering import number_rows

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Bools = NDArray[np.bool_]
Number = TypeVar("Number", bound=np.number)


def bounds_of(lengths: Ints | Bools) -> Ints:
    """Where each sequence starts in the flat array, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=bounds[1:])
    return bounds


def owners(lengths: Ints) -> Ints:
    """For each item of the flat array, the number of its sequence."""
    return np.repeat(np.arange(len(lengths)), lengths)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each pair, concatenated."""
    bounds = bounds_of(lengths)
    places = np.repeat(starts - bounds[:-1], lengths)
    places += np.arange(bounds[-1])
    return places


def ints(column: pl.Series) -> Ints:
    return column.cast(pl.Int64).to_numpy()


def encode(values: pl.Series) -> tuple[Ints, pl.Series]:
    """Each string as an index into the distinct strings, which keep their order of first use."""
    numbers, first_rows = number_rows(values)
    return numbers, values.gather(first_rows)


def as_lists(items: pl.Series, owner: Ints, count: int) -> pl.Series:
    """A list for each of `count` owners, from items that are in order of `owner`."""
    rows = pl.DataFrame({"owner": owner, "item": items}).set_sorted("owner")
    lists = rows.group_by("owner", maintain_order=True).agg("item")["item"]
    has_items = np.bincount(owner, minlength=count) > 0
    if has_items.all():
        return lists
    places = np.where(has_items, np.cumsum(has_items) - 1, len(lists))
    return lists.append(pl.Series([[]], dtype=lists.dtype)).gather(places)


def first_of_each(groups: Ints) -> Ints:
    """Where each run of equal values starts."""
    opens = np.ones(len(groups), np.bool_)
    np.not_equal(groups[1:], groups[:-1], out=opens[1:])
    return np.flatnonzero(opens)


def heads_of_each(groups: Ints, count: int) -> Ints:
    """The first `count` places of each run of equal values."""
    starts = first_of_each(groups)
    return ranges(starts, np.minimum(np.diff(starts, append=len(groups)), count))


def best_of_each(groups: Ints, scores: NDArray[np.floating]) -> Ints:
    """In each run of equal groups, the first place that has the run's highest score."""
    starts = first_of_each(groups)
    highest = np.repeat(np.maximum.reduceat(scores, starts), np.diff(starts, append=len(groups)))
    places = np.flatnonzero(scores == highest)
    return places[first_of_each(groups[places])]


def padded(rows: NDArray[Number], size: int) -> NDArray[Number]:
    """The rows, then zeros up to `size` rows."""
    return np.concatenate((rows, np.zeros((size - len(rows), *rows.shape[1:]), dtype=rows.dtype)))
