"""64-bit keys, equal for phrases that differ only in case, width, inflection, spaces or hyphens.

A key is a polynomial in the characters of the stems, so the key of any span of words follows from
running sums, and does not depend on where a segmenter put the boundaries between the words.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.arrays import Bools, Floats, Ints, bounds_of, ints

Keys = NDArray[np.uint64]

# Any large odd numbers will do: an odd one has an inverse modulo 2**64. Saved filters hold keys.
BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(BASE, -1, 2**64)
_DOCUMENT_SALT = np.uint64(0xC2B2AE3D27D4EB4F)
# Leaves under one key in four in a contested slot.
_SLOTS_PER_KEY = 4


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), dtype=np.uint32)


def _running_products(factors: Keys) -> Keys:
    return np.cumprod(np.concatenate((np.ones(1, np.uint64), factors)), dtype=np.uint64)


def _powers(base: int, highest: int) -> Keys:
    return _running_products(np.full(highest, base, dtype=np.uint64))


@dataclass(frozen=True)
class SpanKeys:
    """Gives the key of any span of a sequence in constant time."""

    sums: Keys
    inverses: Keys

    @classmethod
    def over(cls, keys: Keys, sizes: Ints) -> "SpanKeys":
        """For a sequence of pieces with these keys and numbers of characters."""
        longest = int(sizes.max(initial=0))
        shifts = _running_products(_powers(BASE, longest)[sizes])
        sums = np.cumsum(np.concatenate((np.zeros(1, np.uint64), keys * shifts[:-1])))
        return cls(sums, _running_products(_powers(_INVERSE, longest)[sizes]))

    def __call__(self, first: Ints, stop: Ints) -> Keys:
        return (self.sums[stop] - self.sums[first]) * self.inverses[first]


def keys_of(stems: pl.Series) -> Keys:
    characters = code_points("".join(stems.to_list())).astype(np.uint64)
    bounds = bounds_of(ints(stems.str.len_chars()))
    return SpanKeys.over(characters, np.ones(len(characters), np.int64))(bounds[:-1], bounds[1:])


def in_document(keys: Keys, document: Ints) -> Keys:
    """Keys that are equal only within one document."""
    return keys + document.astype(np.uint64) * _DOCUMENT_SALT


def group(keys: Keys) -> tuple[Ints, Ints]:
    """Each key's group, and each group's first member. Groups are numbered in order of first use."""
    order = np.argsort(keys)
    ordered = keys[order]
    starts = np.flatnonzero(np.concatenate(([True], ordered[1:] != ordered[:-1]))[: len(keys)])
    leader = np.empty(len(keys), dtype=np.int64)
    leader[order] = np.repeat(np.minimum.reduceat(order, starts), np.diff(starts, append=len(keys)))
    leads = leader == np.arange(len(keys))
    return (np.cumsum(leads) - 1)[leader], np.flatnonzero(leads)


@dataclass(frozen=True)
class KeySet:
    keys: Keys
    """Distinct and sorted."""

    def __len__(self) -> int:
        return len(self.keys)

    def _slots(self, keys: Keys) -> Ints:
        bits = (_SLOTS_PER_KEY * len(self) + 1).bit_length()
        return (keys * np.uint64(BASE) >> np.uint64(64 - bits)).view(np.int64)

    @cached_property
    def _table(self) -> NDArray[np.int32]:
        """A hash table of places, several times faster than a binary search. -1 marks a contested slot."""
        table = np.zeros(1 << (_SLOTS_PER_KEY * len(self) + 1).bit_length(), dtype=np.int32)
        slots, places = self._slots(self.keys), np.arange(len(self))
        table[slots] = places
        table[slots[table[slots] != places]] = -1
        return table

    def places(self, keys: Keys) -> NDArray[np.int32]:
        """Where each key is in the set, or -1."""
        if not len(self):
            return np.full(len(keys), -1, dtype=np.int32)
        place = self._table[self._slots(keys)]
        contested = np.flatnonzero(place < 0)
        place[contested] = np.searchsorted(self.keys[:-1], keys[contested])
        return np.where(self.keys.take(place) == keys, place, np.int32(-1))

    def holds(self, keys: Keys) -> Bools:
        return self.places(keys) >= 0


NO_KEYS = KeySet(np.zeros(0, dtype=np.uint64))


@dataclass(frozen=True)
class Tally(KeySet):
    """A sum for each key, and 0 for all others."""

    sums: Floats

    @classmethod
    def of(cls, keys: Keys, amounts: NDArray[Any] | None = None) -> "Tally":
        if amounts is None:
            distinct, sums = np.unique(keys, return_counts=True)
        else:
            distinct, place = np.unique(keys, return_inverse=True)
            sums = np.bincount(place, amounts)
        return cls(distinct, sums.astype(np.float32))

    def __getitem__(self, keys: Keys) -> Floats:
        return at_places(self.sums, self.places(keys))


def at_places(values: Floats, places: NDArray[np.int32]) -> Floats:
    """The value at each place, and 0 for -1."""
    return values.take(places) * (places >= 0) if len(values) else np.zeros(len(places), dtype=np.float32)
