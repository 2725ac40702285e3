"""Data frames and Parquet files as rows."""

import json
from collections.abc import Iterator
from itertools import count

import polars as pl

from miner.errors import ConceptMineError
from miner.logs.rows import MAX_LINE_BYTES, Rows, Wanted, by_key, key_of, line_numbers

# The first slice is small, so that a look at the start of a file is cheap.
FIRST_ROWS = 1_000
SLICE_ROWS = 500_000
# Articles are some hundred times the size of clicks.
SLICE_LONG_ROWS = 20_000


def read_frame(name: str, table: pl.LazyFrame, wanted: Wanted, format: str) -> Iterator[Rows]:
    try:
        schema = table.collect_schema()
        leaves = {
            path: leaf
            for index, (column, dtype) in enumerate(schema.items())
            for path, leaf in _leaves(column, pl.nth(index), dtype)
        }
        chosen = [path for path in leaves if key_of(path) in wanted.keys]
        selected = table.select(leaves[path].alias(str(index)) for index, path in enumerate(chosen))
        start, slice_rows = 0, SLICE_LONG_ROWS if wanted.max_line_bytes > MAX_LINE_BYTES else SLICE_ROWS
        for number in count():
            size = FIRST_ROWS if number == 0 else slice_rows
            part = selected.slice(start, size).collect()
            columns = zip(chosen, map(_plain, part.iter_columns()), strict=True)
            yield Rows(
                by_key(line_numbers(start + 1, part.height), columns), list(leaves), format, unit="row"
            )
            if part.height < size:
                return
            start += size
    except pl.exceptions.PolarsError as error:
        raise ConceptMineError(f"Cannot read {name}: {str(error).splitlines()[0]}") from error


def _leaves(path: str, column: pl.Expr, dtype: object) -> Iterator[tuple[str, pl.Expr]]:
    if isinstance(dtype, pl.Struct):
        for index, inner in enumerate(dtype.fields):
            yield from _leaves(f"{path}.{inner.name}", column.struct[index], inner.dtype)
    else:
        yield path, column


def _plain(values: pl.Series) -> pl.Series:
    dtype = values.dtype
    if dtype.is_integer() or dtype in (pl.Datetime, pl.Date):
        return values
    if dtype.is_decimal():
        # With three places, 3 would read as three thousand.
        return values.cast(pl.String).str.replace(r"\.0*$", "")
    if dtype.is_float():
        # A column of whole numbers turns to floats when one is missing.
        return values.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if dtype.is_nested():
        texts = [None if value is None else json.dumps(value, default=str) for value in values.to_list()]
        return pl.Series(texts, dtype=pl.String)
    if dtype in (pl.Object, pl.Duration):
        return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)
    return values.cast(pl.String)
