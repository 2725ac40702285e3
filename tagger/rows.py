"""Rows of numbers of any length, end to end in one array, so that a batch of them is searched at once."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from miner.arrays import Bools, Ints, owners, ranges

Values = NDArray[np.floating]
Label = TypeVar("Label")


@dataclass(frozen=True)
class Rows:
    """Row `i` has the places from `bounds[i]` up to `bounds[i + 1]`. Each has an item and a value."""

    bounds: Ints
    items: Ints
    values: Values

    @classmethod
    def of(cls, owner: Ints, items: Ints, count: int, values: Values | None = None) -> Self:
        """`owner` has each item's row, and never falls."""
        bounds = owner.searchsorted(np.arange(count + 1))
        return cls(bounds, items, np.ones(len(items), np.float32) if values is None else values)

    @classmethod
    def of_lists(cls, lists: Sequence[Collection[Any]], numbers: Mapping[Any, int] | None = None) -> Self:
        """With `numbers`, the items are the numbers of what the lists hold."""
        bounds, flat = (
            np.fromiter(accumulate(map(len, lists), initial=0), np.int64),
            chain.from_iterable(lists),
        )
        items = np.fromiter(flat if numbers is None else map(numbers.__getitem__, flat), np.int64, bounds[-1])
        return cls(bounds, items, np.ones(len(items), np.float32))

    @classmethod
    def of_dicts(cls, dicts: Sequence[Mapping[Any, float]], numbers: Mapping[Any, int] | None = None) -> Self:
        values = np.fromiter(chain.from_iterable(each.values() for each in dicts), np.float64)
        return cls.of_lists(dicts, numbers).with_values(values)

    def with_values(self, values: Values) -> Self:
        return type(self)(self.bounds, self.items, values)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def sizes(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    @cached_property
    def owner(self) -> Ints:
        """The row of each place."""
        return owners(self.sizes)

    def row(self, row: int) -> dict[int, float]:
        part = slice(self.bounds[row], self.bounds[row + 1])
        return dict(zip(self.items[part].tolist(), self.values[part].tolist(), strict=True))

    def labelled(self, labels: Sequence[Label]) -> list[list[Label]]:
        """Each row, with the label of each item in its place."""
        flat = list(map(labels.__getitem__, self.items.tolist()))
        return [flat[start:stop] for start, stop in pairwise(self.bounds.tolist())]

    def spread(self, rows: Ints) -> tuple[Ints, Ints]:
        """For every place of these rows, which of `rows` it is in, and the place."""
        return spread(self.bounds[rows], self.sizes[rows])

    def at(self, rows: Ints, items: Ints) -> Values:
        """The value of each item in the row beside it, or 0."""
        if len(self) == 1:
            found: Values = (items[:, None] == self.items) @ self.values
            return found
        which, places = self.spread(rows)
        hits, values = self.items[places] == items[which], np.zeros(len(rows), self.values.dtype)
        values[which[hits]] = self.values[places[hits]]
        return values

    def holds_all(self, rows: Ints, others: "Rows", other_rows: Ints) -> Bools:
        """Whether each of these rows has a value for all the items of the other row beside it."""
        which, places = others.spread(other_rows)
        return ~marked(which[self.at(rows[which], others.items[places]) == 0], len(rows))

    def only(self, places: Ints | Bools) -> Self:
        return self.of(self.owner[places], self.items[places], len(self), self.values[places])

    def heaviest(self, count: int) -> Self:
        """The items of each row that have the highest values, none of them negative.

        Of equal ones, the earlier win.
        """
        # Such values are in the order of their bits.
        keys = (self.owner << 32) - self.values.astype(np.float32).view(np.int32)
        last = (self.bounds[:-1] + np.minimum(self.sizes, count) - 1)[self.owner]
        # A plain sort is many times quicker than a stable one, which is left only the heaviest.
        heavy = np.flatnonzero(keys <= np.sort(keys)[last])
        ordered = self.only(heavy[np.argsort(keys[heavy], kind="stable")])
        return ordered.only(ordered.leading(count))

    def leading(self, count: int) -> Ints:
        """The first so many places of each row."""
        return spread(self.bounds[:-1], np.minimum(self.sizes, count))[1]

    def transposed(self, count: int) -> "Rows":
        """For each of `count` items, the rows that have it."""
        order = np.argsort(self.items, kind="stable")
        return Rows.of(self.items[order], self.owner[order], count, self.values[order])

    def matrix(self, columns: int) -> Any:
        from scipy.sparse import csr_array

        arrays = self.values.astype(np.float32), self.items.astype(np.int32), self.bounds.astype(np.int32)
        return csr_array(arrays, (len(self), columns))


class Bags(Rows):
    """A batch's rows, which are few and asked about often: they are laid out as a full table."""

    def at(self, rows: Ints, items: Ints) -> Values:
        columns, table = self._table
        values: Values = table.take(rows * table.shape[1] + columns.take(items, mode="clip"))
        return values

    def products(self, rows: Ints, others: Rows, other_rows: Ints) -> Values:
        """The inner product of each of these rows with the other row beside it."""
        (columns, table), sizes = self._table, others.sizes[other_rows]
        places = ranges(others.bounds[other_rows], sizes)
        cells = (rows * table.shape[1]).repeat(sizes)
        cells += columns.take(others.items.take(places), mode="clip")
        terms = np.zeros(len(places) + 1)
        np.multiply(table.take(cells), others.values.take(places), out=terms[:-1])
        totals: Values = np.add.reduceat(terms, sizes.cumsum() - sizes) * (sizes > 0)
        return totals

    @cached_property
    def _table(self) -> tuple[NDArray[np.int32], Values]:
        """Each item's column, and the table. All items that no row has share column 0."""
        columns = np.zeros(self.items.max(initial=0) + 2, np.int32)
        places = np.arange(len(self.items))
        columns[self.items] = places
        distinct = self.items[columns[self.items] == places]
        columns[distinct] = np.arange(1, len(distinct) + 1)
        table = np.zeros((len(self), len(distinct) + 1), np.float32)
        table[self.owner, columns[self.items]] = self.values
        return columns, table


def spread(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """For every number of these ranges, which range it is in, and the number."""
    which = np.arange(len(sizes)).repeat(sizes)
    return which, np.arange(len(which)) + (starts + sizes - np.add.accumulate(sizes))[which]


def sums(groups: Ints, values: Values | Bools, count: int) -> Values:
    return np.bincount(groups, values, count).astype(np.float64, copy=False)


def maxima(groups: Ints, values: Values, count: int) -> Values:
    """The highest value in each of `count` groups, and at least 0."""
    highest = np.zeros(count, values.dtype)
    np.maximum.at(highest, groups, values)
    return highest


def marked(places: Ints, count: int) -> Bools:
    marks = np.zeros(count, np.bool_)
    marks[places] = True
    return marks


def distinct_pairs(*pairs: tuple[Ints, Ints]) -> tuple[Ints, Ints]:
    """Each of these pairs once, in order."""
    keys = np.sort(np.concatenate([*(pair_keys(*each) for each in pairs), [-1]]))
    keys = keys[1:][keys[1:] > keys[:-1]]
    return keys >> 32, keys & 0xFFFFFFFF


def pair_keys(left: Ints, right: Ints) -> Ints:
    """One number for each pair, which sorts as the pairs do."""
    return left << 32 | right
