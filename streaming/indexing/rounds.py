"""One round of bringing an index's tags up to date. Cut short anywhere, it is made good by the next.

An article needs new tags if its text has changed, which the hash in its tags shows, or if the library
has, which a bookmark in the store shows.
"""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from streaming.articles import forget_articles
from streaming.changes import changes, summarise
from streaming.examples import study
from streaming.indexing.index import IS_EDITED, ArticleIndex, Batches
from streaming.indexing.writing import TagWriter, Tally, taggable
from streaming.ingest import Progress, no_progress
from streaming.served import require_concepts
from streaming.snapshot import is_current, make_tagger
from streaming.state import read_state, update_state
from streaming.store import Store
from streaming.stored_models import StoredModel
from tagger.snapshot import Snapshot
from tagger.tagging import Tagger

# The index may split words otherwise than the tagger does, so a search for the articles that a new
# concept affects can miss some. A watcher tags all again this often, if the library has changed.
RETAG_ALL_SECONDS = 24 * 3600
NO_IDS = pl.Series("id", dtype=pl.String)


@dataclass(frozen=True)
class Method:
    min_score: float | None
    semantic: bool


@dataclass(frozen=True)
class Bookmark:
    setup: str = ""
    """The index, its fields and the method that the rest holds for."""
    version: str | None = None
    """The snapshot that every article has been brought up to."""
    heading_for: str | None = None
    """A snapshot that only some have."""
    all_tagged_at: float = 0.0
    all_tagged_with: str | None = None


class IndexTagger:
    def __init__(
        self, store: Store, index: ArticleIndex, method: Method, progress: Progress = no_progress
    ) -> None:
        self._store = store
        self._index = index
        self._method = method
        self._progress = progress
        self._bookmark_name = f"bookmark of {index.name}"
        self._summary = StoredModel(f"library of {index.name}", bytes)
        self._members = StoredModel(f"articles of {index.name}", pl.Series)
        self._ids_since_scan = NO_IDS
        self._tagger: Tagger | None = None

    def run(self) -> Tally:
        """Leave the index so that another run has nothing to write."""
        require_concepts(self._store)
        tally = Tally()
        self.round(tally, scan=True, thorough=True)
        if tally.rejected:
            # A hash does not show that an article has missed a change in the library.
            self._update_bookmark(version=None)
        return tally

    def has_begun(self) -> bool:
        return self._bookmark() != Bookmark()

    def round(self, tally: Tally, *, scan: bool, thorough: bool = False) -> None:
        """A `scan` reads every article. A `thorough` round answers any change in the library with all."""
        setup = f"{self._index.inspect()} {self._method}"
        is_new_setup = self._bookmark().setup != setup
        if is_new_setup:
            self._update_bookmark(setup=setup, version=None)
        edited = self._survey(tally) if scan or is_new_setup else NO_IDS
        tagger = self._current_tagger()
        self._index.make_room()
        writer, writes_before = TagWriter(self._store, self._index, tagger, tally), len(tally.written)

        tagged_all = self._follow_library(writer, tagger.snapshot, thorough)
        if not tagged_all:
            self._write(
                writer, "Tagging edited articles", _only_edited(self._index.read(edited)), len(edited)
            )
        if not thorough and self._index.has_update_times():
            self._write(writer, "Tagging edited articles", self._recently_edited(), None)
        if any(map(len, tally.written[writes_before:])):
            self._index.refresh()

    def _survey(self, tally: Tally) -> pl.Series:
        """Let the store learn from every article and forget the deleted. Returns the edited documents."""
        self._index.refresh()
        ids, edited, total = [NO_IDS], [NO_IDS], self._index.count()

        def batches() -> Batches:
            done = 0
            for articles in self._index.scan():
                usable = taggable(articles).select("id", "title", "text", "url", "topic")
                ids.append(usable["id"])
                edited.append(articles.filter(IS_EDITED)["document"])
                self._progress("Reading the index", done := done + len(articles), total)
                yield usable

        study(self._store, batches())
        tally.deleted += self._keep_only(pl.concat(ids).unique().sort())
        return pl.concat(edited)

    def _keep_only(self, ids: pl.Series) -> int:
        stored = self._members.load(self._store)
        known = pl.concat([NO_IDS if stored is None else stored, self._ids_since_scan])
        gone = known.filter(~known.is_in(ids.implode())).unique().to_list()
        deleted = forget_articles(self._store, gone) if gone else 0
        if stored is None or not stored.equals(ids):
            self._members.save(self._store, ids)
        self._ids_since_scan = NO_IDS
        return deleted

    def _recently_edited(self) -> Batches:
        for articles in _only_edited(self._index.recently_updated()):
            self._ids_since_scan = pl.concat([self._ids_since_scan, articles["id"]])
            yield articles

    def _follow_library(self, writer: TagWriter, snapshot: Snapshot, thorough: bool) -> bool:
        """Tag again what the library's changes may affect. True if that was every article."""
        bookmark, version = self._bookmark(), snapshot.version
        is_due = (
            bookmark.all_tagged_with != version and time.time() - bookmark.all_tagged_at > RETAG_ALL_SECONDS
        )
        if bookmark.version == version and bookmark.heading_for is None and not is_due:
            return False
        # Nothing tells what a snapshot that was only half applied has left behind.
        is_known = bookmark.version is not None and bookmark.heading_for in (None, version)
        found = changes(self._summary.load(self._store) if is_known else None, snapshot)
        affected = None if thorough or is_due or found.everything else self._index.affected_by(found.concepts)

        self._update_bookmark(heading_for=version, version=None if affected is None else bookmark.version)
        if affected is None:
            self._write(writer, "Tagging articles", self._index.scan(), self._index.count())
            self._update_bookmark(all_tagged_at=time.time(), all_tagged_with=version)
        else:
            self._write(writer, "Following the library", affected, None)
        self._summary.save(self._store, summarise(snapshot))
        self._update_bookmark(version=version, heading_for=None)
        return affected is None

    def _write(self, writer: TagWriter, step: str, batches: Batches, total: int | None) -> None:
        done = 0

        def report(articles: int) -> None:
            nonlocal done
            done += articles
            self._progress(step, done, total)

        writer.write(batches, report)

    def _current_tagger(self) -> Tagger:
        if self._tagger is None or not is_current(self._store, self._tagger.snapshot):
            self._tagger = make_tagger(
                self._store, min_score=self._method.min_score, semantic=self._method.semantic
            )
        return self._tagger

    def _bookmark(self) -> Bookmark:
        return read_state(self._store, self._bookmark_name, Bookmark())[0]

    def _update_bookmark(self, **fields: Any) -> None:
        update_state(self._store, self._bookmark_name, Bookmark(), lambda old: replace(old, **fields))


def _only_edited(batches: Iterable[pl.DataFrame]) -> Batches:
    return (articles.filter(IS_EDITED) for articles in batches)
