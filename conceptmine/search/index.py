"""The user's index of articles: the back end of `streaming.indexing.index.ArticleIndex`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any
from urllib.parse import quote

import msgspec
import polars as pl

from conceptmine.search import queries, updates
from conceptmine.search.articles import FOREIGN, as_articles, source_fields
from conceptmine.search.errors import NO_SUCH_INDEX, Refused
from conceptmine.search.layout import DATE_TYPES, INTEGER_TYPES, TAG_PROPERTIES, Layout, Mappings, clash
from conceptmine.search.server import CONFLICT, Document, Json, SearchServer
from conceptmine.search.settings import IndexLocation
from conceptmine.settings import load_settings
from conceptmine.storage import StoreLocation, locate_store
from miner.errors import ConceptMineError
from miner.logs.titles import title_lookup
from streaming.changes import ConceptChange
from streaming.indexing.index import INDEXED, Batches, Written
from streaming.store import StoreUnavailable

BATCH_ARTICLES = 1_000
SAMPLE_ARTICLES = 20
# Beyond this many searches for the articles that some changes affect, one scan is quicker.
MOST_SEARCHES = 200
IDS_PER_QUERY = 10_000
FORBIDDEN, NOT_FOUND = 403, 404


def locate_index(index: str | IndexLocation, store: StoreLocation = None, **settings: str) -> IndexLocation:
    """A bare name is on the server of the `index_url` setting, or else on the store's."""
    if isinstance(index, IndexLocation):
        return index
    return load_settings(None, store=locate_store(store), **settings).locate_index(index)


def open_index(
    index: str | IndexLocation, store: StoreLocation = None, **settings: str
) -> closing["SearchIndex"]:
    """Use as `with open_index(name_or_url) as index`. Opening checks the index, and changes nothing."""
    return closing(SearchIndex(locate_index(index, store, **settings)))


