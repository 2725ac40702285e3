"""`conceptmine mine`."""

from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

import typer

from conceptmine.cli.concepts import show_concepts
from conceptmine.cli.context import settings_of
from conceptmine.cli.index import IdField, Index, TitleField, UrlField
from conceptmine.cli.memory import keep_freed_memory
from conceptmine.cli.output import Out, WrongUsage, counted, progress_bar, protect, say
from conceptmine.cli.reading import (
    Articles,
    ArticlesEncoding,
    BaseUrl,
    Columns,
    DateOrder,
    Encoding,
    Layout,
    read_options,
)

if TYPE_CHECKING:
    from conceptmine.mining import MiningSummary

# A first look at the library, short enough to leave the summary on the screen.
TOP_CONCEPTS = 10
# Any log has a few foreign queries. Below this share, they are not worth a user's work.
WORTH_PATTERNS = 0.01


def mine(
    context: typer.Context,
    logs: Annotated[
        list[str] | None, typer.Argument(metavar="LOG...", help="Files or folders, or - for standard input.")
    ] = None,
    articles: Articles = None,
    index: Index = None,
    out: Out = None,
    min_score: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1,
            metavar="X",
            help="The least score of a concept in --out, or 0 for every best candidate. Default: 0.6.",
        ),
    ] = None,
    add: Annotated[
        bool, typer.Option("--add", help="These totals count other clicks than earlier ones.")
    ] = False,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="These totals replace earlier ones for the days that they cover."),
    ] = False,
    layout: Layout = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    articles_encoding: ArticlesEncoding = "utf-8",
    date_order: DateOrder = None,
    base_url: BaseUrl = None,
    title_field: TitleField = None,
    url_field: UrlField = None,
    id_field: IdField = None,
) -> None:
    """Mine concepts from click logs. Clicks that the store has seen are not counted again."""
    if not (logs or articles or index):
        raise WrongUsage("Name a click log to mine, or --articles to add titles to stored clicks.")
    if add and replace:
        raise WrongUsage("Pass --add or --replace, not both.")
    keep_freed_memory()
    settings = settings_of(context, title_field=title_field, url_field=url_field, id_field=id_field)
    protect(out, settings.store, *logs or [], *articles or [])

    from conceptmine import mining
    from conceptmine.export import atomic_file, write_rows

    with atomic_file(out) if out else nullcontext() as file, progress_bar() as progress:
        result = mining.mine(
            logs or None,
            articles=articles or None,
            index=settings.locate_index(index) if index else None,
            store=settings.store,
            min_score=min_score,
            overlap="add" if add else "replace" if replace else None,
            options=read_options(layout, columns, encoding, date_order, base_url, articles_encoding),
            progress=progress,
        )
        if out and file:
            write_rows(result.findings, file, out.suffix)
    if out is None:
        from conceptmine.library import Library

        with Library(settings.store) as library:
            show_concepts(library.list_concepts(limit=TOP_CONCEPTS))
    tell_summary(result.summary)


def tell_summary(summary: "MiningSummary") -> None:
    if summary.rows_read:
        _tell_rows(summary)
        _tell_queries(summary)
    for cause, articles in summary.dropped_articles.items():
        say(f"Left out {counted(articles, 'article')}: {cause}.")
    _tell_library(summary)


def _tell_rows(summary: "MiningSummary") -> None:
    say(
        f"Read {counted(summary.rows_read, 'row')}: {summary.rows_new:,} new, "
        f"{summary.rows_seen_before:,} counted before, {sum(summary.dropped.values()):,} dropped."
    )
    for cause, rows in summary.dropped.items():
        example = summary.examples.get(cause)
        say(f"  {rows:>9,}  {cause}" + (f" ({example})" if example else ""))
    if summary.rows_lacking_user:
        say(f"{counted(summary.rows_lacking_user, 'row')} without a user id counted as no user.")


def _tell_queries(summary: "MiningSummary") -> None:
    queries = counted(summary.queries, "query", "queries")
    say(f"Found a concept in {summary.queries_with_concept:,} of {queries}.")
    if summary.unsupported_share:
        share = f"{summary.unsupported_share:.1%}" if summary.unsupported_share >= 0.001 else "Under 0.1%"
        advice = " Give seed patterns with `patterns add`." * (summary.unsupported_share >= WORTH_PATTERNS)
        say(f"{share} of the queries have no language support.{advice}")
    if summary.untitled_share > 0.5:
        say(
            f"{summary.untitled_share:.0%} of the clicks are on articles whose title is unknown. They are "
            "kept by id or URL, and gain their titles when you run `conceptmine mine --articles FILE`."
        )


def _tell_library(summary: "MiningSummary") -> None:
    from streaming.publishing import REASONS

    say(f"The library has {summary.published:,} published and {counted(summary.candidates, 'candidate')}.")
    for reason, concepts in summary.library.items():
        status, why = REASONS[reason]
        say(f"  {concepts:>9,}  {status}: {why}")
