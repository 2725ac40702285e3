"""Logs as sources of clicks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import polars as pl

from miner.clicks import ReadReport
from miner.errors import ConceptMineError
from miner.logs import ubi
from miner.logs.cleaning import AMBIGUOUS_DATE, COUNTS, TIMES, Cleaned, clean
from miner.logs.formats import NO_DATA, Table, tables_in
from miner.logs.inputs import File, Input, Inputs, each_input, resolve
from miner.logs.layouts import SEARCH_CONSOLE, UBI, candidates, named_columns, recognise, wanted_by
from miner.logs.options import DateOrder, ReadOptions
from miner.logs.rows import (
    LINE,
    Rows,
    check_named,
    fault_frame,
    key_of,
    missing_column,
    nothing_usable,
    record,
)
from miner.logs.times import orders_shown
from miner.threads import side_by_side

# Work is done once for each distinct text of a batch, so large batches save time.
BATCH_ROWS = 300_000
BATCH_BYTES = 128 << 20


class LogSource:
    """A `ClickSource` that reads one table."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.name = table.name
        self.report = ReadReport()
        self.options = options
        self.query_records: ubi.QueryRecords | None = None
        self._table = table
        layouts = candidates(options)
        self._wanted = wanted_by(layouts)
        self._start = next(table.read(self._wanted), None) or Rows(pl.DataFrame({LINE: []}), [], "empty")
        self.layout = recognise(self._start.columns, layouts)
        self.format = self._start.format
        self._latest = self._start

    @property
    def table_columns(self) -> list[str]:
        return self._latest.columns

    @property
    def columns(self) -> dict[str, list[str]]:
        """For each field found, the columns that hold it."""
        found = {}
        for field, names in self.layout.names.items():
            keys = self._latest.keys_for(field, names)
            found[field] = [column for key in keys for column in self.table_columns if key_of(column) == key]
        return {field: columns for field, columns in found.items() if columns}

    @property
    def is_log(self) -> bool:
        return not self.columns.keys().isdisjoint(self._wanted.essential)

    @cached_property
    def holds_totals(self) -> bool:
        """Rows with counts are sums, unless they name a user or a time of day."""
        if self.layout.holds_totals:
            return True
        if self.layout.name == UBI.name or "user" in self.columns or self.columns.keys().isdisjoint(COUNTS):
            return False
        options = replace(self.options, date_order="day-first")
        sample = clean(self._prepared(self._start), options).clicks
        has_time_of_day = (sample["time"] != sample["time"].dt.truncate("1d")).any()
        return not has_time_of_day and bool((sample["searches"] > 1).any())

    def batches(self) -> Iterator[pl.DataFrame]:
        self.report = report = ReadReport()
        fields = self.fields(report)
        if self.query_records is not None:
            fields = self.query_records.join(self.name, fields)
        is_empty = True
        for batch, as_read in side_by_side(self._clean, _in_batches(fields)):
            cleaned = self._with_dates_settled(batch, as_read)
            record(report, self._place, cleaned.dropped)
            if not cleaned.clicks.is_empty():
                is_empty = False
                yield cleaned.clicks
        if is_empty:
            raise nothing_usable(self.name, report)
        self._check_named_columns()

    def fields(self, report: ReadReport | None = None) -> Iterator[pl.DataFrame]:
        """The rows as written, under the names of the fields."""
        for rows in self._table.read(self._wanted):
            self._latest = replace(rows, frame=rows.frame.clear(), faults=[])
            if report is not None:
                report.rows += rows.frame.height + len(rows.faults)
                report.unfinished = rows.unfinished
                record(report, self._place, fault_frame(rows.faults))
            yield self._prepared(rows)

    def check_columns(self) -> None:
        """Raises an error that says which column is missing."""
        start = self._start
        if not start.columns:
            return
        if not self.is_log:
            advice = "Name it with --column query=NAME, or for a file without a header, use --layout."
            raise missing_column(self.name, "query", start.columns, advice)
        if not start.is_json:
            self._check_named_columns()
        if self.layout.name == SEARCH_CONSOLE.name and self.columns.keys().isdisjoint(COUNTS):
            raise missing_column(self.name, "clicks", start.columns)

    def _check_named_columns(self) -> None:
        check_named(self.name, named_columns(self.options), self.layout.names, self.table_columns)

    @property
    def _place(self) -> str:
        return f"{self.name} {self._start.unit}"

    def _prepared(self, rows: Rows) -> pl.DataFrame:
        return self.layout.prepare(rows.pick(self.layout.names)).with_columns(offset=LINE)

    def _clean(self, fields: pl.DataFrame) -> tuple[pl.DataFrame, Cleaned]:
        return fields, clean(fields, self.options)

    def _with_dates_settled(self, fields: pl.DataFrame, cleaned: Cleaned) -> Cleaned:
        ambiguous = cleaned.dropped.filter(pl.col("cause") == AMBIGUOUS_DATE)
        if ambiguous.is_empty():
            return cleaned
        order = self.options.date_order or self._date_order()
        if order is None:
            line, _, example = ambiguous.row(0)
            raise ConceptMineError(
                f"{self._place} {line}: the date {example} is ambiguous, as it could be day first or month "
                "first.\nSay which with --date-order day-first or --date-order month-first"
            )
        self.options = replace(self.options, date_order=order)
        return clean(fields, self.options)

    def _date_order(self) -> DateOrder | None:
        """The order that the file's other dates prove, if they agree."""
        shown: set[DateOrder] = set()
        for fields in self.fields():
            for name in set(TIMES).intersection(fields.columns):
                shown |= orders_shown(fields[name].cast(pl.String).unique())
        return shown.pop() if len(shown) == 1 else None


