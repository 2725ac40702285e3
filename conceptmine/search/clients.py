"""A thin adapter for each maker's client, since Elasticsearch's refuses to talk to OpenSearch.

Both pass bytes through and leave retries to the caller: only it knows what is safe to send twice.
"""

from dataclasses import dataclass
from typing import Any, Protocol

from conceptmine.search.address import Address
from miner.errors import ConceptMineError

# Longer than the minute for which a server waits for a missing shard before it says so.
REQUEST_SECONDS = 75
# Enough for the threads of a busy API server.
CONNECTIONS = 32
EVERY_FAILURE = range(300, 600)
JSON = "application/json"


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes


class NoReply(Exception):
    """The connection failed, before or after the server acted. Its cause says how."""


class NotElasticsearch(Exception):
    pass


class Forbidden(NotElasticsearch):
    """Neither kind of server names itself in a refusal."""


class Client(Protocol):
    def send(self, method: str, target: str, body: bytes | None, content_type: str) -> Reply: ...

    def close(self) -> None: ...


class ElasticsearchClient:
    def __init__(self, address: Address) -> None:
        from elastic_transport import NodeConfig, Serializer
        from elasticsearch import Elasticsearch

        class Unchanged(Serializer):
            def loads(self, data: bytes) -> bytes:
                return data

            def dumps(self, data: bytes) -> bytes:
                return data

        self._has_named_itself = False
        tls = address.access.tls_context() if address.scheme == "https" else None
        node = NodeConfig(address.scheme, address.host, address.port, address.path, ssl_context=tls)
        # The client also uses the serializer for JSON for Elasticsearch's own JSON types.
        serializers: dict[str, Serializer] = {JSON: Unchanged(), "text/*": Unchanged()}
        self._client = Elasticsearch(
            [node], serializers=serializers, connections_per_node=CONNECTIONS, max_retries=0
        ).options(
            headers=address.access.headers(), request_timeout=REQUEST_SECONDS, ignore_status=EVERY_FAILURE
        )

    def send(self, method: str, target: str, body: bytes | None, content_type: str) -> Reply:
        from elasticsearch import SerializationError, TransportError, UnsupportedProductError

        headers = {"accept": JSON} | ({} if body is None else {"content-type": content_type})
        try:
            response = self._client.perform_request(method, target, headers=headers, body=body)
        except (UnsupportedProductError, SerializationError) as error:
            raise NotElasticsearch from error
        except TransportError as error:
            raise NoReply from error
        # A proxy before it may answer for it.
        status = response.meta.status
        self._has_named_itself |= "x-elastic-product" in response.meta.headers
        if not self._has_named_itself and status in (400, 403, 404, 406):
            raise Forbidden if status == 403 else NotElasticsearch
        return Reply(status, response.body or b"")

    def close(self) -> None:
        self._client.close()


class OpenSearchClient:
    def __init__(self, address: Address) -> None:
        try:
            from opensearchpy import Urllib3HttpConnection
        except ImportError:
            raise ConceptMineError(
                f"The server at {address} is not Elasticsearch. For OpenSearch, run "
                "`pip install '.[opensearch]'` in conceptmine's folder."
            ) from None

        tls: dict[str, Any] = {}
        if address.scheme == "https":
            tls = {"use_ssl": True, "ssl_context": address.access.tls_context()}
        self._connection = Urllib3HttpConnection(
            address.host,
            address.port,
            url_prefix=address.path,
            headers=address.access.headers(),
            timeout=REQUEST_SECONDS,
            pool_maxsize=CONNECTIONS,
            **tls,
        )

    def send(self, method: str, target: str, body: bytes | None, content_type: str) -> Reply:
        from opensearchpy import TransportError

        headers = {"accept": JSON, "content-type": content_type}
        try:
            status, _, text = self._connection.perform_request(
                method, target, body=body, headers=headers, ignore=EVERY_FAILURE
            )
        except TransportError as error:
            raise NoReply from error
        return Reply(status, text.encode(errors="replace"))

    def close(self) -> None:
        self._connection.close()
