"""Lines of JSON objects, from a file or a batch of messages, as rows."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

import msgspec
import numpy as np
import polars as pl

from miner.logs.formats.text import Block
from miner.logs.inputs import CHUNK_BYTES
from miner.logs.rows import CUT_OFF, Fault, Rows, Wanted, by_key, fault, key_of, line_numbers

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
    sample = [_decode(line.decode(errors="replace")) for line in islice(io.BytesIO(block.data), SAMPLE_LINES)]
    paths.update(dict.fromkeys(path for row in sample for path in _leaves(row or {})))
    numbers = line_numbers(block.first_line, block.count)
    faults = list(block.faults)
    chosen = [path for path in paths if _key(path) in wanted.keys]
    is_plain = not _has_lists(chosen, wanted) and not any(
        row and _BULK_ACTIONS.issuperset(row) for row in sample
    )
    parsed = _parse(block.data, block.count, _schema(chosen)) if is_plain else None

    if parsed is None or parsed.count().sum_horizontal().item() != _most_keys_in(block.data):
        rare = [path for path in _rare_paths(block.lines, wanted, paths) if _key(path) in wanted.keys]
        if parsed is None or rare:
            chosen = list(dict.fromkeys([*chosen, *rare]))
            parsed, numbers = _parse_with_care(block, _schema(chosen), _has_lists(chosen, wanted), faults)

    values = {path: _column(parsed, path) for path in chosen}
    paths.update((path, None) for path, column in values.items() if column.count())
    frame = by_key(numbers, ((".".join(path), values[path]) for path in chosen if path in paths))
    return Rows(frame, [".".join(path) for path in paths if not _is_bulk_action(path)], "JSON Lines", faults)


def _parse_with_care(
    block: Block, schema: dict[str, pl.DataType], has_lists: bool, faults: list[Fault]
) -> tuple[pl.DataFrame, pl.Series]:
    """The rows of a block that has other lines too, and their numbers. Adds the bad lines to `faults`."""
    are_rows = ~block.lines.str.contains(NO_ROW)
    lines = block.lines.filter(are_rows)
    numbers = line_numbers(block.first_line, block.count).filter(are_rows)
    parsed = None if has_lists else _parse_lines(lines, schema)
    if parsed is not None:
        return parsed, numbers
    mended = pl.Series([_mend(line, has_lists) for line in lines.to_list()], dtype=pl.String)
    are_bad = mended.is_null()
    for number, line in zip(numbers.filter(are_bad), lines.filter(are_bad), strict=True):
        faults.append(fault(number, CUT_OFF if number == block.unfinished else NOT_JSON, line))
    return _parse_mended(mended.drop_nulls(), schema), numbers.filter(~are_bad)


def _most_keys_in(data: bytes) -> int:
    """When as many values were read, the block has no other column, and need not be searched for one."""
    characters = np.frombuffer(data, np.uint8)
    parts = (characters[start : start + CHUNK_BYTES + 1] for start in range(0, len(data), CHUNK_BYTES))
    return sum(int(np.count_nonzero((part[1:] == ord(":")) & (part[:-1] == ord('"')))) for part in parts)


def _has_lists(paths: list[Path], wanted: Wanted) -> bool:
    return not wanted.keys_of(wanted.lists).isdisjoint(map(_key, paths))


def _is_bulk_action(path: Path) -> bool:
    return path[0] in _BULK_ACTIONS and path[-1].startswith("_")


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
    """Allows a last comma, a raw tab in text, and the `NaN` that Python writes."""
    line = re.sub(r",(?=[\s}]{1,20}$)", "", line.rstrip(", \t\n"))
    try:
        value = json.loads(line, strict=False, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _leaves(value: Mapping[str, Any], above: Path = ()) -> Iterator[Path]:
    for name, inner in value.items():
        if isinstance(inner, dict) and len(above) < MAX_DEPTH:
            yield from _leaves(inner, (*above, name))
        else:
            yield (*above, name)


def _rare_paths(lines: pl.Series, wanted: Wanted, known: Iterable[Path]) -> Iterator[Path]:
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


def _mend(line: str, has_lists: bool) -> str | None:
    """The line as strict JSON, or None if it holds no object."""
    if not has_lists:
        try:
            _CHECK_OBJECT(line)
        except (msgspec.DecodeError, RecursionError):
            pass
        else:
            return line
    value = _decode(line)
    return None if value is None else json.dumps(_lists_as_text(value) if has_lists else value)


def _lists_as_text(value: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    # Polars would turn a list into text too, but into text that cannot be parsed again.
    for name, inner in value.items():
        if isinstance(inner, list):
            value[name] = json.dumps(inner, ensure_ascii=False)
        elif isinstance(inner, dict) and depth < MAX_DEPTH:
            _lists_as_text(inner, depth + 1)
    return value
