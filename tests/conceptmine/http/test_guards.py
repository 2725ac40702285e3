import time

import pytest
from fastapi.testclient import TestClient

from conceptmine import ConceptMineError, create_app
from conceptmine.http.access import COOKIE, new_session
from conceptmine.settings import load_settings

BLOCK = {"url": "/v1/decisions/block", "json": {"concepts": ["kids robes"]}}
CLICKS = {"url": "/v1/clicks", "json": {"clicks": [{"query": "a b"}]}, "headers": {"Idempotency-Key": "1"}}


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "example.com"])
def test_another_address_needs_a_token(location, host):
    with pytest.raises(ConceptMineError, match="needs a token"):
        create_app(load_settings(store=str(location), host=host))


def test_the_command_explains_a_weak_token_without_printing_it(cli, monkeypatch):
    monkeypatch.setenv("CONCEPTMINE_READ_TOKEN", "hunter2")
    run = cli("serve", "--port", "0")
    assert run.code == 1
    assert "CONCEPTMINE_READ_TOKEN needs 16" in run.err
    assert "hunter2" not in run.err


def test_one_token_cannot_be_both_the_readers_and_the_curators(start, tokens):
    with pytest.raises(ConceptMineError, match="must differ"):
        start(read_token=tokens["read"], curator_token=tokens["read"])


def test_without_tokens_it_answers_only_on_loopback_whatever_runs_it(start):
    elsewhere = TestClient(start().app, "http://192.0.2.1")
    assert elsewhere.get("/v1/concepts").status_code == 401


def test_each_role_may_do_only_its_own_work(start_as, searched, tokens):
    searched({"kids robes": 3})
    client = start_as()
    expected = {"nobody": [401] * 3, "read": [200, 403, 403], "ingest": [200, 200, 403], "curator": [200] * 3}
    for role, statuses in expected.items():
        client.headers["Authorization"] = f"Bearer {tokens.get(role, 'x' * 20)}"
        responses = client.get("/v1/concepts"), client.post(**CLICKS), client.post(**BLOCK)
        assert [response.status_code for response in responses] == statuses, role


def test_no_route_of_the_api_is_open_and_none_that_writes_is_open_to_a_reader(start_as, tokens):
    client = start_as()
    for path, operations in client.get("/openapi.json").json()["paths"].items():
        for method in operations:
            assert client.request(method, path).status_code == 401, path
            if path.startswith(("/v1/decisions", "/v1/clicks")):
                reader = {"Authorization": f"Bearer {tokens['read']}"}
                assert client.request(method, path, headers=reader, json={}).status_code == 403, path


def test_an_old_and_a_new_token_work_side_by_side(start):
    client = start(read_token=f"{'a' * 16}, {'b' * 16}")
    statuses = [client.get("/v1/concepts", headers={"Authorization": f"Bearer {x * 16}"}) for x in "abc"]
    assert [response.status_code for response in statuses] == [200, 200, 401]


def test_a_changed_host_name_is_refused(start_as):
    client = start_as("read", allowed_hosts="https://concepts.example.com/, *.shop.example")
    allowed = ["localhost:8000", "127.0.0.1", "[::1]:80", "Concepts.Example.com:443", "a.shop.example"]
    refused = ["other.example", "localhost.other.example", "127.0.0.1.other.example"]
    for host in allowed + refused:
        status = client.get("/v1/concepts", headers={"Host": host}).status_code
        assert status == (200 if host in allowed else 400), host


def test_without_a_token_no_proxy_can_let_others_in(start):
    client = start()
    assert client.get("/v1/concepts").status_code == 200
    assert client.get("/v1/concepts", headers={"X-Forwarded-For": "192.0.2.7"}).status_code == 401
    assert [client.get("/v1/concepts", headers={"Host": host}).status_code for host in ("api", "")] == [
        400
    ] * 2
    with pytest.raises(ConceptMineError, match="needs a token"):
        start(allowed_hosts="concepts.example.com")


def test_with_tokens_the_names_of_a_cluster_need_no_setting(start_as):
    client = start_as("read")
    hosts = ["api:8000", "api.search.svc.cluster.local", "other.example"]
    assert [client.get("/healthz", headers={"Host": host}).status_code for host in hosts] == [200, 200, 400]


