"""Lines of JSON objects, from a file or a batch of messages, as rows."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import msgspec
import polars as pl

from miner.logs.formats.text import Block
from miner.logs.rows import CUT_OFF, Rows, Wanted, by_key, fault, key_of, line_numbers

NOT_JSON = "not a JSON object"

# How many lines of a block are read in Python to learn its columns, and how deep.
SAMPLE_LINES = 50
MAX_DEPTH = 5

# Blank lines, comments, a pasted code fence, and the lines that only say where a bulk request's row goes.
NO_ROW = r'^\s*(?:$|//|#|```|\{\s*"(?:index|create)"\s*:\s*\{[^{}]*\}\s*\}\s*$)'
_BULK_ACTIONS = {"index", "create"}

Path = tuple[str, ...]


def read_json_lines(blocks: Iterable[Block], wanted: Wanted) -> Iterator[Rows]:
    paths: dict[Path, None] = {}
    for block in blocks:
        yield parse_block(block, wanted, paths)


def parse_block(block: Block, wanted: Wanted, paths: dict[Path, None]) -> Rows:
    """`paths` holds the columns seen so far, and gains those that are new in this block."""
    lines = block.lines()
    for line in lines.head(SAMPLE_LINES):
        paths.update(dict.fromkeys(_leaves(_decode(line) or {})))
    possible = dict.fromkeys([*paths, *_possible_paths(lines, wanted, paths)])
    chosen = [path for path in possible if _key(path) in wanted.keys]
    schema = _schema(chosen)
    numbers = line_numbers(block.first_line, block.count)
    faults = list(block.faults)

    is_plain = not wanted.lists and not any(path[0] in _BULK_ACTIONS for path in paths)
    parsed = _parse(block.data, block.count, schema) if is_plain else None
    if parsed is None:
        are_rows = ~lines.str.contains(NO_ROW)
        lines, numbers = lines.filter(are_rows), numbers.filter(are_rows)
        parsed = None if wanted.lists else _parse_lines(lines, schema)
    if parsed is None:
        mended = pl.Series([_mend(line, wanted) for line in lines], dtype=pl.String)
        are_bad = mended.is_null()
        for number, line in zip(numbers.filter(are_bad), lines.filter(are_bad), strict=True):
            faults.append(fault(number, CUT_OFF if number == block.unfinished else NOT_JSON, line))
        parsed, numbers = _parse_mended(mended.drop_nulls(), schema), numbers.filter(~are_bad)

    values = {path: _column(parsed, path) for path in chosen}
    paths.update((path, None) for path, column in values.items() if column.count())
    frame = by_key(numbers, ((".".join(path), values[path]) for path in chosen if path in paths))
    return Rows(frame, [".".join(path) for path in paths], "JSON Lines", faults)


def as_items(rows: Rows) -> Rows:
    """Rows whose lines were made from the items of a JSON document."""
    return replace(rows, format="JSON", unit="item")


def _key(path: Path) -> str:
    return key_of(".".join(path))


def _decode(line: str) -> dict[str, Any] | None:
    try:
        value = msgspec.json.decode(line)
    except (msgspec.DecodeError, RecursionError):
        return _decode_leniently(line)
    return value if isinstance(value, dict) else None


def _decode_leniently(line: str) -> dict[str, Any] | None:
    """Allows a comma after the object, a raw tab in text, and the `NaN` that Python writes."""
    try:
        value = json.loads(line.rstrip(", \t"), strict=False, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _leaves(value: Mapping[str, Any], above: Path = ()) -> Iterator[Path]:
    for name, inner in value.items():
        if isinstance(inner, dict) and len(above) < MAX_DEPTH:
            yield from _leaves(inner, (*above, name))
        else:
            yield (*above, name)


def _possible_paths(lines: pl.Series, wanted: Wanted, known: Iterable[Path]) -> Iterator[Path]:
    """The wanted columns that the sample may have missed because few lines have them."""
    names = [name for names in wanted.names.values() for name in names]
    seen = {part for path in known for part in path}
    envelopes = [(), ("_source",)] if "_source" in seen else [()]
    unseen = frozenset(key_of(name.split(".")[-1]) for name in names) - set(map(key_of, seen))
    pattern = _any_key(unseen)
    found = lines.filter(lines.str.contains(pattern)).str.extract_all(pattern).explode().drop_nulls()
    rare = [match.split('"')[1] for match in found.unique().sort()]
    nested = [tuple(name.split(".")) for name in names if "." in name]
    present = seen.union(rare)
    for envelope in envelopes:
        yield from ((*envelope, name) for name in rare)
        yield from ((*envelope, *path) for path in nested if path[-1] in present)


@cache
def _any_key(keys: frozenset[str]) -> str:
    spellings = ["[_ .-]?".join(map(re.escape, key)) for key in sorted(keys)]
    return f'(?i)"[_@]?(?:{"|".join(spellings)})" *:'


def _schema(paths: list[Path]) -> dict[str, pl.DataType]:
    """Every value is read as text, so that a number among strings loses nothing."""
    schema: dict[str, pl.DataType] = {}
    for name in dict.fromkeys(path[0] for path in paths):
        inner = [path[1:] for path in paths if path[0] == name and len(path) > 1]
        schema[name] = pl.Struct(_schema(inner)) if inner else pl.String()
    # With no column at all, polars would give no rows.
    return schema or {"": pl.String()}


def _column(parsed: pl.DataFrame, path: Path) -> pl.Series:
    column = parsed.get_column(path[0])
    for name in path[1:]:
        column = column.struct.unnest().get_column(name)
    return column if column.dtype == pl.String else pl.repeat(None, len(column), dtype=pl.String, eager=True)


def _parse(data: bytes, count: int, schema: dict[str, pl.DataType]) -> pl.DataFrame | None:
    """One row for each line, or None if any line is not an object."""
    if not count:
        return pl.DataFrame(schema=schema)
    try:
        parsed = pl.read_ndjson(data, schema=schema, ignore_errors=True)
    except pl.exceptions.PolarsError:
        return None
    return parsed if parsed.height == count else None


def _parse_lines(lines: pl.Series, schema: dict[str, pl.DataType]) -> pl.DataFrame | None:
    return _parse(lines.str.join("\n").cast(pl.Binary).item(), len(lines), schema)


def _parse_mended(lines: pl.Series, schema: dict[str, pl.DataType]) -> pl.DataFrame:
    """A line that Python takes and polars does not, such as one nested 1,000 deep, gives an empty row."""
    parsed = _parse_lines(lines, schema)
    if parsed is not None:
        return parsed
    if len(lines) == 1:
        return pl.DataFrame(schema=schema).clear(1)
    half = len(lines) // 2
    return pl.concat([_parse_mended(lines[:half], schema), _parse_mended(lines[half:], schema)])


_CHECK_OBJECT = msgspec.json.Decoder(msgspec.defstruct("AnyObject", [])).decode


def _mend(line: str, wanted: Wanted) -> str | None:
    """The line as strict JSON, or None if it holds no object."""
    if not wanted.lists:
        try:
            _CHECK_OBJECT(line)
        except (msgspec.DecodeError, RecursionError):
            pass
        else:
            return line
    value = _decode(line)
    return None if value is None else json.dumps(_lists_as_text(value) if wanted.lists else value)


def _lists_as_text(value: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    # Polars would turn a list into text too, but into text that cannot be parsed again.
    for name, inner in value.items():
        if isinstance(inner, list):
            value[name] = json.dumps(inner, ensure_ascii=False)
        elif isinstance(inner, dict) and depth < MAX_DEPTH:
            _lists_as_text(inner, depth + 1)
    return value
