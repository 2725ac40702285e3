import time

import pytest

from conceptmine import Engine, import_taxonomy, tag
from streaming.store import StoreUnavailable
from streaming.taxonomy import read_taxonomy

ARTICLES = [
    {"id": "1", "title": "Five Hybrid Cars Tested", "topic": "cars"},
    {"id": "2", "title": "Why Buyers Like Hybrid Cars", "topic": "cars"},
    {"id": "3", "title": "The Best Small Hybrid Cars", "topic": "cars"},
    {"id": "4", "title": "The Best Kids Robes", "topic": "home"},
]


@pytest.fixture
def client(start, searched, location):
    searched({"hybrid cars": 5, "small hybrid cars": 4, "kids robes": 3, "zebra robes": 1})
    import_taxonomy([{"concept": "hybrid cars", "entity": "Toyota Prius"}], store=location)
    tag(ARTICLES, store=location)
    return start()


def names(concepts):
    return [concept["concept"] for concept in concepts]


def understood(client, query):
    return names(client.get("/v1/understand", params={"query": query}).json()["concepts"])


def test_queries_and_articles_are_read_as_the_python_twin_reads_them(client, location):
    assert understood(client, "best Hybrid Cars") == ["hybrid cars"]
    meanings = client.post("/v1/understand", json={"queries": ["kids robes", "", "toyota prius"]}).json()
    assert [names(each["concepts"]) for each in meanings["queries"]] == [["kids robes"], [], ["hybrid cars"]]

    article = {
        "id": 7,
        "title": "The Best Kids Robes",
        "text": "Cotton towelling dries fast.",
        "author": "Jo",
    }
    (tags,) = client.post("/v1/tag", json={"articles": [article]}).json()["articles"]
    assert (tags["id"], names(tags["concepts"])) == ("7", ["kids robes"])
    (found,) = client.post("/v1/keyphrases", json={"articles": [article], "top": 2}).json()["articles"]
    assert all(article[k["field"]][k["start"] : k["end"]] == k["phrase"] for k in found["keyphrases"])
    with Engine(location) as engine:
        assert engine.tag([article])[0].concepts[0].score == tags["concepts"][0]["score"]
        assert [k.phrase for k in engine.keyphrases([article], 2)[0]] == [
            k["phrase"] for k in found["keyphrases"]
        ]


def test_concepts_are_searched_and_paged_on_either_store(client):
    first = client.get("/v1/concepts?limit=2").json()
    last = client.get(f"/v1/concepts?limit=2&offset={first['next_offset']}").json()
    assert names(first["concepts"] + last["concepts"]) == ["hybrid cars", "small hybrid cars", "kids robes"]
    assert (last["total"], last["next_offset"]) == (3, None)
    assert names(client.get("/v1/concepts?search=CARS+small").json()["concepts"]) == ["small hybrid cars"]
    articles = client.get("/v1/concepts/hybrid cars/articles").json()["articles"]
    assert sorted(article["id"] for article in articles) == ["1", "2", "3"]


def test_the_hierarchy_is_walked_from_topics_to_entities(client):
    assert client.get("/v1/topics").json()["topics"] == [
        {"topic": "cars", "concepts": 2},
        {"topic": "home", "concepts": 1},
    ]
    (top,) = client.get("/v1/hierarchy?topic=cars").json()["concepts"]
    place = client.get(f"/v1/concepts/{top['id']}/hierarchy").json()
    assert (top["concept"], names(place["narrower"])) == ("hybrid cars", ["small hybrid cars"])
    assert "Toyota Prius" in place["entities"]
    assert names(client.get("/v1/concepts/small hybrid cars/hierarchy").json()["broader"]) == ["hybrid cars"]


@pytest.mark.parametrize("path", ["/v1/topics", "/hierarchy"])
def test_a_request_waits_for_a_first_hierarchy_that_is_slow(start, monkeypatch, path):
    monkeypatch.setattr("conceptmine.console.summaries.STARTING_SECONDS", 0)
    monkeypatch.setattr(
        "conceptmine.console.hierarchy.read_taxonomy", lambda store: time.sleep(0.5) or read_taxonomy(store)
    )
    assert start().get(path).status_code == 200


def test_a_rising_concept_is_listed(start):
    client = start()
    clicks = [{"query": "kids robes", "user_id": n, "time": f"2026-03-{1 + n % 20:02}"} for n in range(400)]
    clicks += [{"query": "snow shovels", "user_id": n, "time": "2026-03-20"} for n in range(40)]
    client.post("/v1/clicks", json={"clicks": clicks}, headers={"Idempotency-Key": "1"})
    assert names(client.get("/v1/trending").json()["concepts"]) == ["snow shovels"]


