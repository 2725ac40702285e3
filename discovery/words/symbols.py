"""A corpus as numbered symbols: characters where a script has no spaces, and words where it has."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from miner.arrays import Ints, encode, owners, ranges
from miner.text import UNSPACED, fold
from tagger.suffixes import BREAK, Places

_SPACED = rf"[\p{{L}}\p{{M}}\p{{N}}--[{UNSPACED}]]"
_SYMBOL = rf"{_SPACED}+(?:['’]{_SPACED}+)?|[^ ]"
# Bounds the memory that symbols take while they are strings.
TEXTS_PER_BATCH = 20_000


@dataclass(frozen=True)
class Symbols:
    numbers: Places
    """Punctuation, numbers and the end of each text are breaks."""
    spellings: pl.Series
    """By number, folded."""

    @classmethod
    def of(cls, texts: pl.Series) -> "Symbols":
        # A space parts the words of a spaced script, but beside any other script it ends a run.
        texts = texts.str.replace_all(rf"([{UNSPACED}]) ", "$1\n") + "\n"
        numbers, spellings = [np.zeros(0, dtype=np.int32)], pl.Series([""])
        for start in range(0, len(texts), TEXTS_PER_BATCH):
            batch = texts.slice(start, TEXTS_PER_BATCH)
            spelling, distinct = encode(batch.str.extract_all(_SYMBOL).explode())
            folded = fold(pl.lit(distinct))
            letters = pl.select(pl.when(folded.str.contains(r"\p{L}")).then(folded).otherwise(pl.lit("")))
            number, merged = encode(pl.concat([spellings, letters.to_series().alias("")]))
            numbers.append(number[len(spellings) :].astype(np.int32)[spelling])
            spellings = merged
        return cls(np.concatenate(numbers), spellings)

    def runs(self) -> tuple[Ints, Ints]:
        """The start and length of each stretch between breaks."""
        edges = np.diff((self.numbers != BREAK).astype(np.int8), prepend=np.int8(0))
        starts = np.flatnonzero(edges == 1)
        return starts, np.flatnonzero(edges == -1) - starts

    def spell(self, starts: Ints, lengths: Ints) -> pl.Series:
        """The text of each fragment."""
        numbers = self.numbers[ranges(starts, lengths)]
        symbols = pl.DataFrame({"fragment": owners(lengths), "symbol": self.spellings.gather(numbers)})
        spaced = symbols.group_by("fragment", maintain_order=True).agg(pl.col("symbol").str.join(" "))
        return spaced["symbol"].str.replace_all(rf" ?([{UNSPACED}]) ?", "$1")
