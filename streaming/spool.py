"""Holds the clicks of some logs between reading and storing: in memory if they are few, else on disk.

On disk they are shared out by query, so that a query is mined and written once however long the log is.
"""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import BinaryIO, NamedTuple

import polars as pl

from streaming.batch import ClickBatch

# A batch of this size is mined within about 1 GB.
BATCH_ROWS = 1_500_000
BATCH_PAIRS = 250_000
# Enough to give each query one batch in logs of up to some tens of millions of rows.
SHARES = 64


class _Piece(NamedTuple):
    log: int
    rows: int
    pairs: int
    load: Callable[[], ClickBatch]


class Spool(ExitStack):
    """Use it in a `with` block. Its file has no name, so not even a crash leaves queries behind."""

    def __init__(self) -> None:
        super().__init__()
        self.pairs = 0
        self._held: list[_Piece] = []
        self._shares: list[list[_Piece]] = [[] for _ in range(SHARES)]
        self._file: BinaryIO | None = None
        self._lock = threading.Lock()

    def add(self, log: int, batch: ClickBatch) -> None:
        self.pairs += len(batch.pairs)
        self._held.append(_Piece(log, len(batch.rows), len(batch.pairs), lambda: batch))
        if self._file is None and _fit(self._held):
            return
        self._file = self._file or self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        while self._held:
            self._share_out(self._held.pop(0))

    def batches(self, prepare: Callable[[int, ClickBatch], ClickBatch]) -> list[Callable[[], ClickBatch]]:
        """Functions that give all clicks, each query's in the order read.

        `prepare` gets a log's number and a piece of it.
        """

        def load(pieces: list[_Piece]) -> ClickBatch:
            return ClickBatch.concat([prepare(piece.log, piece.load()) for piece in pieces])

        return [partial(load, pieces) for pieces in self._groups()]

    def keep(self, frame: pl.DataFrame) -> Callable[[], pl.DataFrame]:
        """Hold a frame where the clicks are held. Returns the function that gives it back."""
        if self._file is None:
            return lambda: frame
        stored = frame.write_ipc(None).getbuffer()
        with self._lock:
            start = self._file.seek(0, os.SEEK_END)
            size = self._file.write(stored)
        return partial(self._read, self._file, start, size)

    def _keep_clicks(self, batch: ClickBatch) -> Callable[[], ClickBatch]:
        pairs, rows = self.keep(batch.pairs), self.keep(batch.rows)
        return lambda: ClickBatch(pairs(), rows())

    def _read(self, file: BinaryIO, start: int, size: int) -> pl.DataFrame:
        with self._lock:
            file.seek(start)
            stored = file.read(size)
        return pl.read_ipc(stored)

    def _groups(self) -> Iterator[list[_Piece]]:
        group: list[_Piece] = []
        for share in (self._held, *self._shares):
            for part in [share] if _fit(share) else [[piece] for piece in share]:
                if group and not _fit(group + part):
                    yield group
                    group = []
                group += part
        if group:
            yield group

    def _share_out(self, piece: _Piece) -> None:
        batch = piece.load()
        pairs = batch.pairs.with_columns(share=pl.col("key").hash() % SHARES)
        places = pairs.select("share", pair=pl.int_range(pl.len(), dtype=pl.UInt32).over("share"))
        rows = batch.rows.with_columns(places[batch.rows["pair"]])
        rows_by_share = rows.partition_by("share", as_dict=True, include_key=False)
        for (share,), its_pairs in pairs.partition_by("share", as_dict=True, include_key=False).items():
            its_rows = rows_by_share[(share,)]
            load = self._keep_clicks(ClickBatch(its_pairs, its_rows))
            self._shares[share].append(_Piece(piece.log, len(its_rows), len(its_pairs), load))


def _fit(pieces: list[_Piece]) -> bool:
    rows, pairs = sum(piece.rows for piece in pieces), sum(piece.pairs for piece in pieces)
    return rows <= BATCH_ROWS and pairs <= BATCH_PAIRS
