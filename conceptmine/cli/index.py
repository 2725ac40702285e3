"""`conceptmine tag --index`, and the options that name an index and its fields."""

import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from conceptmine.cli.output import counted, emit, progress_bar, say
from miner.errors import ConceptMineError

if TYPE_CHECKING:
    from conceptmine.search.settings import IndexLocation
    from streaming.indexing.watching import Observer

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


def tag_for_good(index: "IndexLocation", **how: Any) -> None:
    from conceptmine.index_tagging import watch_index

    # Stopping at any point is safe, so there is nothing to finish first.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    _log(f"Watching {index.name}. Press Ctrl-C to stop.")
    with suppress(KeyboardInterrupt):
        watch_index(index, observer=_narrator(), **how)


def _narrator() -> "Observer":
    from streaming.indexing.watching import Observer
    from streaming.indexing.writing import Tally

    class Narrator(Observer):
        """Silent while nothing changes."""

        last_cause: str | None = "starting"

        def round_finished(self, tally: Tally, started_at: float) -> None:
            written = len(tally.written_ids())
            if written or tally.deleted or self.last_cause:
                _log(
                    f"Up to date: wrote the tags of {counted(written, 'article')}, forgot {tally.deleted:,}."
                )
            if tally.rejected:
                _log(_describe_rejections(tally.rejected))
            self.last_cause = None

        def waiting(self, cause: ConceptMineError, tally: Tally) -> None:
            if str(cause) != self.last_cause:
                _log(f"Waiting. {cause}")
            self.last_cause = str(cause)

    return Narrator()


def _describe_rejections(rejected: dict[str, str]) -> str:
    examples = [f"  {article}: {reason}" for article, reason in list(rejected.items())[:SHOWN_REJECTIONS]]
    return "\n".join([f"The server did not take the tags of {counted(len(rejected), 'article')}:", *examples])


def _log(message: str) -> None:
    say(f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} {message}")
