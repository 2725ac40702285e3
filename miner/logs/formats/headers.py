"""Finds the header of a table that a person or a spreadsheet has put other rows above."""

from collections.abc import Sequence

from miner.logs.rows import Wanted, key_of

# Titles, export details and comments take up fewer rows than this.
HEAD_ROWS = 50
# Above a table of one column, more rows than this are more likely part of a list.
MAX_TITLE_ROWS = 5

FILTER_HEADERS = [["filter", "value"], ["过滤器", "值"], ["过滤条件", "值"], ["篩選器", "值"]]


def find_header(rows: Sequence[Sequence[str]], wanted: Wanted) -> tuple[int, int] | None:
    """The index of the first row that names the most wanted columns, and how many it names."""
    # Search Console lists its filters under this header, and one may be `Query,+cake`.
    if rows and [key_of(cell) for cell in rows[0]] in FILTER_HEADERS:
        return None
    best = None
    for index, cells in enumerate(rows):
        if is_comment(cells) or not wanted.is_met_by(cells):
            continue
        named = len(wanted.keys.intersection(map(key_of, cells)))
        if (named > 1 or _stands_as_header(rows, index)) and (best is None or named > best[1]):
            best = index, named
    return best


def width(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def is_comment(cells: Sequence[str]) -> bool:
    return bool(cells) and cells[0].startswith(("# ", "#-", "```")) and bool(cells[0][2:].strip())


def _stands_as_header(rows: Sequence[Sequence[str]], index: int) -> bool:
    """Tells a header with one known name from the query `search` in a plain list."""
    is_first = not any(width(cells) and not is_comment(cells) for cells in rows[:index])
    below = [cells for cells in rows[index + 1 :] if width(cells)]
    if width(rows[index]) > 1:
        return not below or 2 * sum(len(cells) > 1 for cells in below) >= len(below)
    is_set_apart = index > 0 and not width(rows[index - 1]) and index <= MAX_TITLE_ROWS
    return is_first or is_set_apart