def open_logs(inputs: Inputs, options: ReadOptions | None = None) -> list[LogSource]:
    """A source for each log among paths, folders, `-` for standard input, frames and iterables of dicts."""
    options = options or ReadOptions()
    sources = [source for given in each_input(inputs) for source in _sources_in(given, options)]
    with_query_ids = [source for source in sources if source.layout.name == UBI.name]
    records = ubi.QueryRecords([(source.name, source.fields) for source in with_query_ids])
    for source in with_query_ids:
        source.query_records = records
    return sources


def _sources_in(given: Input, options: ReadOptions) -> list[LogSource]:
    sources: list[LogSource] = []
    for found in resolve(given):
        is_in_folder = isinstance(found, File) and found.folder is not None
        if is_in_folder and NO_DATA.match(Path(found.name).name):
            continue
        tables = tables_in(found, options.encoding)
        parts = [LogSource(table, options) for table in tables]
        # A workbook or an archive may hold notes and other tables beside the log.
        logs = [part for part in parts if part.is_log] or parts[:1]
        # A folder of rotated logs has an empty one until the first click of the day.
        sources.extend(log for log in logs if log.table_columns or not is_in_folder)
    sources = _without_other_views(sources)
    if not sources:
        raise ConceptMineError(f"{given} is empty: it holds no log. Check the path.")
    for source in sources:
        source.check_columns()
    return sources


def _without_other_views(sources: list[LogSource]) -> list[LogSource]:
    """Search Console exports the same clicks again by page, country, device and date."""
    exports = {
        _folder_of(source)
        for source in sources
        if source.layout.name == SEARCH_CONSOLE.name and source.is_log
    }
    return [source for source in sources if _folder_of(source) not in exports or source.is_log]


def _folder_of(source: LogSource) -> Path:
    return Path(source.name).parent


def _in_batches(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    held: list[pl.DataFrame] = []
    for frame in frames:
        held.append(frame)
        if sum(part.height for part in held) >= BATCH_ROWS or _bytes_of(held) > BATCH_BYTES:
            yield pl.concat(held, how="diagonal_relaxed")
            held = []
    if held:
        yield pl.concat(held, how="diagonal_relaxed")


def _bytes_of(frames: Sequence[pl.DataFrame]) -> float:
    return sum(frame.estimated_size() for frame in frames)
