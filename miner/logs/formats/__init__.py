"""Opens an input as tables, by what its bytes are rather than by its name."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import polars as pl

from miner.errors import ConceptMineError
from miner.logs.formats.delimited import read_delimited
from miner.logs.formats.frames import read_frame
from miner.logs.formats.json_documents import first_item, is_json_lines, item_lines
from miner.logs.formats.json_lines import as_items, read_json_lines
from miner.logs.formats.text import InvalidBytesError, blocks_of, check_expansion, utf8_chunks
from miner.logs.formats.workbooks import load_sheets, read_sheet
from miner.logs.inputs import CHUNK_BYTES, File, Frame, is_hidden, spool
from miner.logs.rows import Rows, Wanted

PARQUET = b"PAR1"
ZIP = b"PK\x03\x04"
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}

# Enough of a file to tell JSON from CSV.
HEAD_BYTES = 1 << 16
# The files that lie beside data in a folder or an archive.
NO_DATA = re.compile(
    r"(?i)^(?:readme|licen[cs]e|_success|_metadata|_common_metadata|thumbs\.db|desktop\.ini)"
)


@dataclass(frozen=True)
class Table:
    name: str
    read: Callable[[Wanted], Iterator[Rows]]


def tables_in(source: File | Frame, encoding: str) -> list[Table]:
    if isinstance(source, Frame):
        return [Table(source.name, partial(read_frame, source.name, source.rows, format="data frame"))]
    with source.path.open("rb") as stream:
        magic = stream.read(len(ZIP))
    if magic == PARQUET:
        return [Table(source.name, partial(_read_parquet, source))]
    if magic == OLD_EXCEL:
        return _sheets(source)
    if magic == ZIP:
        return _unzip(source, encoding)
    return [Table(source.name, partial(_read_text, source, encoding))]


def _read_parquet(file: File, wanted: Wanted) -> Iterator[Rows]:
    table = pl.scan_parquet(file.path.resolve(), glob=False, hive_partitioning=False)
    yield from read_frame(file.name, table, wanted, "Parquet")


def _read_text(file: File, encoding: str, wanted: Wanted) -> Iterator[Rows]:
    rest = utf8_chunks(file, encoding)
    first = next(rest, b"")
    chunks = chain([first], rest)
    head = first[:HEAD_BYTES].decode(errors="replace")
    limit = wanted.max_line_bytes
    # Every other byte of English in UTF-16 is zero.
    if "\n\0" in head and head.count("\0") > len(head) // 4:
        raise InvalidBytesError(file.name, encoding)
    start = None if wanted.positions else first_item(head)
    if start is not None:
        lines = item_lines(file.name, chunks, start, limit, wanted.bare)
        yield from map(as_items, read_json_lines(blocks_of(file.name, lines, limit), wanted))
    elif not wanted.positions and (is_json_lines(head) or _has_suffix(file, ".jsonl", ".ndjson")):
        yield from read_json_lines(blocks_of(file.name, chunks, limit), wanted)
    else:
        yield from read_delimited(
            blocks_of(file.name, chunks, limit), wanted, _has_suffix(file, ".csv", ".tsv")
        )


def _has_suffix(file: File, *suffixes: str) -> bool:
    return any(suffix in suffixes for suffix in Path(file.name.lower()).suffixes)


def _sheets(file: File) -> list[Table]:
    sheets = load_sheets(file)
    is_alone = len(sheets) == 1
    return [
        Table(file.name if is_alone else f"{file.name}/{name}", partial(read_sheet, cells, is_alone))
        for name, cells in sheets.items()
    ]


def _unzip(file: File, encoding: str) -> list[Table]:
    try:
        with zipfile.ZipFile(file.path) as archive:
            members = sorted(archive.infolist(), key=lambda member: member.filename)
            check_expansion(file.name, file.path.stat().st_size, sum(member.file_size for member in members))
            if not WORKBOOK_PARTS.isdisjoint(archive.namelist()):
                return _sheets(file)
            copies = [_extract(file, archive, member) for member in members if _holds_data(member)]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ConceptMineError(f"Cannot unpack {file.name}: {error}. Unpack it yourself first.") from error
    return [table for copy in copies for table in tables_in(copy, encoding)]


def _holds_data(member: zipfile.ZipInfo) -> bool:
    path = Path(member.filename)
    return not (member.is_dir() or is_hidden(path) or NO_DATA.match(path.name))


def _extract(file: File, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> File:
    with archive.open(member) as stream:
        copy = spool(f"{file.name}/{member.filename}", iter(partial(stream.read, CHUNK_BYTES), b""))
    if zipfile.is_zipfile(copy.path):
        with zipfile.ZipFile(copy.path) as inner:
            if WORKBOOK_PARTS.isdisjoint(inner.namelist()):
                raise ConceptMineError(f"{copy.name} is an archive inside an archive. Unpack it first.")
    return copy
