"""Tagging the articles of an Elasticsearch or OpenSearch index, once or for good."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from threading import TIMEOUT_MAX, Event

import polars as pl

from conceptmine.search.index import SearchIndex, locate_index, open_index
from conceptmine.search.settings import IndexLocation
from conceptmine.storage import StoreLocation, open_store
from conceptmine.storage.rehearsal import RehearsalStore
from miner.errors import ConceptMineError
from streaming.articles import read_tags
from streaming.indexing.index import Written
from streaming.indexing.rounds import IndexTagger, Method
from streaming.indexing.watching import Observer, watch
from streaming.ingest import Progress, no_progress
from streaming.store import Store

# A new article waits about this long for its tags, and an idle watcher costs the server little.
INTERVAL_SECONDS = 30.0
BATCH_ARTICLES = 10_000


@dataclass(frozen=True)
class IndexSummary:
    articles: int
    written: int
    """The articles whose tags were new or different. A dry run only counts them."""
    deleted: int
    """Those that have left the index since the last run, and so the hierarchy."""
    untaggable: dict[str, int]
    """By cause."""
    rejected: dict[str, str]
    """Why the server did not take an article's tags, by its id."""


class _UnwrittenIndex(SearchIndex):
    def make_room(self) -> None:
        pass

    def refresh(self) -> None:
        pass

    def write(self, articles: pl.DataFrame) -> Written:
        return Written(articles["id"].to_list())


def tag_index(
    index: str | IndexLocation,
    *,
    store: StoreLocation = None,
    min_score: float | None = None,
    semantic: bool = False,
    dry_run: bool = False,
    on_tags: Callable[[Iterator[pl.DataFrame]], None] | None = None,
    progress: Progress = no_progress,
    **settings: str,
) -> IndexSummary:
    """Bring the tags in an index up to date. `settings` are such as `title_field="name"`.

    A dry run changes neither the index nor the store. `on_tags` is given the tags that were or would
    be written, in batches.
    """
    location = locate_index(index, store, **settings)
    with ExitStack() as resources:
        opened = resources.enter_context(open_store(store))
        if dry_run:
            opened = resources.enter_context(closing(RehearsalStore(opened)))
        articles = resources.enter_context(closing((_UnwrittenIndex if dry_run else SearchIndex)(location)))
        tally = IndexTagger(opened, articles, Method(min_score, semantic), progress).run()
        written = tally.written_ids()
        if on_tags:
            on_tags(_tags_of(opened, written))
        return IndexSummary(
            articles.count(), len(written), tally.deleted, dict(tally.untaggable), tally.rejected
        )


def watch_index(
    index: str | IndexLocation,
    *,
    store: StoreLocation = None,
    min_score: float | None = None,
    semantic: bool = False,
    interval: float | None = None,
    stop: Event | None = None,
    observer: Observer | None = None,
    **settings: str,
) -> None:
    """Keep the tags in an index up to date with its articles and with the library, until `stop` is set."""
    interval = INTERVAL_SECONDS if interval is None else interval
    if not 0 < interval <= TIMEOUT_MAX:
        raise ConceptMineError(f"The interval must be a number of seconds above 0, not {interval}.")
    with open_index(index, store, **settings) as articles, open_store(store) as opened:
        watch(
            opened,
            articles,
            Method(min_score, semantic),
            interval=interval,
            stop=stop or Event(),
            observer=observer or Observer(),
        )


def _tags_of(store: Store, ids: pl.Series) -> Iterator[pl.DataFrame]:
    for start in range(0, len(ids) or 1, BATCH_ARTICLES):
        yield read_tags(store, ids.slice(start, BATCH_ARTICLES).to_list()).sort("id")
