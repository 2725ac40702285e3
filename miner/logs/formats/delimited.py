"""CSV, TSV and plain lists as rows. Polars reads the lines that follow the rules, and Python the few others."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import polars as pl

from miner.logs.formats.headers import HEAD_ROWS, find_header, is_comment, width
from miner.logs.formats.text import Block
from miner.logs.rows import CUT_OFF, LINE, Fault, Rows, Wanted, by_key, fault, key_of, line_numbers

SEPARATORS = {",": "CSV", "\t": "TSV", ";": "CSV with semicolons", "|": "CSV with bars"}
# Stands in for the separator of a file with one column.
NO_SEPARATOR = "\x1f"

TOO_MANY_CELLS = "more cells than columns"
OTHER_TABLE = "row of another table"

# A file is a table, not a list with the odd comma, when this share of its lines has the same separator.
TABLE_SHARE = 0.8


@dataclass(frozen=True)
class Dialect:
    separator: str
    columns: list[str]
    header_line: int = 0
    is_quoted: bool = True
    has_sections: bool = False
    """Whether a comment starts another table, as in Google Analytics' exports."""

    @cached_property
    def regular_line(self) -> str:
        """A pattern for the lines that polars reads as `split` does."""
        between = re.escape(self.separator)
        cell = f'(?:"(?:[^"]|"")*"|[^"{between}]*)' if self.is_quoted else f"[^{between}]*"
        return f"^{cell}(?:{between}{cell}){{{len(self.columns) - 1}}}$"

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        between = re.escape(self.separator)
        return re.compile(f'(?: *+"((?:[^"]++|"")*+)" *+|([^{between}]*+))(?:{between})')

    def split(self, record: str) -> list[str]:
        """A quote counts only around a whole cell, so `27" monitors` needs no escaping."""
        if not self.is_quoted or '"' not in record:
            return record.split(self.separator)
        cells = self._cell.findall(record + self.separator)
        return [quoted.replace('""', '"') or plain for quoted, plain in cells]


def read_delimited(blocks: Iterable[Block], wanted: Wanted, is_csv: bool) -> Iterator[Rows]:
    """`is_csv` tells whether the file's name promises a table, whose cells may be quoted."""
    blocks = iter(blocks)
    first = next(blocks, None)
    if first is None:
        return
    dialect = _dialect(first.lines().head(HEAD_ROWS).to_list(), wanted, is_csv)
    reader = _Reader(dialect, wanted)
    for block in chain([first], blocks):
        yield reader.read(block)
    if not reader.open_lines.is_empty():
        yield reader.read(None)


def _dialect(head: list[str], wanted: Wanted, is_csv: bool) -> Dialect:
    if wanted.positions:
        separator = "\t" if len(wanted.positions) > 1 else NO_SEPARATOR
        return Dialect(separator, list(wanted.positions), is_quoted=False)
    best, most = None, (0, 0)
    for separator in SEPARATORS:
        rows = [Dialect(separator, []).split(line) for line in head]
        if found := find_header(rows, wanted):
            index, named = found
            cells = rows[index]
            if (named, len(cells)) > most:
                has_sections = any(line.startswith("# ") for line in head[:index])
                between = separator if len(cells) > 1 else NO_SEPARATOR
                best = Dialect(between, [cell.strip() for cell in cells], index + 1, True, has_sections)
                most = named, len(cells)
    return best or _dialect_without_header(head, wanted, is_csv)


def _dialect_without_header(head: list[str], wanted: Wanted, is_csv: bool) -> Dialect:
    """A table whose columns are unknown, or else a plain list."""
    lines = [line for line in head if line.strip() and not is_comment([line])]
    for separator in SEPARATORS:
        rows = [Dialect(separator, []).split(line) for line in lines]
        sizes = Counter(len(cells) for cells in rows if width(cells) > 1)
        needed = len(lines) / 2 if is_csv or separator == "\t" else max(2, TABLE_SHARE * len(lines))
        if sizes and sizes.total() >= needed:
            widest = max(rows, key=width)
            return Dialect(separator, [cell.strip() for cell in widest])
    columns = [wanted.bare] if wanted.bare else lines[:1] or [""]
    return Dialect(NO_SEPARATOR, columns, is_quoted=is_csv)


