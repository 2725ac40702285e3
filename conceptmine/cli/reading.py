"""The options of every command that reads logs or articles."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from conceptmine.cli.output import WrongUsage, counted, say
from miner.errors import ConceptMineError

if TYPE_CHECKING:
    from miner.clicks import ReadReport
    from miner.logs import ReadOptions

Order = Literal["day-first", "month-first"]

Logs = Annotated[
    list[str], typer.Argument(metavar="LOG...", help="Click logs: files, folders, or - for standard input.")
]
Articles = Annotated[
    list[str] | None,
    typer.Option(
        "--articles",
        metavar="PATH",
        help="A file or folder of articles, to give a title to clicks that have only an id or URL.",
    ),
]
Layout = Annotated[
    Literal["columns", "ubi", "search-console", "list", "orcas", "sogou"] | None,
    typer.Option(
        "--layout",
        case_sensitive=False,
        metavar="NAME",
        help="columns, ubi, search-console, or for a log without a header: list, orcas, sogou. "
        "Default: found from the columns.",
    ),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="FIELD=NAME",
        help="The column that holds a field: query=Suchbegriff, title=result.name. May be repeated.",
    ),
]
Encoding = Annotated[
    str,
    typer.Option("--encoding", metavar="NAME", help="The encoding of text without a byte-order mark."),
]
ArticlesEncoding = Annotated[
    str, typer.Option("--articles-encoding", metavar="NAME", help="The encoding of --articles.")
]
DateOrder = Annotated[
    Order | None,
    typer.Option(
        "--date-order", metavar="ORDER", help="day-first or month-first, for dates like 01/02/2026."
    ),
]
BaseUrl = Annotated[
    str | None,
    typer.Option(
        "--base-url", metavar="URL", help="The site that relative URLs, and a folder's articles, belong to."
    ),
]


def read_options(
    layout: str | None = None,
    columns: list[str] | None = None,
    encoding: str = "utf-8",
    date_order: Order | None = None,
    base_url: str | None = None,
    articles_encoding: str = "utf-8",
) -> "ReadOptions":
    from miner.logs import ReadOptions

    named = {}
    for column in columns or []:
        field, equals, name = column.partition("=")
        if not equals:
            raise WrongUsage(f"--column {column} names no field. Write it as --column query={column}")
        named[field.strip().lower()] = name.strip()
    return ReadOptions(layout, named, encoding, date_order, base_url, articles_encoding)


def dropped_lines(report: "ReadReport") -> list[str]:
    """A line for each cause of dropped rows, with its count and example."""
    return [
        f"{counted(count, 'row')}: {cause} ({report.examples[cause]})"
        for cause, count in report.dropped.most_common()
    ]


def say_dropped(report: "ReadReport") -> None:
    for line in dropped_lines(report):
        say(f"Dropped {line}")


def read_lines(file: Path) -> list[str]:
    import webencodings

    try:
        text: str = webencodings.decode(file.read_bytes(), "utf-8", errors="strict")[0]
    except UnicodeDecodeError:
        raise ConceptMineError(f"{file} is not valid UTF-8. Save it with that encoding.") from None
    return text.splitlines()
