"""Rewritten queries, suggestions and synonyms, and that a real server takes them."""

import json

import pytest

from conceptmine import Engine, import_taxonomy, tag_index


@pytest.fixture
def location(tmp_path):
    return tmp_path / "store.db"


@pytest.fixture
def exported(cli, searched, library, location):
    searched({"kids robes": 5, "kid robe": 3, "kids robe": 1, "kids zebras": 2, "hybrid cars": 4})
    odd = ["1,000 watt bulbs", "1kw bulbs", "a => b", "# ++", "c++ bulbs"]
    library.import_concepts([{"concept": "bright bulbs"}])
    searched({"1,000 watt bulbs": 3, "1kw bulbs": 3, "a => b": 3, "# ++": 3, "c++ bulbs": 3})
    library.merge([name for name in odd if library.get(name)], "bright bulbs")
    return lambda form: cli("--store", location, "concepts", "export", "--format", form).out


def test_exports_hold_only_served_concepts_in_their_public_spellings(exported):
    assert sorted(exported("synonyms").splitlines()) == [
        "bright bulbs, 1\\,000 watt bulbs, 1kw bulbs",
        "kids robes, kid robe",
    ]
    suggestions = [json.loads(line) for line in exported("suggestions").splitlines()[1::2]]
    inputs = {each["concept"]: each["suggest"]["input"] for each in suggestions}
    assert set(inputs) == {"bright bulbs", "kids robes", "hybrid cars"}
    assert inputs["kids robes"] == ["kids robes", "kid robe"]


def test_a_query_without_a_concept_is_left_as_it_is(searched, location):
    searched({"hybrid cars": 3})
    with Engine(location) as engine:
        body = engine.rewrite('title:* OR "x', fields=["name^2"]).elasticsearch
    assert body == {"query": {"multi_match": {"query": 'title:* OR "x', "fields": ["name^2"]}}}


def test_a_rewritten_query_finds_members_that_lack_its_words(search_server, searched, location):
    searched({"hybrid cars": 3})
    import_taxonomy([{"concept": "hybrid cars", "entity": "Toyota Prius"}], store=location)
    titles = ["The Best Hybrid Cars", "A Week in the Toyota Prius", "Toyota Trucks"]
    with search_server.scratch_name() as (name, url), Engine(location) as engine:
        lines = [line for n, title in enumerate(titles) for line in ({"index": {"_id": n}}, {"title": title})]
        search_server.request("POST", f"/{name}/_bulk?refresh=true", lines)

        def found(**options):
            reply = search_server.request(
                "POST", f"/{name}/_search", engine.rewrite("hybrid cars", **options).elasticsearch
            )
            return {hit["_id"]: hit["_score"] for hit in reply["hits"]["hits"]}

        untagged, plain = found(), found(tag_boost=0, entity_boost=0)
        assert (list(untagged), list(plain)) == (["0", "1"], ["0"])
        tag_index(url, store=location)
        search_server.request("POST", f"/{name}/_refresh")
        assert found()["0"] > found(tag_boost=0)["0"]


def test_the_server_completes_a_prefix(search_server, exported):
    with search_server.scratch_name() as (name, _):
        mapping = {"properties": {"suggest": {"type": "completion", "analyzer": "standard"}}}
        search_server.request("PUT", f"/{name}", {"mappings": mapping})
        lines = [json.loads(line) for line in exported("suggestions").splitlines()]
        assert not search_server.request("POST", f"/{name}/_bulk?refresh=true", lines)["errors"]
        body = {"suggest": {"s": {"prefix": "Kid", "completion": {"field": "suggest"}}}}
        options = search_server.request("POST", f"/{name}/_search", body)["suggest"]["s"][0]["options"]
        assert [option["_source"]["concept"] for option in options] == ["kids robes"]


def test_the_server_loads_the_synonyms_file(opensearch, exported):
    # The Elasticsearch of these tests has no synonym filter.
    (opensearch.folder / "config" / "concepts.txt").write_text(exported("synonyms"), "utf-8")
    analysis = {
        "filter": {"concepts": {"type": "synonym_graph", "synonyms_path": "concepts.txt"}},
        "analyzer": {"searching": {"tokenizer": "standard", "filter": ["lowercase", "concepts"]}},
    }
    mapping = {
        "properties": {"title": {"type": "text", "analyzer": "standard", "search_analyzer": "searching"}}
    }
    with opensearch.scratch_name() as (name, _):
        opensearch.request("PUT", f"/{name}", {"settings": {"analysis": analysis}, "mappings": mapping})
        opensearch.request("PUT", f"/{name}/_doc/1?refresh=true", {"title": "Two 1,000 Watt Bulbs"})
        query = {"query": {"match": {"title": {"query": "bright bulbs", "operator": "and"}}}}
        assert opensearch.request("POST", f"/{name}/_count", query)["count"] == 1
