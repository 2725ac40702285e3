"""Requests to a search server of either kind. None returns a part of an answer as if it were the whole."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec

from conceptmine.search.address import Address
from conceptmine.search.clients import (
    JSON,
    Client,
    ElasticsearchClient,
    Forbidden,
    NoReply,
    NotElasticsearch,
    OpenSearchClient,
    Reply,
)
from conceptmine.search.errors import (
    NO_SUCH_INDEX,
    TOO_LARGE,
    TOO_MANY_REQUESTS,
    Fault,
    Refused,
    explain_reply,
    explain_silence,
    not_a_search_server,
)
from miner.errors import ConceptMineError
from streaming.store import StoreUnavailable

# Rides out a full queue or a shard that is starting. A longer wait is the caller's to choose.
RETRY_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2)
# Requests and replies of about this size are the fastest, and spare a small server's heap.
BATCH_BYTES = 5_000_000
# The servers' default limit on the hits of one search.
MAX_HITS = 10_000
# Nothing is known of the size of the documents before the first page.
FIRST_PAGE_HITS = 50
KEYS_PER_GET = 5_000
# How long the server keeps a scroll between two pages.
SCROLL_LIFE = "10m"
CONFLICT = 409

Json = dict[str, Any]
Result = TypeVar("Result")


class Document(msgspec.Struct, gc=False):
    id: str = msgspec.field(name="_id")
    index: str = msgspec.field(name="_index")
    source: msgspec.Raw = msgspec.field(name="_source", default=msgspec.Raw(b"{}"))
    seq_no: int = msgspec.field(name="_seq_no", default=-1)
    primary_term: int = msgspec.field(name="_primary_term", default=0)
    routing: str | None = msgspec.field(name="_routing", default=None)
    sort: list[Any] = []
    found: bool = True
    error: Fault | None = None


class Outcome(msgspec.Struct, gc=False):
    """Of one action of a bulk request."""

    status: int
    seq_no: int = msgspec.field(name="_seq_no", default=-1)
    primary_term: int = msgspec.field(name="_primary_term", default=0)
    error: Fault | None = None


class Hits(msgspec.Struct):
    hits: list[Document]
    total: Json = {}


class Found(msgspec.Struct):
    hits: Hits
    timed_out: bool = False
    scroll_id: str | None = msgspec.field(name="_scroll_id", default=None)
    shards: Json = msgspec.field(name="_shards", default={})


class _Got(msgspec.Struct):
    docs: list[Document]


class _Written(msgspec.Struct):
    items: list[dict[str, Outcome]]


class SearchServer:
    """Safe to share between threads. It raises `StoreUnavailable` for what may pass by itself."""

    def __init__(self, address: Address) -> None:
        self.address = address
        # Once an index has been found, its absence may mean that its owner is building it anew.
        self.expects_indexes_back = False
        self._client: Client = ElasticsearchClient(address)
        try:
            self._choose_client()
        except BaseException:
            self.close()
            raise

    @property
    def product(self) -> str:
        return "OpenSearch" if isinstance(self._client, OpenSearchClient) else "Elasticsearch"

    def close(self) -> None:
        self._client.close()

    def request(self, method: str, target: str, body: Json | None = None) -> Json:
        """For a request that is safe to repeat."""
        return _patiently(lambda: self._call(method, target, _encode(body), Json))

    def indexes_behind(self, name: str) -> list[str]:
        """Those that a name, an alias, a pattern or a data stream stands for."""
        target = f"/{quote(name, safe=',*')}/_field_caps?fields=_id&allow_no_indices=false"
        return list(self.request("GET", target)["indices"])

    def search(self, index: str, body: Json, parameters: str = "") -> Found:
        target = f"/{index}/_search?allow_partial_search_results=false{parameters}"
        return _patiently(lambda: self._whole(self._call("POST", target, _encode(body), Found)))

    def count(self, index: str, query: Json) -> int:
        found = self.search(index, {"query": query, "size": 0, "track_total_hits": True})
        return int(found.hits.total["value"])

    def pages(self, index: str, body: Json, limit: int | None = None) -> Iterator[list[Document]]:
        """The hits of a search whose sort order has no ties. The server holds nothing between pages."""
        body, size, taken = body | {"track_total_hits": False}, FIRST_PAGE_HITS, 0
        while size := size if limit is None else min(size, limit - taken):
            hits = self.search(index, body | {"size": size}).hits.hits
            if hits:
                yield hits
            if len(hits) < size:
                return
            taken += len(hits)
            body["search_after"] = hits[-1].sort
            size = _page_size(hits)

    def scroll(self, index: str, body: Json) -> Iterator[list[Document]]:
        """The hits of a search as they are now, for an index that has no unique field to sort by."""
        found = self.search(index, body | {"sort": ["_doc"]}, f"&scroll={SCROLL_LIFE}")
        try:
            while found.hits.hits:
                yield found.hits.hits
                if len(found.hits.hits) < body["size"]:
                    return
                # Repeated, this request could skip a page.
                following = _encode({"scroll_id": found.scroll_id, "scroll": SCROLL_LIFE})
                found = self._whole(self._call("POST", "/_search/scroll", following, Found))
        finally:
            # Failing that, it expires.
            with suppress(ConceptMineError):
                self._send("DELETE", "/_search/scroll", _encode({"scroll_id": found.scroll_id}))

    def get(self, index: str, ids: Sequence[str]) -> list[Document]:
        """Those that exist, as last written."""
        return [
            document
            for start in range(0, len(ids), KEYS_PER_GET)
            for document in self.get_many(f"/{index}/_mget", {"ids": ids[start : start + KEYS_PER_GET]})
        ]

    def get_many(self, target: str, body: Json) -> list[Document]:
        def attempt() -> list[Document]:
            documents = self._call("POST", target, _encode(body), _Got).docs
            for document in documents:
                if document.error:
                    raise document.error.explain(self.address, 500)
            return [document for document in documents if document.found]

        return _patiently(attempt)

    def refresh(self, index: str) -> None:
        def attempt() -> None:
            shards = self._call("POST", f"/{index}/_refresh", None, Json)["_shards"]
            if shards["failed"] or not shards["successful"]:
                raise StoreUnavailable(f"Some shards of {index} at {self.address} cannot answer now.")

        _patiently(attempt)

    def bulk(self, target: str, actions: Sequence[bytes]) -> list[Outcome]:
        """An action is its lines, with their ends. One that finds the server too busy is sent again."""
        return [outcome for batch in _batches(actions) for outcome in self._bulk_batch(target, batch)]

    def _bulk_batch(self, target: str, actions: Sequence[bytes]) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}
        waiting = list(range(len(actions)))
        for pause in (0, *RETRY_PAUSES):
            time.sleep(pause)
            # After any other failure the server may have acted, and a repeat would look like a conflict.
            reply = self._send("POST", target, b"".join(map(actions.__getitem__, waiting)), is_bulk=True)
            if reply.status == TOO_MANY_REQUESTS:
                continue
            # A proxy may allow far less than the server does. Nothing of the request has been written.
            if reply.status == TOO_LARGE and not outcomes and (half := len(actions) // 2):
                return [*self._bulk_batch(target, actions[:half]), *self._bulk_batch(target, actions[half:])]
            items = self._decode(reply, _Written).items
            outcomes.update(
                zip(waiting, (outcome for item in items for outcome in item.values()), strict=True)
            )
            waiting = [number for number in waiting if outcomes[number].status == TOO_MANY_REQUESTS]
            if not waiting:
                return [outcomes[number] for number in range(len(actions))]
        fault = outcomes[waiting[0]].error if waiting[0] in outcomes else None
        raise fault.explain(self.address, TOO_MANY_REQUESTS) if fault else explain_reply(self.address, reply)

    def _choose_client(self) -> None:
        try:
            reply = self._greet()
        except NoReply as error:
            raise explain_silence(self.address, error) from None
        except NotElasticsearch:
            self._client.close()
            self._client = OpenSearchClient(self.address)
            return
        if reply.status in (401, TOO_MANY_REQUESTS) or reply.status >= 500:
            raise explain_reply(self.address, reply)

    def _greet(self) -> Reply:
        try:
            return self._client.send("GET", "/_cluster/health?local=true", None, JSON)
        except Forbidden:
            # Elasticsearch tells any user who they are.
            return self._client.send("GET", "/_security/_authenticate", None, JSON)

    def _whole(self, found: Found) -> Found:
        if found.timed_out or found.shards.get("failed"):
            raise StoreUnavailable(f"The search server at {self.address} gave only a part of an answer.")
        return found

    def _call(self, method: str, target: str, body: bytes | None, shape: type[Result]) -> Result:
        return self._decode(self._send(method, target, body), shape)

    def _send(self, method: str, target: str, body: bytes | None, *, is_bulk: bool = False) -> Reply:
        try:
            return self._client.send(method, target, body, "application/x-ndjson" if is_bulk else JSON)
        except NoReply as error:
            raise explain_silence(self.address, error) from None
        except NotElasticsearch:
            raise not_a_search_server(self.address) from None

    def _decode(self, reply: Reply, shape: type[Result]) -> Result:
        if reply.status >= 300:
            error = explain_reply(self.address, reply)
            is_missing = isinstance(error, Refused) and error.kind == NO_SUCH_INDEX
            raise StoreUnavailable(str(error)) if is_missing and self.expects_indexes_back else error
        try:
            return msgspec.json.decode(reply.body, type=shape)
        except msgspec.MsgspecError:
            raise not_a_search_server(self.address) from None


def _page_size(sample: Sequence[Document]) -> int:
    """How many documents like these make a reply of a good size."""
    sample_bytes = sum(len(document.source) for document in sample)
    return max(1, min(MAX_HITS, BATCH_BYTES * len(sample) // max(sample_bytes, 1)))


def _encode(body: Json | None) -> bytes | None:
    return None if body is None else msgspec.json.encode(body)


def _patiently(attempt: Callable[[], Result]) -> Result:
    for pause in RETRY_PAUSES:
        try:
            return attempt()
        except StoreUnavailable:
            time.sleep(pause)
    return attempt()


def _batches(actions: Sequence[bytes]) -> Iterator[Sequence[bytes]]:
    start = size = 0
    for end, action in enumerate(actions, 1):
        size += len(action)
        if size >= BATCH_BYTES or end == len(actions):
            yield actions[start:end]
            start, size = end, 0