class _Reader:
    def __init__(self, dialect: Dialect, wanted: Wanted) -> None:
        self.dialect = dialect
        self.wanted = wanted
        self.chosen = [index for index, name in enumerate(dialect.columns) if key_of(name) in wanted.keys]
        self.schema = {LINE: pl.Int64} | {f"column_{index}": pl.String for index in self.chosen}
        # The lines from the start of a quoted cell that the last block left open.
        self.open_lines = pl.DataFrame(schema={LINE: pl.Int64, "text": pl.String})
        self.header: str | None = None
        self.table_end: int | None = None
        self.unfinished: int | None = None

    def read(self, block: Block | None) -> Rows:
        """The rows that end in this block, or with None, those left at the end of the file."""
        lines, faults = self.open_lines, []
        if block is not None:
            numbered = {LINE: line_numbers(block.first_line, block.count), "text": block.lines()}
            lines, faults = pl.concat([lines, pl.DataFrame(numbered)]), list(block.faults)
            self.unfinished = block.unfinished
        lines = self._of_this_table(lines, faults)
        lines = self._join_quoted_lines(lines, is_last=block is None)
        text = pl.col("text")
        is_blank = text.str.strip_chars(f' \t\u00a0\u3000"{self.dialect.separator}') == ""
        lines = lines.filter(~is_blank, ~text.str.starts_with("```"), text.ne_missing(self.header))

        are_regular = lines["text"].str.contains(self.dialect.regular_line)
        frame = self._parse(lines.filter(are_regular))
        if not are_regular.all():
            frame = pl.concat([frame, self._split(lines.filter(~are_regular), faults)]).sort(LINE)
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
            self.table_end = lines.filter(is_remark & (text.shift(1) == ""))[LINE].first()  # type: ignore[assignment]
        if self.table_end is None:
            return lines
        others = lines.filter(pl.col(LINE) > self.table_end, ~is_remark, text != "")
        faults.extend(fault(number, OTHER_TABLE, line) for number, line in others.rows())
        return lines.filter(pl.col(LINE) < self.table_end)

    def _join_quoted_lines(self, lines: pl.DataFrame, is_last: bool) -> pl.DataFrame:
        """Joins the lines of each record that has a line break in a quoted cell."""
        self.open_lines = lines.clear()
        if not self.dialect.is_quoted:
            return lines
        texts = lines["text"]
        odd = (texts.str.count_matches('"', literal=True) % 2 == 1).arg_true().to_list()
        opening = re.compile(f'(?:^|{re.escape(self.dialect.separator)}) *"(?:[^"]++|"")*+$')
        records: dict[int, str] = {}
        continued: list[int] = []
        for start, end in zip(odd, [*odd[1:], None], strict=False):
            if (continued and start == continued[-1]) or not opening.search(texts[start]):
                continue
            part = texts[start:] if end is None else texts[start : end + 1]
            if part.str.len_bytes().sum() + len(part) > self.wanted.max_line_bytes:
                continue
            if end is None and not is_last:
                self.open_lines, lines = lines.slice(start), lines.head(start)
            elif end is not None and self._is_one_record(pieces := part.to_list()):
                records[start] = "\n".join(pieces)
                continued.extend(range(start + 1, end + 1))
        if not records:
            return lines
        joined = lines["text"].scatter(list(records), list(records.values())).scatter(continued, "")
        return lines.with_columns(joined)

    def _is_one_record(self, lines: list[str]) -> bool:
        """False for two rows of an unquoted file that happen to open and close a quote."""
        separators = len(self.dialect.columns) - 1
        are_rows = all(line.count(self.dialect.separator) == separators for line in lines)
        if are_rows and (separators or len(lines) > 2):
            return False
        return any(
            "\n" in cell and cell.count("\n") == len(lines) - 1 for cell in self._cells(lines)
        ) or bool(re.match(self.dialect.regular_line, "\n".join(lines)))

    def _cells(self, lines: list[str]) -> list[str]:
        return self.dialect.split("\n".join(lines))

    def _parse(self, lines: pl.DataFrame) -> pl.DataFrame:
        if lines.is_empty() or not self.chosen:
            return lines.select(LINE) if not self.chosen else pl.DataFrame(schema=self.schema)
        cells = pl.read_csv(
            lines["text"].str.join("\n").cast(pl.Binary).item(),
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
        for number, text in lines.rows():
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
