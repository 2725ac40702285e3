"""Every repeated run of symbols in a corpus, from its suffix array. Symbols may be words or characters."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from miner.arrays import Bools

# Half the memory of the usual 64 bits, which matters at ten million symbols.
Places = NDArray[np.int32]

_FILTERED_AT_ONCE = 1_000_000

BREAK = 0
"""The symbol that ends a sentence or a document. No repeat holds it."""


@dataclass(frozen=True)
class Repeats:
    """The distinct runs of one length that occur more than once.

    Run `i` starts at each of `suffixes.order[low[i] : low[i] + count[i]]`.
    """

    length: int
    low: Places
    count: Places
    varies_right: Bools
    """Is not always followed by the same symbol. A break differs from everything, other breaks too."""


@dataclass(frozen=True)
class SuffixArray:
    symbols: Places
    order: Places
    """The start of each suffix, in sorted order."""
    shared: Places
    """How many symbols each sorted suffix shares with the next one, before any break."""

    @classmethod
    def of(cls, symbols: Places) -> "SuffixArray":
        """For positive symbols and breaks. The last symbol must be a break."""
        from pydivsufsort import kasai

        symbols = np.require(symbols, np.int32, ["C", "W"])
        if not len(symbols):
            return cls(symbols, symbols, symbols)
        order = _sort_suffixes(symbols)
        shared = kasai(symbols, order)
        place = np.arange(len(symbols), dtype=np.int32)
        room = np.minimum.accumulate(np.where(symbols == BREAK, place, len(symbols))[::-1])[::-1]
        room -= place
        return cls(symbols, order, np.minimum(shared, room[order], out=shared))

    def repeats(self, longest: int) -> Iterator[Repeats]:
        """The repeats of each length from 1 up to `longest`."""
        pairs = np.flatnonzero(self.shared).astype(np.int32)
        for length in range(1, longest + 1):
            if not len(pairs):
                return
            shared = self.shared[pairs]
            starts = np.flatnonzero(np.diff(pairs, prepend=np.int32(-2)) > 1)
            count = np.diff(starts, append=len(pairs)).astype(np.int32) + 1
            yield Repeats(length, pairs[starts], count, np.minimum.reduceat(shared, starts) == length)
            pairs = pairs[shared > length]

    def maximal_repeats(self, longest: int) -> Iterator[Repeats]:
        """The repeats that no longer run contains with the same count."""
        before = self.symbols[self.order - 1]
        changes = np.cumsum((before != np.roll(before, 1)) | (before == BREAK), dtype=np.int32)
        del before
        for found in self.repeats(longest):
            varies_left = changes[found.low + found.count - 1] > changes[found.low]
            maximal = varies_left & found.varies_right
            yield Repeats(found.length, found.low[maximal], found.count[maximal], found.varies_right[maximal])


def _sort_suffixes(symbols: Places) -> Places:
    """divsufsort sorts bytes. Left to pack the symbols itself, it would take over twice the memory."""
    from pydivsufsort import divsufsort

    width = max(1, -(-int(symbols.max()).bit_length() // 8))
    order = divsufsort(symbols.astype(">u4").view(np.uint8).reshape(-1, 4)[:, -width:].flatten())
    parts = np.array_split(order, 1 + len(order) // _FILTERED_AT_ONCE)
    return np.concatenate([part[part % width == 0] // width for part in parts])
