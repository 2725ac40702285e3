"""64-bit keys, equal for phrases that differ only in case, width, inflection, spaces or hyphens.

A key is a polynomial in the characters of the stems, so the key of any span of words follows from
running sums, and does not depend on where a segmenter put the boundaries between the words.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.arrays import Bools, Ints, bounds_of, ints

Keys = NDArray[np.uint64]
NO_KEYS: Keys = np.zeros(0, dtype=np.uint64)

# Any large odd numbers will do: an odd one has an inverse modulo 2**64. Saved filters hold keys.
BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(BASE, -1, 2**64)
_DOCUMENT_SALT = np.uint64(0xC2B2AE3D27D4EB4F)


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), dtype=np.uint32)


def _running_products(factors: Keys) -> Keys:
    return np.cumprod(np.concatenate((np.ones(1, np.uint64), factors)))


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


def find(keys: Keys, known: Keys) -> tuple[Ints, Bools]:
    """Each key's place among the sorted `known` keys, and whether it is really there."""
    if not len(known):
        return np.zeros(len(keys), np.int64), np.zeros(len(keys), np.bool_)
    # Searching in order keeps the table in the processor's cache.
    order = np.argsort(keys)
    place = np.empty(len(keys), np.int64)
    place[order] = np.searchsorted(known, keys[order]).clip(max=len(known) - 1)
    return place, known[place] == keys


@dataclass(frozen=True)
class Tally:
    """A sum for each key."""

    keys: Keys
    sums: NDArray[np.float32]

    @classmethod
    def of(cls, keys: Keys, amounts: NDArray[np.generic] | None = None) -> "Tally":
        distinct, place = np.unique(keys, return_inverse=True)
        return cls(distinct, np.bincount(place, amounts).astype(np.float32))  # type: ignore[arg-type]

    def __add__(self, other: "Tally") -> "Tally":
        return Tally.of(np.concatenate((self.keys, other.keys)), np.concatenate((self.sums, other.sums)))

    def __getitem__(self, keys: Keys) -> NDArray[np.float32]:
        place, found = find(keys, self.keys)
        sums = np.zeros(len(keys), np.float32)
        sums[found] = self.sums[place[found]]
        return sums
