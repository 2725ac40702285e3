"""Replies that a healthy server does not give, from a scripted one."""

import json
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from conceptmine import ConceptMineError
from conceptmine.search.address import Access, Address
from conceptmine.search.index import open_index
from conceptmine.search.server import SearchServer
from conceptmine.storage import open_store
from streaming.store import StoreUnavailable
from streaming.users import user_key

HEALTHY = 200, {"status": "green"}
SHARDS = {"failed": 0, "successful": 1}
BUSY = {"status": 429, "error": {"type": "es_rejected_execution_exception", "reason": "the queue is full"}}


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        stage = self.server
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        stage.authorization = self.headers.get("authorization")
        if "_cluster/health" in self.path:
            status, reply = stage.health
        else:
            stage.bodies.append(body)
            status, reply = stage.replies.pop(0) if len(stage.replies) > 1 else stage.replies[0]
        if status is None:
            return
        self.send_response(status)
        self.send_header("content-type", "text/html" if isinstance(reply, str) else "application/json")
        if stage.kind == "elasticsearch" and not isinstance(reply, str):
            self.send_header("x-elastic-product", "Elasticsearch")
        self.end_headers()
        self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

    do_GET = do_POST = do_PUT = answer

    def log_message(self, *arguments):
        pass


@pytest.fixture(params=["elasticsearch", "opensearch"])
def stage(request, monkeypatch):
    monkeypatch.setattr("conceptmine.search.server.RETRY_PAUSES", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as stage:
        stage.kind, stage.bodies, stage.health = request.param, [], HEALTHY
        threading.Thread(target=stage.serve_forever, args=[0.01]).start()
        yield stage
        stage.shutdown()


def connect(stage, *replies, scheme="http", **access):
    stage.replies = list(replies)
    return SearchServer(Address.parse(f"{scheme}://127.0.0.1:{stage.server_port}", Access(**access)))


def items(*outcomes):
    return 200, {"items": [{"index": outcome} for outcome in outcomes]}


def test_only_the_items_that_found_the_server_busy_are_sent_again(stage):
    replies = (429, BUSY), items({"status": 201}, BUSY, {"status": 409}), items({"status": 200})
    outcomes = connect(stage, *replies).bulk("/_bulk", [b"a\n", b"b\n", b"c\n"])
    assert [outcome.status for outcome in outcomes] == [201, 200, 409]
    assert stage.bodies == [b"a\nb\nc\n", b"a\nb\nc\n", b"b\n"]


def test_a_request_that_is_too_large_for_a_proxy_is_sent_in_halves(stage):
    too_large = 413, "<h1>Request Entity Too Large</h1>"
    server = connect(
        stage, too_large, items({"status": 201}), items({"status": 200}, {"status": 409}), too_large
    )
    assert [outcome.status for outcome in server.bulk("/_bulk", [b"a\n", b"b\n", b"c\n"])] == [201, 200, 409]
    assert stage.bodies[1:] == [b"a\n", b"b\nc\n"]
    with pytest.raises(ConceptMineError, match="limit of the proxy"):
        server.bulk("/_bulk", [b"a\n"])


@pytest.mark.parametrize("stage", ["elasticsearch"], indirect=True)
def test_a_serverless_project_is_asked_for_no_replicas_and_needs_to_show_no_ids(stage):
    stage.health = 410, {"error": {"type": "api_not_available_exception"}}
    refusal = 400, {"error": {"reason": "Settings [index.auto_expand_replicas] are not available"}}
    stage.replies = [(200, {}), (200, {"docs": []}), refusal, (200, {}), items({"status": 201})]
    stage.replies.append((200, {"_shards": SHARDS}))
    url = f"http://127.0.0.1:{stage.server_port}/shop"
    with open_store(url) as store:
        user_key(store)
    assert set(json.loads(stage.bodies[3])) == {"mappings", "aliases"}

    described = [
        {"shop": {"mappings": {}}},
        {"hits": {"hits": []}},
        {"shop": {"settings": {}}},
        {"indices": ["shop"]},
    ]
    stage.replies = [(200, reply) for reply in described * 2]
    with open_index(url) as index:
        assert index.inspect().startswith("['shop']")


def test_a_server_that_stays_busy_is_unavailable(stage):
    with pytest.raises(StoreUnavailable, match="the queue is full"):
        connect(stage, items(BUSY)).bulk("/_bulk", [b"a\n"])


@pytest.mark.parametrize("reply", [(None, None), (504, "<h1>Gateway time-out</h1>")])
def test_a_write_that_may_have_happened_is_not_repeated(stage, reply):
    with pytest.raises(StoreUnavailable):
        connect(stage, reply).bulk("/_bulk", [b"a\n"])
    assert len(stage.bodies) == 1


def test_a_part_of_an_answer_is_never_taken_for_the_whole(stage):
    lost = {"_id": "a", "_index": "i", "error": {"type": "no_shard_available_action_exception"}}
    with pytest.raises(StoreUnavailable):
        connect(stage, (200, {"docs": [lost]})).get("i", ["a"])
    with pytest.raises(StoreUnavailable):
        connect(stage, (200, {"_shards": {"failed": 1}, "hits": {"hits": []}})).search("i", {})


def test_a_read_is_repeated(stage):
    found = 200, {"hits": {"hits": [], "total": {"value": 3}}}
    assert connect(stage, (503, "down"), (None, None), found).count("i", {}) == 3


def test_another_kind_of_server_is_named_as_such(stage):
    with pytest.raises(ConceptMineError, match="neither Elasticsearch nor OpenSearch"):
        connect(stage, (200, "<h1>Welcome</h1>")).request("GET", "/i/_mapping")


def test_an_api_key_is_sent_as_the_servers_expect(stage):
    connect(stage, (200, {}), api_key="aWQ6a2V5\n").request("GET", "/i")
    assert stage.authorization == "ApiKey aWQ6a2V5"
    with pytest.raises(ConceptMineError, match="`encoded` form"):
        connect(stage, api_key="id:key")


def test_nothing_listening_is_unavailable():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(StoreUnavailable, match="Connection refused"):
            SearchServer(Address.parse(f"http://127.0.0.1:{reserved.getsockname()[1]}", Access()))


@pytest.mark.parametrize("certified_host", ["127.0.0.1", "other.invalid"])
def test_both_clients_check_the_host_name_and_send_credentials(stage, tmp_path, certified_host):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert(certified_host).configure_cert(context)
    accept = stage.get_request

    def accept_with_tls():
        connection, address = accept()
        return context.wrap_socket(connection, server_side=True), address

    stage.get_request = accept_with_tls
    access = {"scheme": "https", "ca_file": tmp_path / "ca.pem", "username": "ann", "password": "pw"}
    if certified_host == "127.0.0.1":
        assert connect(stage, (200, {"a": 1}), **access).request("GET", "/i") == {"a": 1}
        assert stage.authorization == "Basic YW5uOnB3"
    else:
        with pytest.raises(ConceptMineError, match="not trusted: IP address mismatch"):
            connect(stage, **access)
