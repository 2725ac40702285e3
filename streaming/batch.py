"""Clicks on their way into the store, with each distinct text held once."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from miner.arrays import bounds_of, encode, ints
from miner.numbering import number_rows
from miner.text import change_matching, fold_column, squeeze
from miner.threads import both
from streaming.user_ids import NO_USER_IDS
from streaming.users import user_tokens

TEXTS = ["query", "title", "document"]


@dataclass(frozen=True)
class ClickBatch:
    pairs: pl.DataFrame
    """What was searched for and clicked: `key`, `query`, `title`, `document`."""
    rows: pl.DataFrame
    """The events: `pair` (a row of `pairs`), `offset`, `day`, `user` (a token), `clicks`, `searches`.

    The loop also needs the columns that `from_source` adds. No source and offset may come twice in a
    batch, and no query's rows from one source may come in a later batch than rows with higher offsets.
    """

    @classmethod
    def of(cls, clicks: pl.DataFrame, user_key: bytes | None) -> "ClickBatch":
        """From a frame in the schema `miner.clicks.CLICKS`. The key is needed if it has user ids."""

        def numbered_pairs() -> tuple[pl.DataFrame, pl.Series]:
            numbers, first_rows = number_rows(clicks.select(TEXTS))
            pairs = clicks.select(TEXTS)[first_rows]
            spelling, spellings = encode(pairs["query"])
            keys = change_matching(fold_column(spellings), " ", squeeze)
            return pairs.with_columns(key=keys.gather(spelling)), pl.Series(numbers, dtype=pl.UInt32)

        def events() -> pl.DataFrame:
            user = user_tokens(clicks["user"], user_key) if user_key else pl.lit(None, pl.Int64)
            return clicks.select("offset", "clicks", "searches", day=pl.col("time").dt.date(), user=user)

        numbered, rows = both(numbered_pairs, events)
        pairs, pair = numbered
        return cls(pairs, rows.with_columns(pair=pair))

    def from_source(
        self, source: str | pl.Expr, *, has_users: bool | None, holds_totals: bool = False
    ) -> "ClickBatch":
        """Say where the rows come from, and whether that source has user ids and holds totals.

        In a source with user ids, a row without one counts as no user: it could be anyone.
        None stands for a stream that has shown no id so far.
        """
        name = pl.lit(source) if isinstance(source, str) else source
        proviso = name if holds_totals else pl.lit(NO_USER_IDS if has_users is None else None)
        rows = self.rows.with_columns(
            source=name.cast(pl.Categorical),
            is_anonymous=pl.lit(not has_users),
            proviso=proviso.cast(pl.Categorical),
        )
        return ClickBatch(self.pairs, rows)

    @classmethod
    def concat(cls, batches: Sequence["ClickBatch"]) -> "ClickBatch":
        starts = bounds_of(np.array([len(batch.pairs) for batch in batches]))
        rows = [
            batch.rows.with_columns(pl.col("pair") + int(start))
            for batch, start in zip(batches, starts, strict=False)
        ]
        return cls(pl.concat([batch.pairs for batch in batches], rechunk=True), pl.concat(rows, rechunk=True))

    def with_pairs(self, wanted: pl.Series) -> "ClickBatch":
        """The part of the batch for which `wanted`, a mask over its pairs, is true."""
        rows = self.rows.filter(wanted.gather(self.rows["pair"]))
        renumbered = wanted.cum_sum().gather(rows["pair"]) - 1
        return ClickBatch(self.pairs.filter(wanted), rows.with_columns(pair=renumbered))

    def parts(self, most_queries: int) -> Iterator["ClickBatch"]:
        """The batch shared out by query, in parts of about equal size."""
        numbers, keys = encode(self.pairs["key"])
        count = math.ceil(len(keys) / most_queries)
        if count == 1:
            yield self
            return
        # Neighbouring keys are of one language, and go to the same pages of a store.
        part_of_pair = ((ints(keys.rank("ordinal")) - 1) * count // max(len(keys), 1))[numbers]
        for part in range(count):
            yield self.with_pairs(pl.Series(part_of_pair == part))

    def since(self, first_day: date) -> "ClickBatch":
        """Without the rows of earlier days. Undated rows stay."""
        is_old = (self.rows["day"] < first_day).fill_null(False)
        return ClickBatch(self.pairs, self.rows.filter(~is_old)) if is_old.any() else self

    def keys(self) -> pl.Series:
        return self.pairs["key"].unique()
