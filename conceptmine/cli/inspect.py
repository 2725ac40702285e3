"""`conceptmine inspect`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from conceptmine.cli import reading
from conceptmine.cli.output import Out, counted, emit, progress_bar, protect, say, show

if TYPE_CHECKING:
    from conceptmine.inspection import Inspection, LogSummary

LANGUAGES = {"en": "English", "zh": "Chinese", "other": "without language support"}
MAX_COLUMNS_SHOWN = 12


def inspect(
    logs: reading.Logs,
    articles: reading.Articles = None,
    layout: reading.Layout = None,
    columns: reading.Columns = None,
    encoding: reading.Encoding = "utf-8",
    articles_encoding: reading.ArticlesEncoding = "utf-8",
    date_order: reading.DateOrder = None,
    base_url: reading.BaseUrl = None,
    out: Out = None,
) -> None:
    """Show how logs would be read, and store nothing.

    --out writes each distinct query and title, with its clicks.
    """
    from conceptmine import inspection

    options = reading.read_options(layout, columns, encoding, date_order, base_url, articles_encoding)
    protect(out, *logs, *articles or [])
    with progress_bar() as progress:
        found = inspection.inspect(logs, articles or None, options, progress)
    # The diagnosis is the result, unless the pairs are.
    write = show if out is None else say
    for log in found.logs:
        write("\n".join(_describe_log(log)) + "\n")
    write("\n".join(_describe_clicks(found)))
    if out is not None:
        emit(found.pairs, out)
        say(f"Wrote {counted(found.pairs.height, 'pair')} to {out}")


def _describe_log(log: "LogSummary") -> Iterator[str]:
    yield log.name
    yield _line("Format", f"{log.format}, layout {log.layout}" + (", totals" if log.holds_totals else ""))
    fields = (f"{field}={' or '.join(columns)}" for field, columns in log.columns.items())
    yield _line("Columns", ", ".join(fields))
    if unused := log.unused_columns:
        more = ", ..." if len(unused) > MAX_COLUMNS_SHOWN else ""
        yield _line("Not used", ", ".join(unused[:MAX_COLUMNS_SHOWN]) + more)
    yield _line("Rows", f"{log.report.rows:,} read, {log.report.dropped.total():,} dropped")
    yield from (_line("Dropped", line) for line in reading.dropped_lines(log.report))


def _describe_clicks(found: "Inspection") -> Iterator[str]:
    yield "In all"
    yield _line("Queries", f"{found.queries:,} distinct")
    yield _line("Clicks", f"{found.clicks:,}, from {counted(found.searches, 'search', 'searches')}")
    if found.clicks:
        yield _line("Titles", f"{_percent(found.titled_clicks / found.clicks)} of clicks have one")
    shares = (f"{_percent(share)} {LANGUAGES[language]}" for language, share in found.languages.items())
    yield _line("Languages", ", ".join(shares))
    period = f"{found.first_time:%F %H:%M} to {found.last_time:%F %H:%M} UTC" if found.first_time else "none"
    yield _line("Times", period)
    yield _line("User ids", "yes" if found.has_users else "none")
    if report := found.articles_report:
        yield _line("Articles", f"{report.rows:,} read, {report.dropped.total():,} dropped")
        yield from (_line("Dropped", line) for line in reading.dropped_lines(report))
    if 2 * found.clicks_on_unknown_articles > found.clicks:
        fix = "Check that their ids or URLs match the log's." if report else "Pass them with --articles."
        yield f"\nMost clicks are on unknown articles. They are kept, and gain their titles later. {fix}"
    elif not found.titled_clicks:
        yield "\nNo click has a title, so concepts will come from the queries alone."


def _line(label: str, text: str) -> str:
    return f"  {label:<10} {text}"


def _percent(share: float) -> str:
    """Says 0% or 100% only when that is exact."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"
