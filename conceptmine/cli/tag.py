"""`conceptmine tag`."""

from typing import TYPE_CHECKING, Annotated

import typer

from conceptmine.cli import index as indexes
from conceptmine.cli.context import settings_of
from conceptmine.cli.monitoring import MetricsHost, MetricsPort
from conceptmine.cli.output import Out, WrongUsage, counted, emit, emit_records, progress_bar, protect, say
from conceptmine.cli.reading import BaseUrl, Columns, Encoding, read_options, say_dropped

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
        typer.Option("--query", metavar="TEXT", help="Give this query's concepts instead. May be repeated."),
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(min=0, max=1, metavar="X", help="The least score of a tag. Default: 0.5.")
    ] = None,
    semantic: Annotated[
        bool, typer.Option("--semantic", help="Compare meanings too. Slower; needs the neural extra.")
    ] = False,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    base_url: BaseUrl = None,
    out: Out = None,
    index: indexes.Index = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="With --index: show the tags that would be written.")
    ] = False,
    watch: Annotated[
        bool, typer.Option("--watch", help="With --index: go on, and follow edits and the library.")
    ] = False,
    interval: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="With --watch: the pause between rounds. Default: 30."),
    ] = None,
    metrics_port: MetricsPort = None,
    metrics_host: MetricsHost = None,
    title_field: indexes.TitleField = None,
    text_field: indexes.TextField = None,
    url_field: indexes.UrlField = None,
    topic_field: indexes.TopicField = None,
    id_field: indexes.IdField = None,
    tags_field: indexes.TagsField = None,
    updated_field: indexes.UpdatedField = None,
) -> None:
    """Tag articles with their concepts, entities and topic."""
    from conceptmine import tagging

    fields = {
        "title_field": title_field,
        "text_field": text_field,
        "url_field": url_field,
        "topic_field": topic_field,
        "id_field": id_field,
        "tags_field": tags_field,
        "updated_field": updated_field,
    }
    if sum(map(bool, [articles, queries, index])) != 1:
        raise WrongUsage("Name either the articles to tag, an --index of them, or a --query.")
    if not index and (dry_run or watch or any(fields.values())):
        raise WrongUsage("--dry-run, --watch and the options that name a field go with --index.")
    if (watch and (dry_run or out)) or (interval is not None and not watch):
        raise WrongUsage("--watch goes with --interval, but with neither --dry-run nor --out.")
    settings = settings_of(context, metrics_port=metrics_port, metrics_host=metrics_host, **fields)
    store = settings.store
    protect(out, store)
    if index:
        how = {"store": store, "min_score": min_score, "semantic": semantic}
        if watch:
            indexes.tag_for_good(settings.locate_index(index), settings, interval, **how)
        else:
            indexes.tag_once(settings.locate_index(index), out, dry_run=dry_run, **how)
    elif queries:
        emit_records(tagging.understand(queries, store=store, min_score=min_score), out)
    elif articles:
        protect(out, *articles)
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
