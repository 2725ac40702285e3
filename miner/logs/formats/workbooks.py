"""The sheets of an Excel or OpenDocument workbook as rows."""

from collections.abc import Iterator

import polars as pl

from miner.errors import ConceptMineError
from miner.logs.formats.headers import HEAD_ROWS, find_header, width
from miner.logs.inputs import File
from miner.logs.rows import LINE, Rows, Wanted, by_key, key_of, line_numbers


def load_sheets(file: File) -> dict[str, pl.DataFrame]:
    """The cells of each sheet that has any, as text."""
    import fastexcel

    try:
        workbook = fastexcel.read_excel(file.path.read_bytes())
        sheets = {
            name: workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in workbook.sheet_names
        }
    except fastexcel.FastExcelError as error:
        reason = str(error).splitlines()[0]
        raise ConceptMineError(
            f"Cannot read {file.name} as a workbook ({reason}). Save it as CSV."
        ) from error
    return {name: cells for name, cells in sheets.items() if not cells.is_empty()}


def read_sheet(cells: pl.DataFrame, is_alone: bool, wanted: Wanted) -> Iterator[Rows]:
    """A single column without a header is a plain list only in a sheet that `is_alone`; else it is notes."""
    head = cells.head(HEAD_ROWS).fill_null("").rows()
    if wanted.positions:
        columns, start = list(wanted.positions), 0
    elif found := find_header(head, wanted):
        columns, start = [cell.strip() for cell in head[found[0]]], found[0] + 1
    elif cells.width == 1 and is_alone and wanted.bare:
        columns, start = [wanted.bare], 0
    else:
        columns, start = list(max(head, key=width)), 0
    is_filled = pl.any_horizontal(pl.exclude(LINE).str.strip_chars() != "")
    body = cells.with_columns(line_numbers(1, cells.height).alias(LINE)).slice(start).filter(is_filled)
    named = zip(columns, body.drop(LINE).iter_columns(), strict=False)
    frame = by_key(body[LINE], ((name, values) for name, values in named if key_of(name) in wanted.keys))
    yield Rows(frame, columns, "workbook", unit="row")
