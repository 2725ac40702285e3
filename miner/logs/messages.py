"""Messages that each hold one click or article as JSON. They take the same path as the lines of a file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from miner.errors import ConceptMineError
from miner.logs.articles import ARTICLES, article_fields, judged, usable, wanted_of_articles
from miner.logs.cleaning import Cleaned, clean
from miner.logs.formats.json_lines import NOT_JSON, parse_block
from miner.logs.formats.text import Block
from miner.logs.layouts import Layout, candidates, recognise, wanted_by
from miner.logs.options import ReadOptions
from miner.logs.rows import LINE, LINE_TOO_LONG, MAX_LINE_BYTES, Fault, Rows, Wanted, fault_frame

NOT_UTF8 = "not valid UTF-8"


def check_options(options: ReadOptions) -> None:
    """Refuse, before any message has come, options that none could be read with."""
    if candidates(options)[0].positions:
        raise ConceptMineError(f"Messages hold JSON, so they cannot have the layout {options.layout}.")


def read_messages(
    payloads: Sequence[bytes | None], offsets: Sequence[int], options: ReadOptions | None = None
) -> Cleaned:
    """The clicks of a batch from one partition. Each other message is in `dropped`, its offset as its `line`.

    No message raises an error. A UBI click must carry its `user_query`.
    """
    options = options or ReadOptions()
    layouts = candidates(options)
    rows = _parse(payloads, wanted_by(layouts))
    offset_of = pl.Series(offsets, dtype=pl.Int64)
    parts = []
    for layout, part in _by_layout(rows, layouts):
        fields = layout.prepare(part.pick(layout.names))
        parts.append(clean(fields.with_columns(offset=offset_of.gather(fields[LINE])), options))
    clicks = pl.concat(part.clicks for part in parts).sort("offset")
    dropped = pl.concat([fault_frame(rows.faults), *(part.dropped for part in parts)]).sort("line")
    return Cleaned(clicks, dropped.with_columns(line=offset_of.gather(dropped["line"])))


def read_article_messages(
    keys: Sequence[bytes | None],
    payloads: Sequence[bytes | None],
    offsets: Sequence[int],
    options: ReadOptions,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `ARTICLES` in order, with whether each `is_deleted`, and the dropped messages as above.

    A message's key is the id of an article that has none. A key without a payload deletes that article.
    """
    options = options.for_articles()
    wanted = wanted_of_articles(options)
    rows = _parse(payloads, wanted)
    ids = pl.Series([key.decode(errors="replace") if key else None for key in keys], dtype=pl.String)
    fields = article_fields(rows, wanted)
    articles = judged(fields.with_columns(pl.col("id").fill_null(ids.gather(fields[LINE]))), options)
    kept = usable(articles).with_columns(articles.filter(pl.col("cause").is_null())[LINE], is_deleted=False)

    tombstones = (ids.is_not_null() & pl.Series([payload is None for payload in payloads])).arg_true()
    deleted = pl.DataFrame({"id": ids.gather(tombstones), LINE: tombstones.cast(pl.Int64)})
    both = pl.concat([kept, deleted.with_columns(is_deleted=True)], how="diagonal").sort(LINE)
    unreadable = fault_frame(rows.faults).filter(~pl.col("line").is_in(deleted[LINE].implode()))
    unusable = articles.drop_nulls("cause").select(line=LINE, cause="cause", example=pl.lit(""))
    dropped = pl.concat([unreadable, unusable]).sort("line")
    lines = pl.Series(offsets, dtype=pl.Int64).gather(dropped["line"])
    return both.select(*ARTICLES, "is_deleted"), dropped.with_columns(line=lines)


def _parse(payloads: Sequence[bytes | None], wanted: Wanted) -> Rows:
    faults: list[Fault] = []
    lines = [_as_line(number, payload or b"", faults) for number, payload in enumerate(payloads)]
    rows = parse_block(Block("", 0, b"\n".join([*lines, b""]), len(lines), faults), wanted, {})
    # A file may have blank lines and comments, but every message is accounted for.
    seen = {*rows.frame[LINE].to_list(), *(fault.line for fault in rows.faults)}
    skipped = [Fault(number, NOT_JSON, "") for number in range(len(lines)) if number not in seen]
    return replace(rows, faults=[*rows.faults, *skipped])


def _by_layout(rows: Rows, layouts: list[Layout]) -> Iterator[tuple[Layout, Rows]]:
    """Each message has the layout of its own fields, whichever others share its batch."""
    fields = rows.frame.drop(LINE)
    if fields.is_empty() or not any(layout.signs for layout in layouts[:-1]):
        yield layouts[-1], rows
        return
    shapes = fields.select(pl.all().is_not_null())
    distinct = shapes.unique()
    names = [
        recognise((key for key, is_there in shape.items() if is_there), layouts).name
        for shape in distinct.iter_rows(named=True)
    ]
    named = distinct.with_columns(_layout=pl.Series(names))
    of_rows = shapes.join(named, on=shapes.columns, how="left", maintain_order="left")["_layout"]
    for layout in (layout for layout in layouts if layout.name in names):
        part = rows.frame.filter(of_rows == layout.name)
        yield layout, replace(rows, frame=part.select(column for column in part if column.count()))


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
