"""The store in Elasticsearch or OpenSearch: an index for each collection, named `STORE.COLLECTION`."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

import polars as pl

from conceptmine.search.address import Address
from conceptmine.search.errors import NO_SUCH_INDEX, Refused
from conceptmine.search.server import CONFLICT, MAX_HITS, Document, Json, Outcome, SearchServer
from conceptmine.storage import FORMAT_VERSION, check_format
from conceptmine.storage import search_documents as documents
from miner.errors import ConceptMineError
from streaming.store import ABSENT, Collection, Order, Where

DEFAULT_NAME = "conceptmine"
# With no dot in it, the indexes of one store never look like those of another.
NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,99}")
# Bounds the Python objects alive at once in a put.
BATCH_RECORDS = 20_000
# Its index stands from the start of a copy into the store to its end.
UNFINISHED_COPY = Collection("unfinished_copy", pl.Schema())

Result = TypeVar("Result")


class SearchStore:
    """Safe to share between threads, and to open from many machines.

    Listings show this object's own writes at once, and those of others within a second or so.
    """

    def __init__(self, address: Address, *, to_fill: bool = False) -> None:
        """With `to_fill`, an unfinished copy is no reason to refuse the store."""
        server_address, name = address.split_name()
        self._name = name or DEFAULT_NAME
        if not NAME.fullmatch(self._name):
            raise ConceptMineError(
                f"{name!r} cannot name a store. Use lower-case letters, digits, - and _, as in "
                f"{server_address}/{DEFAULT_NAME}"
            )
        self._place = f"{server_address}/{self._name}"
        self._unrefreshed: set[str] = set()
        self._server = SearchServer(server_address)
        try:
            self._existing = set(self.collection_names())
            if UNFINISHED_COPY.name in self._existing and not to_fill:
                raise ConceptMineError(
                    f"The copy into {self._place} has not finished. If it has stopped, run it again."
                )
        except BaseException:
            self._server.close()
            raise

    def get(self, collection: Collection, keys: pl.Series) -> pl.DataFrame:
        ids = documents.document_ids(keys.drop_nulls().unique().cast(pl.String)).to_list()
        found = self._read(collection, lambda index: self._server.get(index, ids)) if ids else None
        return documents.as_records(collection, found or [])

    def put(self, collection: Collection, records: pl.DataFrame) -> pl.Series:
        versions: list[int | None] = []
        for batch in records.iter_slices(BATCH_RECORDS):
            self._create(collection)
            outcomes = self._write(collection, documents.put_actions(collection, batch))
            versions += [None if each.error else documents.version_of(each) for each in outcomes]
        return pl.Series("version", versions, pl.Int64)

    def delete(self, collection: Collection, records: pl.DataFrame) -> None:
        for batch in records.filter(pl.col("version") != ABSENT).iter_slices(BATCH_RECORDS):
            self._create(collection)
            self._write(collection, documents.delete_actions(batch))

    def page(
        self,
        collection: Collection,
        where: Sequence[Where] = (),
        order: Order | None = None,
        *,
        limit: int,
        offset: int = 0,
    ) -> pl.DataFrame:
        body = documents.listing(collection, where, order or Order())
        found = self._list(collection, lambda index: self._page(index, body, limit, offset))
        return documents.as_records(collection, found or [])

    def scan(self, collection: Collection, where: Sequence[Where] = ()) -> Iterator[pl.DataFrame]:
        pages = self._server.pages(
            self._index(collection.name), documents.listing(collection, where, Order())
        )
        page = self._list(collection, lambda _: next(pages, None))
        while page:
            yield documents.as_records(collection, page)
            page = next(pages, None)

    def count(self, collection: Collection, where: Sequence[Where] = ()) -> int:
        query = documents.query(collection, where)
        return self._list(collection, lambda index: self._server.count(index, query)) or 0

    def catch_up(self, collection: Collection) -> None:
        self._read(collection, self._server.refresh)

    def close(self) -> None:
        try:
            # So that the next command sees what this one wrote. The server would see to it within a second.
            with suppress(ConceptMineError):
                if self._unrefreshed:
                    self._server.refresh(",".join(map(self._index, self._unrefreshed)))
        finally:
            self._unrefreshed.clear()
            self._server.close()

    def collection_names(self) -> list[str]:
        """Those that have been written to."""
        names = []
        for index, described in self._server.request("GET", f"/{self._name}.*/_mapping").items():
            mark = described["mappings"].get("_meta", {}).get("conceptmine")
            if mark is None:
                raise ConceptMineError(
                    f"{self._place} is not a conceptmine store: another program made the index {index}. "
                    "End the URL with another name."
                )
            check_format(mark["format"], self._place)
            names.append(mark["collection"])
        return names

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Nothing else can open the store until the block has ended well. What an earlier try left goes."""
        if UNFINISHED_COPY.name in self._existing:
            for name in self._existing - {UNFINISHED_COPY.name}:
                self._drop(name)
        elif self._existing:
            raise ConceptMineError(f"There is a store at {self._place} already. Copy to another name.")
        self._create(UNFINISHED_COPY)
        yield
        self._drop(UNFINISHED_COPY.name)

    def _index(self, collection_name: str) -> str:
        """An alias. Writes insist on one, so that they cannot bring a deleted index back unmapped."""
        return f"{self._name}.{collection_name}"

    def _create(self, collection: Collection) -> None:
        if collection.name in self._existing:
            return
        alias = self._index(collection.name)
        mark = {"conceptmine": {"format": FORMAT_VERSION, "collection": collection.name}}
        definition: Json = {
            "mappings": {"_meta": mark, **documents.mapping(collection)},
            "aliases": {alias: {}},
        }
        try:
            # A single node has no place for a replica.
            self._create_index(alias, definition | {"settings": {"auto_expand_replicas": "0-1"}})
        except Refused as refusal:
            # Elastic's serverless projects see to the replicas themselves, and refuse the setting.
            if "auto_expand_replicas" not in str(refusal):
                raise
            self._create_index(alias, definition)
        self._existing.add(collection.name)

    def _create_index(self, alias: str, definition: Json) -> None:
        try:
            self._server.request("PUT", f"/{alias}.data", definition)
        except Refused as refusal:
            if refusal.kind != "resource_already_exists_exception":
                raise

    def _drop(self, collection_name: str) -> None:
        self._server.request("DELETE", f"/{self._index(collection_name)}.data?ignore_unavailable=true")
        self._existing.discard(collection_name)

    def _write(self, collection: Collection, actions: list[bytes]) -> list[Outcome]:
        """An outcome with an error is one where another writer came first."""
        try:
            outcomes = self._server.bulk(f"/{self._index(collection.name)}/_bulk?require_alias=true", actions)
        finally:
            self._unrefreshed.add(collection.name)
        for outcome in outcomes:
            if outcome.error and outcome.status != CONFLICT:
                raise outcome.error.explain(self._server.address, outcome.status)
        return outcomes

    def _read(self, collection: Collection, read: Callable[[str], Result]) -> Result | None:
        """None if the collection has never been written to."""
        existed = collection.name in self._existing
        try:
            return read(self._index(collection.name))
        except Refused as refusal:
            if refusal.kind != NO_SUCH_INDEX or existed:
                raise
            return None

    def _list(self, collection: Collection, read: Callable[[str], Result]) -> Result | None:
        if collection.name in self._unrefreshed:
            self._unrefreshed.discard(collection.name)
            self.catch_up(collection)
        return self._read(collection, read)

    def _page(self, index: str, body: Json, limit: int, offset: int) -> list[Document]:
        if offset + limit <= MAX_HITS:
            return self._server.search(index, body | {"from": offset, "size": limit}).hits.hits
        for skipped in self._server.pages(index, body | {"_source": False}, offset):
            body = body | {"search_after": skipped[-1].sort}
        return [hit for hits in self._server.pages(index, body, limit) for hit in hits]
