"""`conceptmine tag --index`, and the options that name an index and its fields."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from conceptmine.cli.memory import collect_as_usual
from conceptmine.cli.output import counted, emit, progress_bar, say
from miner.errors import ConceptMineError

if TYPE_CHECKING:
    from conceptmine.search.settings import IndexLocation
    from conceptmine.settings import Settings

SHOWN_REJECTIONS = 3


def _field_option(meaning: str) -> Any:
    return typer.Option(metavar="FIELD", help=f"With --index: {meaning}")


Index = Annotated[
    str | None,
    typer.Option(metavar="NAME|URL", help="An index or alias of articles in Elasticsearch or OpenSearch."),
]
TitleField = Annotated[str | None, _field_option("the title. Default: title, name or the like.")]
TextField = Annotated[
    str | None, _field_option("the text, or several with commas. Default: text or the like.")
]
UrlField = Annotated[str | None, _field_option("the URL. Default: url or the like.")]
TopicField = Annotated[str | None, _field_option("the article's own topic. Default: category or the like.")]
IdField = Annotated[str | None, _field_option("the id by which clicks name it. Default: its _id.")]
TagsField = Annotated[str | None, _field_option("where the tags go. Default: conceptmine.")]
UpdatedField = Annotated[str | None, _field_option("the time of the last edit, which spares --watch a scan.")]


def tag_once(index: "IndexLocation", out: Path | None, *, dry_run: bool, **how: Any) -> None:
    from conceptmine.index_tagging import tag_index

    on_tags = (lambda tags: emit(tags, out)) if out or dry_run else None
    with progress_bar() as progress:
        summary = tag_index(index, dry_run=dry_run, on_tags=on_tags, progress=progress, **how)
    for cause, count in summary.untaggable.items():
        say(f"Gave no tags to {count:,}: {cause}.")
    say(
        f"{'Would write' if dry_run else 'Wrote'} the tags of {summary.written:,} of "
        f"{counted(summary.articles, 'article')} in {index.name}, in the field {index.fields.tags}."
    )
    if summary.deleted and not dry_run:
        say(f"Forgot {counted(summary.deleted, 'deleted article')}.")
    if summary.rejected:
        raise ConceptMineError(f"{_describe_rejections(summary.rejected)}\nRun this again to retry them.")


def tag_for_good(index: "IndexLocation", settings: "Settings", interval: float | None, **how: Any) -> None:
    from conceptmine.index_tagging import INTERVAL_SECONDS, watch_index
    from streaming.endpoints import serving
    from streaming.events import log, log_as_json
    from streaming.indexing.observing import Reporter
    from streaming.metrics import Metrics

    # Stopping at any point is safe, so there is nothing to finish first.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    log_as_json()
    collect_as_usual()
    log("watching", index=index.name)
    metrics = Metrics()
    reporter = Reporter(metrics, interval or INTERVAL_SECONDS)
    with suppress(KeyboardInterrupt), serving(metrics, settings.metrics_host, settings.metrics_port):
        watch_index(index, interval=interval, observer=reporter, **how)


def _describe_rejections(rejected: dict[str, str]) -> str:
    examples = [f"  {article}: {reason}" for article, reason in list(rejected.items())[:SHOWN_REJECTIONS]]
    return "\n".join([f"The server did not take the tags of {counted(len(rejected), 'article')}:", *examples])