def test_recommendations_give_a_concept_as_their_reason_unless_concepts_are_off(client):
    def recommended(**options):
        return client.post("/v1/recommend", json={"history": [{"id": 1}, {"id": "gone"}], **options}).json()

    reply = recommended()
    assert ({each["id"] for each in reply["articles"]}, reply["unknown"]) == ({"2", "3"}, ["gone"])
    assert reply["articles"][0]["reason"] == "because you read about hybrid cars"
    assert "concept" not in [each["because"]["kind"] for each in recommended(concepts=False)["articles"]]
    offered = recommended(candidates=[{"id": "4"}, {"id": "new", "title": "Ten Hybrid Cars"}])
    assert [each["id"] for each in offered["articles"]] == ["new"]

    related = client.post("/v1/related", json={"article": {"title": "Warm Kids Robes"}}).json()["articles"]
    assert [(each["id"], each["reason"]) for each in related] == [("4", "also about kids robes")]
    assert client.post("/v1/related", json={"article": {"id": "gone"}}).status_code == 404


def test_articles_tagged_later_are_recommended_too(client, location):
    tag([{"id": "5", "title": "Warm Kids Robes"}], store=location)
    client.service.refresh()
    assert client.post("/v1/related", json={"article": {"id": "4"}}).json()["articles"][0]["id"] == "5"


def test_a_block_holds_at_once_and_can_be_undone_on_either_store(client, monkeypatch):
    with monkeypatch.context() as patch:
        # As with a library that takes long to learn again.
        patch.setattr("conceptmine.http.service.is_current", lambda store, snapshot: True)
        client.post("/v1/decisions/block", json={"concepts": ["hybrid cars"]})
        assert understood(client, "small hybrid cars") == ["small hybrid cars"]
        assert client.get("/v1/concepts/small hybrid cars/hierarchy").json()["broader"] == []
        assert "about hybrid cars" not in client.post("/v1/related", json={"article": {"id": "1"}}).text
    assert client.post("/v1/decisions/undo", json={}).json()["action"] == "block"
    client.service.refresh()
    assert understood(client, "hybrid cars") == ["hybrid cars"]
    assert client.get("/v1/decisions").json()["decisions"][0]["undone"]


def test_curation_reaches_answers_and_old_ids_go_on_working(client):
    old_id = client.get("/v1/concepts/small hybrid cars").json()["id"]
    client.post("/v1/decisions/approve", json={"concepts": ["zebra robes"]})
    client.post("/v1/decisions/merge", json={"concept": old_id, "into": "hybrid cars"})
    client.post("/v1/decisions/rename", json={"concept": "hybrid cars", "name": "hybrid autos"})
    client.service.refresh()
    assert client.get(f"/v1/concepts/{old_id}").json()["concept"] == "hybrid autos"
    assert understood(client, "zebra robes") == ["zebra robes"]

    unknown = client.post("/v1/decisions/block", json={"concepts": ["kids robes", "okapi robes"]})
    assert (unknown.status_code, unknown.json()["detail"].partition(":")[0]) == (404, "concepts.1")
    assert client.get("/v1/concepts/kids robes").json()["status"] == "published"


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_what_another_process_mines_is_served_without_a_restart_on_either_store(start, searched, monkeypatch):
    monkeypatch.setattr("conceptmine.http.service.LARGE_LIBRARY", 1)
    client = start(refresh_seconds=0.05)
    assert client.post("/v1/tag", json={"articles": ARTICLES}).json()["library_size"] == 0
    searched({"kids robes": 3})
    wait_for(lambda: understood(client, "kids robes") == ["kids robes"])


def test_while_the_store_is_down_it_is_alive_but_not_ready(start, searched, monkeypatch):
    searched({"kids robes": 3})
    client = start(refresh_seconds=0.05)

    def down(*arguments, **options):
        raise StoreUnavailable("The store is down.")

    with monkeypatch.context() as patch:
        for library in (client.service.library, client.service.engine.library):
            patch.setattr(library.store, "count", down)
        wait_for(lambda: client.get("/readyz").status_code == 503)
        assert client.get("/healthz").status_code == 200
        assert client.get("/v1/concepts").headers["Retry-After"]
        assert understood(client, "kids robes") == ["kids robes"]
    wait_for(lambda: client.get("/readyz").status_code == 200)


def test_a_rewritten_query_searches_the_fields_that_the_settings_name(start):
    client = start(title_field="name", text_field="description, features")

    def fields(**options):
        reply = client.post("/v1/rewrite", json={"query": "oak desks", **options}).json()
        return reply["elasticsearch"]["query"]["multi_match"]["fields"]

    assert fields() == ["name", "description", "features"]
    assert fields(fields=["title^2"]) == ["title^2"]
