"""Messages that each hold one click as JSON. They take the same path as the lines of a file."""

from collections.abc import Sequence

import polars as pl

from miner.logs.cleaning import Cleaned, clean
from miner.logs.formats.json_lines import NOT_JSON, parse_block
from miner.logs.formats.text import Block
from miner.logs.layouts import candidates, recognise, wanted_by
from miner.logs.options import ReadOptions
from miner.logs.rows import LINE, LINE_TOO_LONG, MAX_LINE_BYTES, Fault, fault_frame

NOT_UTF8 = "not valid UTF-8"


def read_messages(
    payloads: Sequence[bytes | None], offsets: Sequence[int], options: ReadOptions | None = None
) -> Cleaned:
    """The clicks of a batch from one partition. Each other message is in `dropped`, its offset as its `line`.

    No message raises an error. A UBI click must carry its `user_query`.
    """
    options = options or ReadOptions()
    layouts = candidates(options)
    faults: list[Fault] = []
    lines = [_as_line(number, payload or b"", faults) for number, payload in enumerate(payloads)]
    rows = parse_block(Block("", 0, b"\n".join([*lines, b""]), len(lines), faults), wanted_by(layouts), {})
    layout = recognise(rows.columns, layouts)
    offset_of = pl.Series(offsets, dtype=pl.Int64)
    fields = layout.prepare(rows.pick(layout.names))
    cleaned = clean(fields.with_columns(offset=offset_of.gather(fields[LINE])), options)

    # A file may have blank lines and comments, but every message is accounted for.
    seen = {*fields[LINE], *(fault.line for fault in rows.faults)}
    skipped = [Fault(number, NOT_JSON, "") for number in range(len(lines)) if number not in seen]
    dropped = pl.concat([fault_frame([*rows.faults, *skipped]), cleaned.dropped]).sort("line")
    return Cleaned(cleaned.clicks, dropped.with_columns(line=offset_of.gather(dropped["line"])))


def _as_line(number: int, payload: bytes, faults: list[Fault]) -> bytes:
    if len(payload) > MAX_LINE_BYTES:
        faults.append(Fault(number, LINE_TOO_LONG, f"{len(payload):,} bytes"))
        return b""
    try:
        payload.decode()
    except UnicodeDecodeError:
        faults.append(Fault(number, NOT_UTF8, ""))
        return b""
    return payload.replace(b"\n", b" ").replace(b"\r", b" ")
