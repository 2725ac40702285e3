"""What commands print: results on standard output or in `--out`, messages on standard error.

Users' text is never read as markup, and its control characters never reach the terminal.
"""

import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from miner.errors import ConceptMineError

if TYPE_CHECKING:
    import polars as pl

# A file of one of these names would not open in the program that the name promises.
OTHER_FORMATS = (".parquet", ".xlsx", ".xls", ".gz", ".zst", ".zip")
# About a screenful.
ROWS_SHOWN = 50
# A search server counts in 32 bits.
MOST_ROWS = 2**31

# Escape codes, and the marks that reverse the direction of the text after them.
UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

# A longer cell pushes the rest of its own line aside, so that one long title does not widen them all.
WIDEST_COLUMN = 60


class WrongUsage(typer.BadParameter):
    """Options that do not go together, or one that is badly formed. The exit code is 2."""

    def format_message(self) -> str:
        return self.message


def writable(path: Path | None) -> Path | None:
    """The callback of an option that names a file to write. It refuses before the slow work, not after."""
    if path is None or str(path) == "-":
        return path
    if path.is_dir():
        raise ConceptMineError(f"{path} is a folder. Give the name of a file to write.")
    if not path.exists() and not os.access(path.parent, os.W_OK):
        raise ConceptMineError(f"Cannot write {path}. Name a file in a folder that exists and is writable.")
    if path.suffix.lower() in OTHER_FORMATS:
        raise WrongUsage(f"{path.suffix} files are not written. Use .jsonl, .csv or .tsv.")
    return path


def file_option(*names: str, help: str) -> Any:
    return typer.Option(*names, metavar="FILE", callback=writable, help=help)


Out = Annotated[
    Path | None,
    file_option("--out", "-o", help="Write the results there: CSV or TSV by its name, else JSON Lines."),
]
Limit = Annotated[
    int | None,
    typer.Option(
        min=0,
        max=MOST_ROWS,
        metavar="N",
        help=f"The most to list, or 0 for all. Default: {ROWS_SHOWN}, or all with --out.",
    ),
]
Top = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help=f"Only the best N. Default: all, or {ROWS_SHOWN} on a terminal."),
]


def rows_wanted(limit: int | None, out: Path | None) -> int | None:
    """What `--limit` means, with None for all."""
    return ROWS_SHOWN if limit is None and out is None else limit or None


def is_for_a_person(out: Path | None) -> bool:
    return out is None and sys.stdout.isatty()


def printable(text: str) -> str:
    return UNPRINTABLE.sub("\ufffd", text)


def say(message: str = "") -> None:
    """Tell the user something that is no result."""
    sys.stdout.flush()
    print(printable(message), file=sys.stderr)


def show(line: str = "") -> None:
    """Print a line of the result."""
    print(printable(line))


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 row`, `1,204 rows`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns, numbers to the right. No cell is cut short, so the output can be searched."""
    values = list(rows)
    numeric = [any(_is_number(row[column]) for row in values) for column in range(len(header))]
    lines = [list(header), *([_cell(value) for value in row] for row in values)]
    widths = [min(max(map(_width, column)), WIDEST_COLUMN) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        padded = "  ".join(map(_pad, line, widths, numeric)).rstrip()
        typer.secho(padded, bold=number == 0 or None)


def protect(out: Path | None, *inputs: str | Path) -> None:
    """Refuse an `--out` that names one of the command's own inputs."""
    if out is not None and out.resolve() in [Path(each).resolve() for each in inputs if each != "-"]:
        raise ConceptMineError(
            f"--out {out} would overwrite a file that this command uses. Choose another name."
        )


def emit(rows: "pl.DataFrame | Iterable[pl.DataFrame]", out: Path | None) -> None:
    """Write results for programs: to `out`, or else as JSON Lines on standard output."""
    from conceptmine.export import write_table

    write_table(rows, out or Path("-"))


def emit_records(records: Sequence[object], out: Path | None, kind: Any = None) -> None:
    """As `emit`, for dataclasses. Their `kind` gives a table its header even if there are none."""
    import msgspec
    import polars as pl

    names = kind and list(kind.__dataclass_fields__)
    emit(pl.DataFrame(msgspec.to_builtins(records), names, infer_schema_length=None), out)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int | None], None]]:
    """A function of a step's name, the work done and the total if known. It draws only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda step, done, total: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    step_name = TextColumn("{task.description}", markup=False)
    columns = step_name, BarColumn(), TextColumn("{task.completed:,}"), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:

        def report(step: str, done: int, total: int | None) -> None:
            if not bar.tasks or bar.tasks[0].description != printable(step):
                for finished in bar.task_ids:
                    bar.remove_task(finished)
                bar.add_task(printable(step), total=total)
            bar.update(bar.task_ids[0], completed=done)

        yield report


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.3f}"
    if _is_number(value):
        return f"{value:,}"
    return printable(str(value).replace("\n", " "))


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _pad(text: str, width: int, to_the_right: bool) -> str:
    padding = " " * (width - _width(text))
    return padding + text if to_the_right else text + padding
