"""`conceptmine tag`."""

from typing import TYPE_CHECKING, Annotated

import typer

from conceptmine.cli.context import settings_of
from conceptmine.cli.output import Out, counted, emit, emit_records, progress_bar, say
from conceptmine.cli.reading import BaseUrl, Columns, Encoding, read_options, refuse_to_overwrite, say_dropped
from miner.errors import ConceptMineError

if TYPE_CHECKING:
    from conceptmine.tagging import TaggingSummary


def tag(
    context: typer.Context,
    articles: Annotated[
        list[str] | None,
        typer.Argument(metavar="ARTICLES...", help="Files or folders of articles, or - for standard input."),
    ] = None,
    queries: Annotated[
        list[str] | None,
        typer.Option("--query", metavar="TEXT", help="Explain this query instead. May be repeated."),
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(min=0, max=1, help="The least score of a tag. Default: 0.5.")
    ] = None,
    semantic: Annotated[
        bool, typer.Option("--semantic", help="Compare meanings too. Slower; needs the neural extra.")
    ] = False,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    base_url: BaseUrl = None,
    out: Out = None,
) -> None:
    """Tag articles with their concepts, entities and topic."""
    from conceptmine import tagging

    if bool(articles) == bool(queries):
        raise ConceptMineError("Name either the articles to tag, or a --query to explain.")
    store = settings_of(context).store
    if queries:
        emit_records(tagging.explain(queries, store=store, min_score=min_score), out)
    elif articles:
        refuse_to_overwrite(out, articles)
        options = read_options(columns=columns, encoding=encoding, base_url=base_url)
        summary = tagging.TaggingSummary()
        with progress_bar() as progress:
            batches = tagging.tag_batches(
                articles,
                summary,
                store=store,
                min_score=min_score,
                semantic=semantic,
                options=options,
                progress=progress,
            )
            emit(batches, out)
        tell_tagging(summary)


def tell_tagging(summary: "TaggingSummary") -> None:
    say_dropped(summary.report)
    say(
        f"Tagged {summary.tagged:,} of {counted(summary.articles, 'article')} "
        f"with {counted(summary.tags, 'tag')}, from a library of {counted(summary.concepts, 'concept')}."
    )
