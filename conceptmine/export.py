"""Results as files: JSON Lines, CSV or TSV by the file's name, written whole or not at all."""

import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import polars as pl

from miner.errors import ConceptMineError

STANDARD_OUTPUT = ("-", "/dev/stdout", "/dev/fd/1")
SEPARATORS = {".csv": ",", ".tsv": "\t"}

# A spreadsheet runs a cell that starts with one of these signs, unless an apostrophe comes first.
# Text that already has apostrophes there gains one more, so that taking one off restores any cell.
FORMULA = r"'*[=+\-@\t\r]"


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends without an error.

    Enter it before long work, so that a path that cannot be written is refused first.
    """
    if path.is_dir():
        raise ConceptMineError(f"{path} is a folder. Give the name of a file to write.")
    if str(path) in STANDARD_OUTPUT:
        sys.stdout.flush()
        yield sys.stdout.buffer
        return
    if path.exists() and not path.is_file():
        # A pipe or a device must not be replaced.
        with path.open("wb") as device:
            yield device
        return
    if path.exists() and _is_database(path):
        raise ConceptMineError(
            f"Writing {path} would overwrite a store or other database. Choose another name."
        )
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        file = draft.open("xb")
    except OSError as error:
        raise ConceptMineError(f"Cannot write {path}: {error.strerror}.") from error
    try:
        with file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_table(rows: pl.DataFrame | Iterable[pl.DataFrame], path: Path) -> None:
    with atomic_file(path) as file:
        write_rows(rows, file, path.suffix)


def write_rows(rows: pl.DataFrame | Iterable[pl.DataFrame], file: BinaryIO, suffix: str = ".jsonl") -> None:
    """Write one frame or many. Any suffix but `.csv` and `.tsv` means JSON Lines."""
    separator = SEPARATORS.get(suffix.lower())
    for number, batch in enumerate([rows] if isinstance(rows, pl.DataFrame) else rows):
        if separator is None:
            batch.write_ndjson(file)
        else:
            # Without the byte-order mark, Excel garbles all but ASCII.
            first = number == 0
            _as_cells(batch).write_csv(file, separator=separator, include_header=first, include_bom=first)


def unguard_formulas(cells: pl.Expr) -> pl.Expr:
    """The text of cells that `write_rows` wrote."""
    return cells.str.replace(f"^'({FORMULA})", "$1")


def _is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _as_cells(rows: pl.DataFrame) -> pl.DataFrame:
    nested = [name for name, dtype in rows.schema.items() if dtype.is_nested()]
    flat = rows.with_columns(_as_json(name) for name in nested)
    return flat.with_columns(pl.col(pl.String).str.replace(f"^({FORMULA})", "'$1"))


def _as_json(column: str) -> pl.Expr:
    wrapped = pl.struct(value=pl.col(column)).struct.json_encode()
    return wrapped.str.strip_prefix('{"value":').str.strip_suffix("}").alias(column)
