"""Every repeated fragment of a corpus, with how freely it combines and how firmly it holds together."""

from dataclasses import dataclass

import numpy as np

from miner.arrays import Floats, Ints, ranges
from tagger.suffixes import BREAK, Places, SuffixArray


@dataclass(frozen=True)
class Fragments:
    """Fragment 0 stands for any that occurs only once. The others come in order of length."""

    at: Places
    """Row `n` has, for each place, the fragment of `n + 1` symbols that starts there."""
    start: Ints
    """One of the places where each fragment occurs."""
    length: Ints
    count: Ints
    left_entropy: Floats
    right_entropy: Floats
    """Of the symbol beside it, in nats. Every break counts as a symbol of its own."""
    prefix: Places
    suffix: Places
    """The fragment without its last symbol, and without its first."""
    mutual_information: Floats
    """Pointwise, between its two parts at the cut where it is least."""

    @classmethod
    def of(cls, symbols: Places, longest: int) -> "Fragments":
        # The entropy beside a fragment comes from the fragments one symbol longer.
        at, start, length, count = _index(SuffixArray.of(symbols), longest + 1)
        longer = np.flatnonzero(length > 1)
        prefix, suffix = np.zeros((2, len(start)), dtype=np.int32)
        prefix[longer] = at[length[longer] - 2, start[longer]]
        suffix[longer] = at[length[longer] - 2, start[longer] + 1]

        log_count = np.log(count)
        left, right = (
            log_count - np.bincount(part[longer], (count * log_count)[longer], len(count)) / count
            for part in (suffix, prefix)
        )
        left[0] = right[0] = 0
        by_chance = np.zeros(len(count))
        for cut in range(1, longest):
            whole = np.flatnonzero(length > cut)
            first, second = at[cut - 1, start[whole]], at[length[whole] - cut - 1, start[whole] + cut]
            by_chance[whole] = np.maximum(by_chance[whole], log_count[first] + log_count[second])
        information = (log_count + np.log(max(np.sum(symbols != BREAK), 1)) - by_chance) * (length > 1)

        kept = slice(np.searchsorted(length, longest, side="right"))
        return cls(
            at=at[:longest],
            start=start[kept],
            length=length[kept],
            count=count[kept],
            left_entropy=left[kept].astype(np.float32),
            right_entropy=right[kept].astype(np.float32),
            prefix=prefix[kept],
            suffix=suffix[kept],
            mutual_information=information[kept].astype(np.float32),
        )


def _index(suffixes: SuffixArray, longest: int) -> tuple[Places, Ints, Ints, Ints]:
    at = np.zeros((longest, len(suffixes.symbols)), dtype=np.int32)
    starts, lengths, counts = [np.array([0])], [np.array([0])], [np.array([1])]
    for found in suffixes.repeats(longest):
        count = found.count.astype(np.int64)
        places = suffixes.order[ranges(found.low.astype(np.int64), count)]
        numbers = np.arange(len(count), dtype=np.int32) + sum(map(len, counts))
        at[found.length - 1, places] = np.repeat(numbers, count)
        starts.append(suffixes.order[found.low])
        lengths.append(np.full(len(count), found.length))
        counts.append(count)
    return at, np.concatenate(starts), np.concatenate(lengths), np.concatenate(counts)
