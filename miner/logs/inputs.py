"""Whatever a user passes as input, as files and frames that can be read more than once."""

import errno
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, TypeAlias

import msgspec
import polars as pl

from miner.errors import ConceptMineError

# A pandas frame passes too: to a type checker it is an iterable.
Input: TypeAlias = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | Iterable[Mapping[str, Any]]
Inputs: TypeAlias = Input | Iterable[Input]

CHUNK_BYTES = 1 << 20
# A line over the limit is skipped, to save the rows after it. One this long is no row of any log.
ENDLESS_LINE_BYTES = 64 << 20


@dataclass(frozen=True)
class File:
    name: str
    path: Path
    folder: Path | None = None
    """The folder that the user named, if the file was found in one."""
    spool: IO[bytes] | None = None
    """Keeps a temporary file in being."""


@dataclass(frozen=True)
class Frame:
    name: str
    rows: pl.LazyFrame


def each_input(inputs: Inputs) -> list[Input]:
    """One input or several, as a list. An iterable of dicts is one input."""
    given: Any = inputs
    if isinstance(given, str | os.PathLike | pl.DataFrame | pl.LazyFrame) or _is_pandas(given):
        return [given]
    if isinstance(given, Mapping):
        return [[given]]
    _check_kind(given)
    items = iter(given)
    first = next(items, None)
    if first is None or isinstance(first, Mapping):
        return [chain([] if first is None else [first], items)]
    return [first, *items]


def resolve(given: Input) -> Sequence[File | Frame]:
    """The files of a folder, or else the input alone."""
    if isinstance(given, pl.DataFrame | pl.LazyFrame):
        return [Frame("the data frame", given.lazy())]
    if _is_pandas(given):
        return [spool("the data frame", _pandas_lines(given))]
    if not isinstance(given, str | os.PathLike):
        _check_kind(given)
        return [spool("the input", _json_lines(given))]
    if given == "-":
        return [_spool_stream("standard input", sys.stdin.buffer)]
    path = Path(given).expanduser()
    try:
        if path.is_dir():
            return _files_under(path)
        with path.open("rb") as stream:
            return [File(str(path), path) if path.is_file() else _spool_stream(str(path), stream)]
    except OSError as error:
        advice = " Check the path." if error.errno == errno.ENOENT else ""
        raise ConceptMineError(f"Cannot read {path}: {error.strerror}.{advice}") from error


def spool(name: str, chunks: Iterable[bytes]) -> File:
    """A copy in a temporary file that only this user can read, and that goes when the result does."""
    copy = tempfile.NamedTemporaryFile(prefix="conceptmine-")  # noqa: SIM115
    copy.writelines(chunks)
    copy.flush()
    return File(name, Path(copy.name), spool=copy)


def is_hidden(relative: Path) -> bool:
    """Whether a file in a folder or an archive is the system's or an editor's, not the user's."""
    return any(part.startswith((".", "~$", "__MACOSX")) for part in relative.parts)


def _files_under(folder: Path) -> list[File]:
    paths = sorted(path for path in folder.rglob("*") if not is_hidden(path.relative_to(folder)))
    return [File(str(path), path, folder) for path in paths if path.is_file()]


def _spool_stream(name: str, stream: IO[bytes]) -> File:
    def chunks() -> Iterator[bytes]:
        line_bytes, is_array = 0, None
        for chunk in iter(partial(stream.read, CHUNK_BYTES), b""):
            if is_array is None:
                is_array = chunk.lstrip().startswith(b"[")
            line_bytes = 0 if b"\n" in chunk or b"\r" in chunk else line_bytes + len(chunk)
            if line_bytes > ENDLESS_LINE_BYTES and not is_array:
                raise endless_line(name)
            yield chunk

    return spool(name, chunks())


def endless_line(place: str) -> ConceptMineError:
    return ConceptMineError(
        f"{place} has a line too long to read: over {ENDLESS_LINE_BYTES >> 20} MB, where the limit for a "
        "log line is 1 MB. Check that it is the right file, with one row on each line."
    )


def _check_kind(given: object) -> None:
    if not isinstance(given, Iterable):
        raise ConceptMineError(f"Cannot read a {type(given).__name__}. Give paths, dicts or a data frame.")


def _is_pandas(given: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(given, pandas.DataFrame)


def _pandas_lines(frame: Any) -> Iterator[bytes]:
    # Through JSON, because polars needs pyarrow for pandas' text, and refuses columns of mixed types.
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    frame = frame.loc[:, ~frame.columns.duplicated()]
    step = 100_000
    for start in range(0, len(frame), step):
        part = frame.iloc[start : start + step]
        yield part.to_json(orient="records", lines=True, date_format="iso", default_handler=str).encode()


def _json_lines(rows: Iterable[Any]) -> Iterator[bytes]:
    encoder = msgspec.json.Encoder(enc_hook=_plain_value)
    for row in rows:
        try:
            yield encoder.encode(row) + b"\n"
        except (TypeError, ValueError):
            # No JSON can hold it. The reader counts the line as a bad row.
            yield b"?\n"


def _plain_value(value: Any) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    return str(value)
