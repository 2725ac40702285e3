"""Ragged arrays: many short sequences held as one flat array and their bounds."""

from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Bools = NDArray[np.bool_]
Number = TypeVar("Number", bound=np.number)


def bounds_of(lengths: Ints | Bools) -> Ints:
    """Where each sequence starts in the flat array, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def owners(lengths: Ints) -> Ints:
    """For each item of the flat array, the number of its sequence."""
    return np.repeat(np.arange(len(lengths)), lengths)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each pair, concatenated."""
    bounds = bounds_of(lengths)
    return np.repeat(starts - bounds[:-1], lengths) + np.arange(bounds[-1])


def ints(column: pl.Series) -> Ints:
    return column.cast(pl.Int64).to_numpy()


def encode(values: pl.Series) -> tuple[Ints, pl.Series]:
    """Each string as an index into the distinct strings, which keep their order of first use."""
    distinct = values.unique(maintain_order=True)
    if distinct.is_empty():
        return np.zeros(0, dtype=np.int64), distinct
    return ints(values.cast(pl.Enum(distinct)).to_physical()), distinct


def first_of_each(groups: Ints) -> Ints:
    """Where each run of equal values starts."""
    return np.flatnonzero(np.diff(groups, prepend=groups[:1] - 1))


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
