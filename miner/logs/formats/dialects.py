"""How a delimited file separates and quotes its cells, and where its header is."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from miner.logs.formats.headers import find_header, is_comment, width
from miner.logs.rows import LINE, Wanted, line_numbers

SEPARATORS = {",": "CSV", "\t": "TSV", ";": "CSV with semicolons", "|": "CSV with bars"}
# Stands in for the separator of a file with one column.
NO_SEPARATOR = "\x1f"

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

    @property
    def no_row(self) -> str:
        """A pattern for rows of empty cells, and the fence around pasted text."""
        return f'^(?:[\\s"{re.escape(self.separator)}]*$|```)'

    @cached_property
    def _regular_line(self) -> str:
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

    def numbered(self, first_line: int, lines: pl.Series) -> pl.DataFrame:
        rows = pl.LazyFrame({LINE: line_numbers(first_line, len(lines)), "text": lines})
        return rows.with_columns(is_regular=pl.col("text").str.contains(self._regular_line)).collect()

    def opens_quote(self, line: str) -> bool:
        return re.search(f'(?:^|{re.escape(self.separator)}) *+"(?:[^"]++|"")*+$', line) is not None

    def is_one_record(self, lines: list[str]) -> bool:
        """False for rows of an unquoted file, where one happens to open a quote and another to close it."""
        separators = len(self.columns) - 1
        are_rows = all(line.count(self.separator) == separators for line in lines)
        if are_rows and (separators or len(lines) > 2):
            return False
        return not any("\n" in plain for _, plain in self._cell.findall("\n".join(lines) + self.separator))

    def is_cut_record(self, lines: list[str]) -> bool:
        """Whether a file's last lines, which open a quote and never close it, are less than whole rows."""
        separators = len(self.columns) - 1
        if len(lines) == 1:
            return lines[0].count(self.separator) < separators
        return all(line.count(self.separator) < separators for line in lines[1:])


def find_dialect(head: list[str], wanted: Wanted, is_csv: bool) -> Dialect:
    if wanted.positions:
        return _dialect_by_position(head, list(wanted.positions))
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


def _dialect_by_position(head: list[str], columns: list[str]) -> Dialect:
    """Such logs have tabs and no quoting, unless a spreadsheet has saved them again."""
    if len(columns) == 1:
        return Dialect(NO_SEPARATOR, columns, is_quoted=False)
    text = "\n".join(head)
    separator = "\t" if "\t" in text else max(SEPARATORS, key=text.count)
    has_escaped_quote = re.search(r'^"|\t"[^"\t]*""', text) is not None
    return Dialect(separator, columns, is_quoted=separator != "\t" or has_escaped_quote)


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
