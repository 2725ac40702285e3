"""Knowing a file by its rows, whatever its name, format or compression.

A file's fingerprint holds, for each row, 16 bits of a hash of all rows up to it. Two files agree at a row
by chance once in 65,536 times, and hardly ever at two in a row, so fingerprints show how far two files
begin alike. A row's offset is its place among the file's usable rows.
"""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from streaming.batch import TEXTS, ClickBatch
from streaming.checksums import checksums, scramble
from streaming.state import read_state, write_state
from streaming.store import ABSENT, Collection, Store, keys_of

Hashes = NDArray[np.uint16]
HASH = np.dtype("<u2")

# A fingerprint is stored in blocks under their own digests, so that a file that grows adds only its end.
BLOCKS = Collection("fingerprints", pl.Schema({"base64": pl.String()}))
BLOCK_ROWS = 65536

# A log that is read while it is written may end in half a row. A file that shares all its other rows is
# that log. With fewer rows than this, two different files could be as alike.
LEAST_ROWS_TO_EXCUSE_THE_LAST = 3


class Fingerprint:
    def __init__(self) -> None:
        self.rows = 0
        self.first_row = ""
        self.ends_unfinished = False
        self._sum = np.zeros(1, np.uint64)
        self._parts: list[Hashes] = []

    def extend(self, batch: ClickBatch, times: pl.Series) -> None:
        texts = pl.concat_str(pl.col(TEXTS).fill_null(""), separator="\n")
        hashes = checksums(batch.pairs.select(texts).to_series())[batch.rows["pair"].to_numpy()]
        places = pl.int_range(self.rows, self.rows + len(times), eager=True)
        for column in (times, batch.rows["user"], batch.rows["clicks"], batch.rows["searches"], places):
            hashes = scramble(hashes) + column.cast(pl.Int64).fill_null(-1).to_numpy().view(np.uint64)
        sums = self._sum + np.cumsum(scramble(hashes))
        self._parts.append((sums >> 48).astype(HASH))
        self.first_row = self.first_row or f"{sums[0]:016x}"
        self._sum, self.rows = sums[-1:].copy(), self.rows + len(times)

    def hashes(self) -> Hashes:
        return np.concatenate(self._parts)


@dataclass(frozen=True)
class Stretch:
    """The rows of a file before `end`, and after the stretch before, count as rows of this source."""

    source: str
    end: int


@dataclass(frozen=True)
class KnownFile:
    stretches: tuple[Stretch, ...] = ()
    """Several only where two different files continue the same one."""
    lengths: tuple[int, ...] = ()
    """Its rows each time that it had grown."""
    unfinished: tuple[int, ...] = ()
    """Those of its lengths at which its last row may have been cut short."""
    blocks: tuple[str, ...] = ()
    last_block: bytes = b""


@dataclass
class _Group:
    """The known files that have the same first row."""

    files: list[KnownFile] = field(default_factory=list)


class FileRegister:
    """Works out the sources of some files without writing anything, until it is told to `save`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._groups: dict[str, tuple[_Group, int]] = {}
        self._changed: set[str] = set()
        self._new_blocks: dict[str, bytes] = {}

    def identify(self, fingerprint: Fingerprint) -> tuple[Stretch, ...]:
        name = f"files that begin {fingerprint.first_row}"
        if name not in self._groups:
            self._groups[name] = read_state(self._store, name, _Group())
        files, hashes, rows = self._groups[name][0].files, fingerprint.hashes(), fingerprint.rows

        continued, shared = KnownFile(), 0
        for known in files:
            alike = _rows_alike(hashes, self._hashes_of(known))
            if _is_copy(rows, alike, known, fingerprint.ends_unfinished):
                # Half a row that the store has never seen is left out: it has the whole one.
                return _cut(known.stretches, rows if rows in known.lengths else alike)
            if (length := _length_continued(alike, known)) > shared:
                continued, shared = known, length

        if shared and shared == continued.lengths[-1]:
            files.remove(continued)
            *earlier, last = continued.stretches
            grown = replace(continued, stretches=(*earlier, Stretch(last.source, rows)))
        else:
            inherited = _cut(continued.stretches, shared) if shared else ()
            grown = KnownFile((*inherited, Stretch(_digest(hashes.tobytes()), rows)))
        files.append(self._with_edition(grown, hashes, fingerprint.ends_unfinished))
        self._changed.add(name)
        return grown.stretches

    def save(self) -> bool:
        """False if another process registered a related file meanwhile. Then start with a new register."""
        blocks = [(key, ABSENT, base64.b64encode(block).decode()) for key, block in self._new_blocks.items()]
        self._store.put(BLOCKS, pl.DataFrame(blocks, BLOCKS.schema, orient="row"))
        return all(write_state(self._store, name, *self._groups[name]) for name in sorted(self._changed))

    def _with_edition(self, known: KnownFile, hashes: Hashes, ends_unfinished: bool) -> KnownFile:
        rows = len(hashes)
        *blocks, last = (hashes[start : start + BLOCK_ROWS].tobytes() for start in range(0, rows, BLOCK_ROWS))
        digests = tuple(map(_digest, blocks))
        self._new_blocks.update(zip(digests, blocks, strict=True))
        unfinished = (*known.unfinished, rows) if ends_unfinished else known.unfinished
        return KnownFile(known.stretches, (*known.lengths, rows), unfinished, digests, last)

    def _hashes_of(self, known: KnownFile) -> Hashes:
        stored = self._store.get(BLOCKS, keys_of(*known.blocks)).select("key", "base64")
        blocks = {key: base64.b64decode(text) for key, text in stored.iter_rows()} | self._new_blocks
        return np.frombuffer(b"".join(blocks[key] for key in known.blocks) + known.last_block, HASH)


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=8).hexdigest()


def _rows_alike(first: Hashes, second: Hashes) -> int:
    rows = min(len(first), len(second))
    differences = np.flatnonzero(first[:rows] != second[:rows])
    return int(differences[0]) if len(differences) else rows


def _is_copy(rows: int, alike: int, known: KnownFile, ends_unfinished: bool) -> bool:
    """Whether a file is the known one as it is now or once was."""
    may_differ_in_last_row = ends_unfinished or rows in known.unfinished
    return rows <= known.lengths[-1] and _shares(rows, alike, may_differ_in_last_row)


def _length_continued(alike: int, known: KnownFile) -> int:
    """The length of the longest edition of the known file that a file begins with, or 0."""
    return max((rows for rows in known.lengths if _shares(rows, alike, rows in known.unfinished)), default=0)


def _shares(rows: int, alike: int, may_differ_in_last_row: bool) -> bool:
    return alike >= rows or (may_differ_in_last_row and alike == rows - 1 >= LEAST_ROWS_TO_EXCUSE_THE_LAST)


def _cut(stretches: Sequence[Stretch], rows: int) -> tuple[Stretch, ...]:
    whole = [stretch for stretch in stretches if stretch.end < rows]
    return (*whole, Stretch(stretches[len(whole)].source, rows))
