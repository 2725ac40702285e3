"""Clicks as the ingest loop receives them, whatever file or message they came from."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

import polars as pl

CLICKS = pl.Schema(
    {
        # Rises through a source, and is the same whenever that source, or a longer copy, is read again.
        "offset": pl.Int64(),
        # Both have been through `miner.text.tidy`. A query is never null, empty or private.
        "query": pl.String(),
        "title": pl.String(),
        # The document's id, else its URL in canonical form, else null.
        "document": pl.String(),
        "user": pl.String(),
        "time": pl.Datetime("us", "UTC"),
        # A search that led to no click has 0 clicks.
        "clicks": pl.Int64(),
        "searches": pl.Int64(),
    }
)


@dataclass
class ReadReport:
    """What reading a source found. It is complete once the source's batches are used up."""

    rows: int = 0
    """Usable and dropped rows together."""
    dropped: Counter[str] = field(default_factory=Counter)
    """Rows dropped, by cause."""
    examples: dict[str, str] = field(default_factory=dict)
    """For each cause, the first such row: its file, its line number and its masked text."""
    unfinished: int | None = None
    """The offset of a last line of CSV or plain text that has no line end. It may have been cut short
    and still look whole, so a longer copy of the file can differ in this row."""


class ClickSource(Protocol):
    """One log: a file, standard input, a data frame or an iterable of rows."""

    @property
    def name(self) -> str: ...

    @property
    def report(self) -> ReadReport: ...

    @property
    def holds_totals(self) -> bool:
        """Whether rows are sums over a period, so that another export may count the same clicks."""
        ...

    def batches(self) -> Iterator[pl.DataFrame]:
        """The usable rows, in the `CLICKS` schema. Each call reads from the start, with a new report."""
        ...
