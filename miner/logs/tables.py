"""Any other table of the user's, such as labels or concepts to import."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress

import polars as pl

from miner.arrays import encode
from miner.errors import ConceptMineError
from miner.logs.formats import tables_in
from miner.logs.inputs import Input, resolve
from miner.logs.options import ReadOptions
from miner.logs.rows import LINE, Rows, Wanted, missing_column, with_columns_named

TEXTS = pl.List(pl.String)
# A concept's row lists its documents, and may be far longer than a click.
MAX_ROW_BYTES = 16 << 20


def read_table(
    source: Input,
    texts: Sequence[str],
    lists: Sequence[str] = (),
    *,
    required: Sequence[str] | None = None,
    options: ReadOptions | None = None,
) -> pl.DataFrame:
    """The columns `texts` (String), `lists` (List of String), `line`, and `place`, such as `a.csv line 3`.

    A blank text is null, and a missing list is empty. The `required` columns, by default the first of
    `texts`, must exist. If that is one column, a plain list of its values will do. A bad row is an error.
    """
    options = options or ReadOptions()
    required = list(texts[:1] if required is None else required)
    usual = {name: (name,) for name in texts} | {name: (name, name.removesuffix("s")) for name in lists}
    names = with_columns_named(usual, options.columns)
    bare = required[0] if len(required) == 1 else None
    wanted = Wanted(names, tuple(required or texts), tuple(lists), bare=bare, max_line_bytes=MAX_ROW_BYTES)

    tables = [table for found in resolve(source) for table in tables_in(found, options.encoding)]
    read = [(table.name, list(table.read(wanted))) for table in tables]
    fitting = [(name, parts) for name, parts in read if parts and wanted.is_met_by(parts[-1].columns)]
    frames = []
    for name, parts in fitting or read[:1]:
        frames += [_named_columns(name, rows, wanted, texts) for rows in parts]
        for field in required:
            if parts and parts[-1].columns and field not in parts[-1].pick(names).columns:
                raise missing_column(name, field, parts[-1].columns, f"It needs: {', '.join(required)}.")
    if not any(frame.height for frame in frames):
        raise ConceptMineError(f"{tables[0].name if tables else source} is empty: it has no rows.")
    return pl.concat(frames)


def as_lists(cells: pl.Series, separators: str = "\n") -> pl.Series:
    """Cells that hold a JSON array, or else values between `separators`, as flat lists. Null stays null."""
    numbers, distinct = encode(cells.cast(pl.String))
    values = [None if cell is None else _items(cell, separators) for cell in distinct]
    # From JSON, because polars builds a column from Python's lists slowly.
    lines = pl.Series(cells.name, [json.dumps(value) for value in values], pl.String)
    return lines.str.json_decode(TEXTS).gather(numbers)


def _items(cell: str, separators: str) -> list[str]:
    parsed = _parse_list(cell.strip())
    if parsed is None:
        parsed = list(re.split(f"[{separators}]", cell))
    flat = [item for inner in parsed for item in (inner if isinstance(inner, list) else [inner])]
    return [text for item in flat if item is not None and (text := str(item).strip())]


def _parse_list(cell: str) -> list[object] | None:
    if cell.startswith("[") and cell.endswith("]"):
        # pandas saves a list to CSV as Python writes it.
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                return list(parse(cell))
    return None


def _named_columns(name: str, rows: Rows, wanted: Wanted, texts: Sequence[str]) -> pl.DataFrame:
    if rows.faults:
        line, cause, example = min(rows.faults)
        raise ConceptMineError(f"{name} {rows.unit} {line}: {cause} ({example}). Mend or remove that row.")
    fields = rows.pick_all(wanted.names).with_columns(pl.col(pl.String).str.normalize("NFC"))
    return fields.select(
        *(pl.col(text).str.strip_chars().replace("", None) for text in texts),
        *(as_lists(fields[each].fill_null("")) for each in wanted.lists),
        line=LINE,
        place=pl.lit(f"{name} {rows.unit} ") + pl.col(LINE).cast(pl.String),
    )
