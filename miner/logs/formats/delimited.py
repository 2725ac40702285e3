"""CSV, TSV and plain lists as rows. Polars reads the regular lines, and Python the few others."""

from collections.abc import Iterable, Iterator
from itertools import chain

import polars as pl

from miner.logs.formats.dialects import SEPARATORS, Dialect, find_dialect
from miner.logs.formats.headers import HEAD_ROWS, is_comment, width
from miner.logs.formats.text import Block
from miner.logs.rows import CUT_OFF, LINE, Fault, Rows, Wanted, by_key, fault, key_of

TOO_MANY_CELLS = "more cells than columns"
OTHER_TABLE = "row of another table"


def read_delimited(blocks: Iterable[Block], wanted: Wanted, is_csv: bool) -> Iterator[Rows]:
    """`is_csv` tells whether the file's name promises a table, whose cells may be quoted."""
    blocks = iter(blocks)
    first = next(blocks, None)
    if first is None:
        return
    dialect = find_dialect(first.lines.head(HEAD_ROWS).to_list(), wanted, is_csv)
    reader = _Reader(dialect, wanted)
    for block in chain([first], blocks):
        yield reader.read(block)
    if not reader.open_lines.is_empty():
        yield reader.read(None)


class _Reader:
    def __init__(self, dialect: Dialect, wanted: Wanted) -> None:
        self.dialect = dialect
        self.wanted = wanted
        self.chosen = [index for index, name in enumerate(dialect.columns) if key_of(name) in wanted.keys]
        self.schema = {LINE: pl.Int64} | {f"column_{index}": pl.String for index in self.chosen}
        # The lines from the start of a quoted cell that the last block left open.
        self.open_lines = dialect.numbered(1, pl.Series(dtype=pl.String))
        self.header: str | None = None
        self.table_end: int | None = None
        self.unfinished: int | None = None

    def read(self, block: Block | None) -> Rows:
        """The rows that end in this block, or with None, those left at the end of the file."""
        lines, faults, was_open = self.open_lines, [], not self.open_lines.is_empty()
        if block is not None:
            lines = pl.concat([lines, self.dialect.numbered(block.first_line, block.lines)])
            faults, self.unfinished = list(block.faults), block.unfinished
        lines = self._of_this_table(lines, faults)
        lines = self._join_quoted_lines(lines, faults, is_last=block is None)
        is_row = ~pl.col("text").str.contains(self.dialect.no_row)
        # Files joined with `cat` repeat their header.
        if self.header and len(self.dialect.columns) > 1:
            is_row &= (pl.col("text") != self.header) & (pl.col("text") != "\ufeff" + self.header)
        lines = lines.lazy().filter(is_row).collect()

        regular, others = lines.filter("is_regular"), lines.filter(~pl.col("is_regular"))
        is_untouched = block is not None and not was_open and regular.height == block.count
        frame = self._parse(regular, block.data if block and is_untouched else None)
        if not others.is_empty():
            frame = pl.concat([frame, self._split(others, faults)]).sort(LINE)
        columns = self.dialect.columns
        cells = ((columns[index], frame[f"column_{index}"]) for index in self.chosen)
        name = SEPARATORS.get(self.dialect.separator, "plain list")
        return Rows(by_key(frame[LINE], cells), columns, name, faults, unfinished=self.unfinished)

    def _of_this_table(self, lines: pl.DataFrame, faults: list[Fault]) -> pl.DataFrame:
        if self.header is None and self.dialect.header_line:
            self.header = lines["text"][self.dialect.header_line - 1]
            lines = lines.slice(self.dialect.header_line)
        if not self.dialect.has_sections:
            return lines
        text = pl.col("text")
        is_remark = text.str.contains("^#(?: |$)")
        if self.table_end is None:
            starts = lines.filter(is_remark & (text.shift(1) == ""))
            self.table_end = next(iter(starts[LINE]), None)
        if self.table_end is None:
            return lines
        others = lines.filter(pl.col(LINE) > self.table_end, ~is_remark, text != "")
        faults.extend(fault(number, OTHER_TABLE, line) for number, line in others.select(LINE, "text").rows())
        return lines.filter(pl.col(LINE) < self.table_end)

    def _join_quoted_lines(self, lines: pl.DataFrame, faults: list[Fault], is_last: bool) -> pl.DataFrame:
        """Joins the lines of each record that has a line break in a quoted cell."""
        self.open_lines = lines.clear()
        if not self.dialect.is_quoted or lines["is_regular"].all():
            return lines
        texts = lines["text"].to_list()
        # Such a record runs from one line with an odd number of quotes to the next.
        odd = [index for index in (~lines["is_regular"]).arg_true().to_list() if texts[index].count('"') % 2]
        kept, joined_to = len(texts), -1
        for start, end in zip(odd, [*odd[1:], None], strict=False):
            if start <= joined_to or not self.dialect.opens_quote(texts[start]):
                continue
            pieces = texts[start : None if end is None else end + 1]
            if sum(map(len, pieces)) + len(pieces) > self.wanted.max_line_bytes:
                continue
            if end is not None:
                if self.dialect.is_one_record(pieces):
                    texts[start : end + 1] = ["\n".join(pieces), *[""] * (end - start)]
                    joined_to = end
                    if lines[LINE][end] == self.unfinished:
                        self.unfinished = lines[LINE][start]
            elif not is_last:
                self.open_lines, kept = lines.slice(start), start
            elif self.dialect.is_cut_record(pieces):
                faults.append(fault(lines[LINE][start], CUT_OFF, pieces[0]))
                kept = start
        return lines.with_columns(text=pl.Series(texts, dtype=pl.String)).head(kept)

    def _parse(self, lines: pl.DataFrame, data: bytes | None) -> pl.DataFrame:
        """`data`, where given, is those same lines, and saves joining them."""
        if lines.is_empty() or not self.chosen:
            return lines.select(LINE) if not self.chosen else pl.DataFrame(schema=self.schema)
        cells = pl.read_csv(
            data or lines["text"].str.join("\n").cast(pl.Binary).item(),
            has_header=False,
            columns=self.chosen,
            separator=self.dialect.separator,
            quote_char='"' if self.dialect.is_quoted else None,
            infer_schema=False,
        )
        return cells.with_columns(lines[LINE]).select(list(self.schema))

    def _split(self, lines: pl.DataFrame, faults: list[Fault]) -> pl.DataFrame:
        size = len(self.dialect.columns)
        rows = []
        for number, text in lines.select(LINE, "text").rows():
            cells = self.dialect.split(text)
            is_open = self.dialect.is_quoted and cells[-1].startswith('"') and text.count('"') % 2
            if number == self.unfinished and (len(cells) < size or is_open) and size > 1:
                faults.append(fault(number, CUT_OFF, text))
            elif width(cells[size:]):
                faults.append(fault(number, TOO_MANY_CELLS, text))
            elif not (len(cells) < size and is_comment(cells)):
                cells += [""] * (size - len(cells))
                rows.append([number, *(cells[index] or None for index in self.chosen)])
        return pl.DataFrame(rows, self.schema, orient="row")