def test_another_site_cannot_post(start, searched, library):
    searched({"kids robes": 3})
    client = start()
    for headers in (
        {"Origin": "https://other.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Origin": "http://localhost:3000"},
    ):
        assert client.post(**BLOCK, headers=headers).status_code == 403
    assert library.get("kids robes").status == "published"
    assert client.post(**BLOCK, headers={"Origin": "http://localhost:8000"}).status_code == 200


def test_a_browser_signs_in_with_a_token_and_out_again(start_as, tokens):
    client = start_as()
    sent_away = client.get("/concepts?search=a", headers={"Accept": "text/html"})
    assert sent_away.headers["location"] == "/sign-in?next=%2Fconcepts%3Fsearch%3Da"
    assert "<script>" not in client.get("/sign-in", params={"next": '"><script>'}).text
    assert client.post("/sign-in", data={"token": "wrong"}).status_code == 401

    signed_in = client.post("/sign-in", data={"token": tokens["read"], "next": "/concepts"})
    assert signed_in.headers["location"] == "/concepts"
    assert "HttpOnly" in signed_in.headers["set-cookie"]
    assert tokens["read"] not in signed_in.headers["set-cookie"]
    assert (client.get("/v1/concepts").status_code, client.post(**BLOCK).status_code) == (200, 403)
    client.post("/sign-out")
    assert client.get("/v1/concepts").status_code == 401


def test_signing_in_never_leads_to_another_site(start_as, tokens):
    client = start_as()
    for page in ["//other.example", "/\\other.example", "https://other.example", "/\t/other.example"]:
        assert (
            client.post("/sign-in", data={"token": tokens["read"], "next": page}).headers["location"] == "/"
        )


def test_a_session_ends_and_cannot_be_prolonged(start_as, tokens):
    client, now = start_as(), int(time.time())
    good, ended = (new_session(tokens["read"].encode(), expiry) for expiry in (now + 60, now - 1))
    sessions = [good, ended, f"{now + 60}.{ended.partition('.')[2]}"]
    responses = [client.get("/v1/concepts", headers={"Cookie": f"{COOKIE}={each}"}) for each in sessions]
    assert [response.status_code for response in responses] == [200, 401, 401]


def test_a_request_past_a_limit_is_refused_with_its_field(start):
    client = start()
    for path, body, field in [
        ("/v1/understand", {"queries": ["a"] * 1001}, "queries"),
        ("/v1/understand", {"queries": ["a", "a" * 1001]}, "queries.1"),
        ("/v1/tag", {"articles": [{"title": "a" * 2001}]}, "articles.0.title"),
        ("/v1/tag", {"articles": [{"text": "a" * 2_000_001}]}, "articles.0.text"),
        ("/v1/tag", {"articles": [{"headline": "a"}]}, "articles.0"),
        ("/v1/recommend", {"history": [], "concept": False}, "concept"),
    ]:
        response = client.post(path, json=body)
        assert (response.status_code, response.json()["faults"][0]["field"]) == (422, field)
        assert len(response.text) < 500
    for parameters in ({}, {"query": "a" * 1001}):
        assert client.get("/v1/understand", params=parameters).json()["faults"][0]["field"] == "query"
    assert client.post("/v1/understand", json={"queries": ["a" * 1000] * 1000}).status_code == 200


def test_a_body_over_ten_megabytes_is_refused_even_without_a_stated_length(start):
    client, megabyte = start(), b" " * 2**20
    for content in (megabyte * 11, iter([megabyte] * 11)):
        response = client.post("/v1/tag", content=content, headers={"Content-Type": "application/json"})
        assert response.status_code == 413


@pytest.mark.parametrize("path", ["/v1/tag", "/v1/clicks", "/v1/understand", "/v1/decisions/rename"])
def test_broken_json_is_a_mistake_and_no_crash(start, path):
    client = start()
    half = b'"\\ud800"'
    for content in (
        b"{",
        b"\xff\xfe{",
        b"[" * 100_000,
        b'{"clicks": [{"query": NaN, "time": 1e999}]}',
        b'{%b: 1, "articles": [{"title": %b}], "queries": [%b], "name": %b}' % (half, half, half, half),
        b'{"clicks": [{"query": %b, "user_id": %b}]}' % (half, half),
    ):
        headers = {"Content-Type": "application/json", "Idempotency-Key": str(hash(content))}
        assert client.post(path, content=content, headers=headers).status_code in (400, 422), content[:60]
