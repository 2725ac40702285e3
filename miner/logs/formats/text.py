"""A file's bytes as blocks of whole UTF-8 lines, within the limits on size."""

import codecs
import gzip
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from io import BufferedIOBase
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
import webencodings

from miner.errors import ConceptMineError
from miner.logs.inputs import CHUNK_BYTES, ENDLESS_LINE_BYTES, File, endless_line
from miner.logs.options import USUAL_ENCODINGS
from miner.logs.rows import CUT_OFF, LINE_TOO_LONG, Fault, fault

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Large enough that a call to polars costs nothing beside its work.
BLOCK_BYTES = 16 << 20
BLOCK_LINES = 500_000

# Real logs shrink 5 to 30 times. A small file may do anything, since it can do no harm.
MAX_EXPANSION = 200
HARMLESS_BYTES = 16 << 20

GZIP = b"\x1f\x8b"
ZSTD = b"\x28\xb5\x2f\xfd"


@dataclass(frozen=True)
class Block:
    file_name: str
    first_line: int
    data: bytes
    count: int
    """Of lines. One that was refused is left blank, so that the others keep their numbers."""
    faults: list[Fault] = field(default_factory=list)

    @property
    def unfinished(self) -> int | None:
        """The number of the last line, if it has no line end."""
        return None if self.data.endswith(b"\n") else self.first_line + self.count - 1

    @cached_property
    def lines(self) -> pl.Series:
        try:
            return pl.read_lines(self.data).to_series()
        except pl.exceptions.PolarsError as error:
            # Polars does not say where.
            valid = self.data.decode(errors="surrogateescape")
            position = re.search("[\udc80-\udcff]|$", valid)
            line = self.first_line + valid.count("\n", 0, position.start() if position else 0)
            raise InvalidBytesError(f"{self.file_name} line {line}", "utf-8") from error


class InvalidBytesError(ConceptMineError):
    def __init__(self, place: str, encoding: str, option: str = "--encoding") -> None:
        super().__init__(
            f"{place} has bytes that are not valid {encoding} text.\n"
            f"Name the file's encoding with {option}, such as {USUAL_ENCODINGS}."
        )
        self.place, self.encoding = place, encoding


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(HARMLESS_BYTES, MAX_EXPANSION * packed):
        raise ConceptMineError(
            f"{name} expands to over {MAX_EXPANSION} times its size, which is the limit for a compressed "
            "file. If it is a real log, unpack it first."
        )


def unpacked_chunks(file: File) -> Iterator[bytes]:
    """The file's bytes, with gzip or zstd taken off."""
    with file.path.open("rb") as packed:
        magic = packed.peek(len(ZSTD))
        stream: BufferedIOBase = packed
        if magic.startswith(GZIP):
            stream = gzip.GzipFile(fileobj=packed)
        elif magic.startswith(ZSTD):
            stream = zstd.ZstdFile(packed)
        size = 0
        try:
            for chunk in iter(partial(stream.read, CHUNK_BYTES), b""):
                size += len(chunk)
                check_expansion(file.name, packed.tell(), size)
                yield chunk
        except (EOFError, gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
            raise ConceptMineError(
                f"{file.name} is damaged or cut short ({error}). Copy it again."
            ) from error


def utf8_chunks(file: File, encoding: str) -> Iterator[bytes]:
    """The file's text in UTF-8, with `\\n` for every line end. A chunk may end inside a character."""
    chunks = unpacked_chunks(file)
    first = next(chunks, b"")
    used = webencodings.decode(first[: len(codecs.BOM_UTF8)], encoding)[1].name
    if used == "utf-8":
        # Blocks are validated later, by polars, which is several times as fast as decoding here.
        return _plain_line_ends(chain([first.removeprefix(codecs.BOM_UTF8)], chunks))
    return _plain_line_ends(_recoded(file.name, chain([first], chunks), used))


def _recoded(name: str, chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    line = 1
    try:
        for text in webencodings.iter_decode(chunks, encoding, errors="strict")[0]:
            line += text.count("\n")
            yield text.encode()
    except UnicodeDecodeError as error:
        line += error.object.count(b"\n", 0, error.start)
        raise InvalidBytesError(f"{name} line {line}", encoding) from error


def _plain_line_ends(chunks: Iterable[bytes]) -> Iterator[bytes]:
    after_return = False
    for chunk in chunks:
        rest = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = chunk.endswith(b"\r")
        yield rest.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in rest else rest


def blocks_of(name: str, chunks: Iterable[bytes], max_line_bytes: int) -> Iterator[Block]:
    """The first block is a single chunk, so that a look at the start of a file is cheap."""
    first_line, count, size = 1, 0, 0
    pieces: list[bytes] = []
    faults: list[Fault] = []
    for piece, too_long in _whole_lines(name, chunks, max_line_bytes):
        if too_long:
            faults.append(Fault(first_line + count, LINE_TOO_LONG, f"over {max_line_bytes >> 20} MB"))
        has_ended = piece.endswith(b"\n")
        if not has_ended and _ends_inside_a_character(piece):
            faults.append(fault(first_line + count, CUT_OFF, piece.decode(errors="replace")))
            piece, has_ended = b"\n", True
        is_full = size >= (CHUNK_BYTES // 2 if first_line == 1 else BLOCK_BYTES) or count >= BLOCK_LINES
        if is_full and not too_long and piece != b"\n":
            yield Block(name, first_line, b"".join(pieces), count, faults)
            first_line, count, size, pieces, faults = first_line + count, 0, 0, [], []
        pieces.append(piece)
        count += _line_ends_in(piece) + (not has_ended)
        size += len(piece)
    if pieces:
        yield Block(name, first_line, b"".join(pieces), count, faults)


def _whole_lines(name: str, chunks: Iterable[bytes], limit: int) -> Iterator[tuple[bytes, bool]]:
    """Runs of lines, each with whether it is a blank line that stands for one over the limit."""
    open_line, open_bytes = b"", 0
    # No line inside a part can be over the limit, so only those that span parts are measured.
    parts = (chunk[start : start + limit] for chunk in chunks for start in range(0, len(chunk), limit))
    for part in parts:
        first_end, last_end = part.find(b"\n"), part.rfind(b"\n")
        if first_end < 0:
            open_bytes += len(part)
            if open_bytes > ENDLESS_LINE_BYTES:
                raise endless_line(name)
            open_line = open_line + part if open_bytes <= limit else b""
            continue
        if open_bytes + first_end <= limit:
            yield open_line + memoryview(part)[: last_end + 1], False
        else:
            yield b"\n", True
            if last_end > first_end:
                yield part[first_end + 1 : last_end + 1], False
        open_line = part[last_end + 1 :]
        open_bytes = len(open_line)
    if open_bytes:
        yield (open_line, False) if open_bytes <= limit else (b"\n", True)


def _line_ends_in(data: bytes) -> int:
    # Three times as fast as `bytes.count`.
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def _ends_inside_a_character(line: bytes) -> bool:
    decoder: Any = codecs.getincrementaldecoder("utf-8")()
    try:
        decoder.decode(line)
    except UnicodeDecodeError:
        return False
    return bool(decoder.buffer)
