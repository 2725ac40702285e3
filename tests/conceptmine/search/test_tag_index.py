"""`tag --index` and `mine --index`, on real servers."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import conceptmine
from conceptmine import ConceptMineError, tag_index
from conceptmine.search.index import SearchIndex, open_index
from streaming.articles import count_articles
from streaming.documents import DOCUMENTS
from streaming.indexing.titles import look_up_late_titles
from streaming.store import read_all

SAMPLE = Path(conceptmine.__file__).parent / "sample"


def test_a_mined_concept_finds_its_articles_with_a_term_query(new_index, cli):
    articles = [json.loads(line) for line in (SAMPLE / "articles.jsonl").read_text("utf-8").splitlines()]
    new_index.add({article["id"]: article for article in articles})
    store = ["--store", f"{new_index.url}-store"]
    assert cli(*store, "mine", SAMPLE / "clicks.jsonl").code == 0

    assert "Wrote the tags of 240 of 240" in cli(*store, "tag", "--index", new_index.name).err
    assert "a002" in new_index.tagged("hybrid cars")
    assert len(new_index.hits({"term": {"conceptmine.topic": "cars"}})) == sum(
        article["topic"] == "cars" for article in articles
    )
    before = new_index.state()
    assert "Wrote the tags of 0 of 240" in cli(*store, "tag", "--index", new_index.name).err
    assert new_index.state() == before

    from_file = map(json.loads, cli(*store, "tag", SAMPLE / "articles.jsonl").out.splitlines())
    expected = {tags["id"]: [tag["id"] for tag in tags["concepts"]] + tags["broader"] for tags in from_file}
    assert {key: hit["_source"]["conceptmine"]["ids"] for key, hit in new_index.hits().items()} == expected


def test_semantic_tags_in_an_index_are_those_of_a_file(shop, products, library, monkeypatch):
    def embed(texts, model):
        vectors = np.array([np.random.default_rng(list(text.encode())).normal(size=384) for text in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    monkeypatch.setattr("tagger.embeddings.embed", embed)
    assert [tag_index(shop.url, semantic=True).written for _ in range(2)] == [4, 0]
    articles = [{"id": key, **product} for key, product in products.items()]
    tags = conceptmine.tag(articles, semantic=True).tags.select("id", "concepts").rows()
    scores = {key: hit["_source"]["conceptmine"]["scores"] for key, hit in shop.hits().items()}
    assert scores == {key: [round(tag["score"], 2) for tag in found] for key, found in tags}
    assert shop.tagged("ceiling fan") == ["fan"]


def test_a_dry_run_changes_nothing_and_a_real_one_no_other_field(shop, products, library, cli):
    before = shop.state()
    run = cli("tag", "--index", shop.url, "--dry-run")
    shown = {tags["id"]: tags["concepts"] for tags in map(json.loads, run.out.splitlines())}
    assert ([tag["concept"] for tag in shown["fan"]], shown["poem"]) == (["ceiling fan"], [])
    assert (shop.state(), count_articles(library.store)) == (before, 0)

    assert tag_index(shop.url).written == 4
    sources = {key: hit["_source"] for key, hit in shop.hits().items()}
    assert [source.pop("conceptmine")["concepts"] for source in (sources["fan"], sources["poem"])] == [
        ["ceiling fan"],
        [],
    ]
    assert {key: {**source, "conceptmine": 0} for key, source in sources.items()} == {
        key: {**source, "conceptmine": 0} for key, source in products.items()
    }
    assert cli("tag", "--index", shop.url, "--dry-run").out == ""


def test_edits_made_meanwhile_stay_and_deleted_documents_stay_away(shop, library, monkeypatch):
    write = SearchIndex.write

    def write_after_others(index, articles):
        monkeypatch.setattr(SearchIndex, "write", write)
        shop.add({"fan": {"title": "Bosch Tankless Water Heater", "price": 5}})
        shop.call("DELETE", "/_doc/heater")
        return write(index, articles)

    monkeypatch.setattr(SearchIndex, "write", write_after_others)
    assert tag_index(shop.url).rejected == {}
    assert sorted(shop.hits()) == ["fan", "poem", "sink"]
    assert (shop.hits()["fan"]["_source"]["price"], shop.tagged("water heater")) == (5, ["fan"])
    assert (tag_index(shop.url).deleted, count_articles(library.store)) == (1, 3)


def test_an_alias_with_a_filter_routing_and_fields_of_its_own(new_index, make_index, library):
    alias = make_index(new_index.server, f"{new_index.name}-live", f"{new_index.url}-live")
    aliases = {alias.name: {"filter": {"term": {"live": True}}}}
    mappings = {"_routing": {"required": True}}
    new_index.call(
        "PUT", body={"settings": {"number_of_shards": 2}, "mappings": mappings, "aliases": aliases}
    )
    for key, live in [("a/1 ü", True), ("b", False)]:
        source = {"sku": 7, "de": {"kopf": ["Hunter White", "Ceiling Fan"]}, "live": live}
        new_index.call("POST", "/_bulk", [{"index": {"_id": key, "routing": "shop-9"}}, source])
    new_index.call("POST", "/_refresh")

    with pytest.raises(ConceptMineError, match=r"no title or text field. Its fields: de\.kopf, live, sku"):
        tag_index(alias.url)
    tag_index(alias.url, title_field="de.kopf", id_field="sku", tags_field="labels")
    assert list(new_index.hits({"term": {"labels.concepts": "ceiling fan"}})) == ["a/1 ü"]
    assert "labels" not in new_index.hits()["b"]["_source"]


def test_a_data_stream_is_tagged_in_each_of_its_indexes(opensearch, make_index, library):
    stream = make_index(opensearch, "news", f"{opensearch.address}/news")
    opensearch.request("PUT", "/_index_template/news", {"index_patterns": ["news"], "data_stream": {}})
    for key in ("old", "new"):
        stream.call("PUT", f"/_create/{key}", {"title": "White Ceiling Fan", "@timestamp": "2026-03-01"})
        stream.call("POST", "/_rollover")
    assert (tag_index(stream.url).written, stream.tagged("ceiling fan")) == (2, ["new", "old"])


def test_the_titles_of_a_thousand_urls_are_looked_up_at_once(new_index):
    new_index.add({"desk": {"title": "Oak Desk", "url": "https://example.com/7"}})
    urls = pl.Series([f"example.com/{number}" for number in range(1_000)])
    with open_index(new_index.url) as index:
        assert index.titles(urls).rows() == [("example.com/7", "Oak Desk")]


def test_an_emptied_article_loses_its_tags(shop, library, cli):
    tag_index(shop.url)
    shop.call("POST", "/_update/fan", {"doc": {"title": "", "text": None}})
    assert "Gave no tags to 1: article without title or text" in cli("tag", "--index", shop.url).err
    assert (shop.tagged("ceiling fan"), count_articles(library.store)) == ([], 3)


@pytest.mark.parametrize(
    ("mappings", "extra", "options", "message"),
    [
        ({}, {"conceptmine": "mine"}, [], "--tags-field"),
        ({}, {"conceptmine": {"topic": "mine"}}, [], "--tags-field"),
        ({"dynamic": False}, {"conceptmine": ["mine"]}, [], "--tags-field"),
        ({"_source": {"excludes": ["vector"]}}, {"vector": 1}, [], "would erase"),
        ({}, {}, ["--title-field", "titel"], "no field titel. Its fields: title"),
        ({}, {}, ["--updated-field", "title"], "no searchable date"),
    ],
)
def test_an_unfit_index_is_left_as_it_is(
    elasticsearch, make_index, library, cli, mappings, extra, options, message
):
    with elasticsearch.scratch_name() as (name, url):
        index = make_index(elasticsearch, name, url)
        index.call("PUT", body={"mappings": mappings})
        index.add({"fan": {"title": "White Ceiling Fan", **extra}})
        before = index.state()
        run = cli("tag", "--index", url, *options)
        assert (run.code, message in run.err, index.state()) == (1, True, before), run.err


def test_a_missing_index_is_not_made_and_an_empty_library_maps_nothing(shop, library, cli):
    assert f"no index or alias {shop.name}-typo" in cli("tag", "--index", f"{shop.url}-typo").err
    assert list(shop.call("GET", "*/_alias")) == [shop.name]
    before = shop.state()
    assert "no published or approved concept" in cli("--store", "new.db", "tag", "--index", shop.url).err
    assert shop.state() == before


def test_rejected_documents_are_reported_and_the_rest_are_written(shop, library, cli):
    # Its category is too long to be a keyword.
    shop.add({"odd": {"title": "Brass Ceiling Fan", "category": "x " * 20_000}})
    run = cli("tag", "--index", shop.url)
    assert (run.code, shop.tagged("ceiling fan")) == (1, ["fan"])
    assert "did not take the tags of 1 article:\n  odd: " in run.err


def test_the_index_gives_titles_to_clicks_also_when_it_gets_them_late(new_index, library, cli, write_lines):
    new_index.add(
        {"p1": {"name": "Oak Desk"}, "p2": {"name": "Pine Desk", "url": "https://www.example.com/pine/"}}
    )
    clicks = [{"doc_id": "p1"}, {"url": "http://example.com/pine?utm_source=x"}, {"doc_id": "p3"}]
    clicks += [{"url": "https://example.com/书桌"}]
    log = write_lines(
        "log.jsonl", [{"query": "desks", "doc_id": None, "url": None} | each for each in clicks]
    )
    assert cli("mine", log, "--index", new_index.url).code == 0

    new_index.add(
        {"p3": {"name": "Ash Desk"}, "p4": {"name": "书桌", "url": "https://example.com/%E4%B9%A6%E6%A1%8C"}}
    )
    with open_index(new_index.url) as index:
        assert look_up_late_titles(library.store, index) == 2
        assert index.titles(pl.Series(["example.com/pine", "*"])).rows() == [
            ("example.com/pine", "Pine Desk")
        ]
    titles = dict(read_all(library.store, DOCUMENTS).select("key", "title").iter_rows())
    wanted = ["p1", "example.com/pine", "p3", "example.com/书桌"]
    assert [titles[key] for key in wanted] == ["Oak Desk", "Pine Desk", "Ash Desk", "书桌"]