class SearchIndex:
    def __init__(self, location: IndexLocation) -> None:
        self._location = location
        self._fields = location.fields
        self._path = quote(location.name, safe=",*")
        self._mark = updates.Mark()
        self._lacking_tags: list[str] = []
        self._server = SearchServer(location.server)
        try:
            self._read_layout()
        except BaseException:
            self.close()
            raise
        self._server.expects_indexes_back = True

    @property
    def name(self) -> str:
        return f"{self._location.name}/{self._fields.tags}"

    def close(self) -> None:
        self._server.close()

    def inspect(self) -> str:
        identities = self._read_layout()
        self._mappings.check_updatable()
        self._lacking_tags = self._mappings.lacking_tags(self._fields.tags)
        updated = self._fields.updated
        if updated and self.count():
            types = self._mappings.types(updated)
            if not (types <= DATE_TYPES or types <= INTEGER_TYPES):
                raise ConceptMineError(
                    f"The index {self._location.name} has no searchable date or integer field {updated}. "
                    "Name another with --updated-field, or none."
                )
        return f"{identities} {self._layout}"

    def fields_read(self) -> list[str]:
        return [path for path in source_fields(self._layout, self._fields.tags) if path != self._fields.tags]

    def make_room(self) -> None:
        mapping = {"properties": {self._fields.tags: {"dynamic": False, "properties": TAG_PROPERTIES}}}
        for index in self._lacking_tags:
            self._server.request("PUT", f"/{quote(index)}/_mapping", mapping)
        self._lacking_tags = []

    def refresh(self) -> None:
        # It takes a privilege of its own, and without it writes show up a little later.
        with suppress(Refused):
            self._server.refresh(self._path)

    def count(self) -> int:
        return self._server.count(self._path, {"match_all": {}})

    def scan(self) -> Batches:
        return self._find({"match_all": {}})

    def scan_titles(self) -> pl.DataFrame:
        """The `id`, `title` and `url` of every article."""
        if self._layout.title is None and self.count():
            raise ConceptMineError(
                f"Name the title field of the index {self._location.name} with --title-field"
            )
        return self._titles([{"match_all": {}}])

    def titles(self, documents: pl.Series) -> pl.DataFrame:
        if self._layout.title is None:
            # The index may have been empty so far.
            self._read_layout()
        found = self._titles(queries.naming(documents.to_list(), self._layout, self._mappings))
        return title_lookup(found).filter(pl.col("document").is_in(documents.implode()))

    def read(self, documents: pl.Series) -> Batches:
        documents = documents.unique(maintain_order=True)
        for start in range(0, len(documents), IDS_PER_QUERY):
            yield from self._find({"ids": {"values": documents.slice(start, IDS_PER_QUERY).to_list()}})

    def affected_by(self, changes: Sequence[ConceptChange]) -> Batches | None:
        by_words = queries.holding_words(changes, self._layout, self._mappings)
        if by_words is None:
            return None
        ids = [change.id for change in changes]
        by_tags = [
            {"terms": {f"{self._fields.tags}.ids": ids[start : start + IDS_PER_QUERY]}}
            for start in range(0, len(ids), IDS_PER_QUERY)
        ]
        clicked = sorted({document for change in changes for document in change.documents})
        searches = [*by_tags, *by_words, *queries.naming(clicked, self._layout, self._mappings)]
        return self._find_each_once(searches) if len(searches) <= MOST_SEARCHES else None

    def has_update_times(self) -> bool:
        return self._fields.updated is not None

    def recently_updated(self) -> Batches:
        field = self._fields.updated
        if field is None or None in self._mappings.types(field):
            return
        is_date = self._mappings.types(field) <= DATE_TYPES
        newest = self._server.search(self._path, updates.greatest_search(field, is_date)).hits.hits
        mark = self._mark.advanced(newest[0].sort[0] if newest else None)
        untagged = {"bool": {"must_not": {"exists": {"field": f"{self._fields.tags}.hash"}}}}
        yield from self._find(queries.any_of([updates.since(self._mark, field, is_date), untagged]))
        self._mark = mark

    def write(self, articles: pl.DataFrame) -> Written:
        written = Written()
        if articles.is_empty():
            return written
        handles, ids = articles["handle"].to_list(), articles["id"].to_list()
        # A write to an index that has been deleted would make an empty one of that name.
        indexes = {msgspec.json.decode(handle)["_index"] for handle in handles}
        if not indexes.issubset(self._server.indexes_behind(self._location.name)):
            raise StoreUnavailable(f"The index {self._location.name} was replaced while it was being tagged.")
        field = msgspec.json.encode(self._fields.tags)
        actions = [
            b'{"update":%b}\n{"doc":{%b:%b}}\n' % (handle, field, tags)
            for handle, tags in zip(handles, articles["tags"].to_list(), strict=True)
        ]
        conflicts = []
        for article, handle, outcome in zip(ids, handles, self._server.bulk("/_bulk", actions), strict=True):
            if outcome.error is None:
                written.ids.append(article)
            elif outcome.status == CONFLICT:
                conflicts.append(handle)
            elif outcome.status != NOT_FOUND:
                error = outcome.error.explain(self._server.address, outcome.status)
                if isinstance(error, StoreUnavailable) or outcome.status == FORBIDDEN:
                    raise error
                written.rejected[article] = outcome.error.reason or outcome.error.type
        if conflicts:
            written.edited = self._read_again(conflicts)
        return written

    def _read_layout(self) -> list[str]:
        """Returns the unique id of each index behind the name."""
        try:
            self._mappings = Mappings(self._location.name, self._describe("_mapping"))
        except Refused as refusal:
            if refusal.kind != NO_SUCH_INDEX:
                raise
            raise ConceptMineError(
                f"The search server at {self._server.address} has no index or alias {self._location.name}."
            ) from None
        hits = self._server.search(self._path, {"size": SAMPLE_ARTICLES, "sort": ["_doc"]}).hits.hits
        self._layout = self._mappings.layout(self._fields, [msgspec.json.decode(hit.source) for hit in hits])
        settings = self._describe("_settings/index.uuid").values()
        ids = sorted(each["settings"]["index"]["uuid"] for each in settings if each["settings"])
        # A serverless project shows only the settings that users may change.
        return ids or sorted(self._server.indexes_behind(self._location.name))

    def _describe(self, part: str) -> Json:
        return self._server.request("GET", f"/{self._path}/{part}?allow_no_indices=false")

    def _find(self, query: Json, layout: Layout | None = None) -> Batches:
        layout = layout or self._layout
        body: dict[str, Any] = {"query": query, "size": BATCH_ARTICLES, "seq_no_primary_term": True}
        body["_source"] = source_fields(layout, self._fields.tags)
        for documents in self._server.scroll(self._path, body):
            yield self._as_articles(documents, layout)

    def _find_each_once(self, searches: Iterable[Json]) -> Iterator[pl.DataFrame]:
        """The ids come first: one search must not read what is being written for another."""
        body = {"size": IDS_PER_QUERY, "_source": False}
        pages = (
            page for query in searches for page in self._server.scroll(self._path, body | {"query": query})
        )
        yield from self.read(pl.Series(list({hit.id for page in pages for hit in page}), dtype=pl.String))

    def _titles(self, searches: Iterable[Json]) -> pl.DataFrame:
        layout = Layout(self._layout.title, (), self._layout.url, None, self._layout.id)
        batches = (articles for query in searches for articles in self._find(query, layout))
        return pl.concat(
            batch.select("id", "title", "url") for batch in [pl.DataFrame(schema=INDEXED), *batches]
        )

    def _read_again(self, handles: Sequence[bytes]) -> pl.DataFrame:
        targets = map(msgspec.json.decode, handles)
        wanted = {"_source": source_fields(self._layout, self._fields.tags)}
        places = [{key: each[key] for key in ("_index", "_id", "routing") if key in each} for each in targets]
        documents = self._server.get_many("/_mget", {"docs": [place | wanted for place in places]})
        return self._as_articles(documents, self._layout)

    def _as_articles(self, documents: Sequence[Document], layout: Layout) -> pl.DataFrame:
        articles = as_articles(documents, layout, self._fields.tags)
        # An index that maps no new fields may still keep the user's own values under that name.
        if self._lacking_tags and FOREIGN in articles["tags"]:
            raise clash(self._location.name, self._fields.tags)
        return articles
