import json
import zlib

import numpy as np
import pytest

import conceptmine
from conceptmine import Library
from streaming.articles import articles_of, count_articles, forget_articles
from streaming.changes import changes, summarise
from streaming.snapshot import is_current, load_snapshot

HEATERS = ["gas water heater", "electric water heater", "40 gal water heater"]
PRODUCTS = [
    {"id": "p1", "title": "Rheem 40 Gal. Gas Water Heater", "topic": "plumbing"},
    {"id": "p2", "title": "Bradford 50 Gal. Electric Water Heater", "topic": "plumbing"},
    {"id": "p3", "title": "Frost 60 in. Water Heater Blanket", "topic": "insulation"},
]


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def names_of(row):
    return {tag["concept"] for tag in row["concepts"]}


def edges_of(store):
    rows = conceptmine.export_taxonomy(store=store).select("concept", "entity", "broader", "topic")
    return {(concept, entity or broader or topic) for concept, entity, broader, topic in rows.iter_rows()}


@pytest.fixture
def library(location):
    with Library(location) as opened:
        opened.import_concepts([{"concept": name} for name in HEATERS])
        yield opened


@pytest.fixture
def shop(cli, write_lines):
    cli("concepts", "import", write_lines("concepts.jsonl", [{"concept": name} for name in HEATERS]))
    return write_lines("products.jsonl", PRODUCTS)


def test_without_a_published_concept_tag_says_so_and_writes_nothing(cli, write_lines, tmp_path):
    run = cli("tag", write_lines("products.jsonl", PRODUCTS), "--out", "tags.jsonl")
    assert run.code == 1
    assert "no published or approved concept" in run.err
    assert [path.name for path in tmp_path.iterdir()] == ["products.jsonl"]


def test_tag_writes_each_articles_concepts_with_their_shared_head(cli, shop):
    rows = lines_of(cli("tag", shop).out)
    assert names_of(rows[0]) == {"gas water heater", "40 gal water heater", "water heater"}
    assert (rows[0]["topic"], rows[0]["concepts"][0]["reason"]) == ("plumbing", "name")
    assert rows[2]["concepts"] == []
    exported = {row["concept"]: row for row in lines_of(cli("concepts", "export").out)}
    assert exported["water heater"]["articles"] == 2
    assert exported["gas water heater"]["broader"] == [exported["water heater"]["id"]]
    assert "narrower  40 gal water heater, electric" in cli("concepts", "show", "water heater").out


def test_in_a_large_library_show_points_to_the_hierarchy(cli, shop, monkeypatch):
    cli("tag", shop)
    monkeypatch.setattr("streaming.heads.SMALL_LIBRARY", 1)
    shown = cli("concepts", "show", "water heater").out
    assert "narrower  " not in shown
    assert "gas water heater" in cli(*shown.split("`")[1].split()[1:]).out


def test_a_query_is_explained(cli, shop):
    (row,) = lines_of(cli("tag", "--query", "Electric water heaters").out)
    assert row["concepts"][0]["concept"] == "electric water heater"


def test_the_tree_shows_topics_concepts_and_entities(cli, shop):
    cli("tag", shop)
    assert cli("taxonomy", "show", "--limit", 1).out.splitlines() == [
        "[plumbing]",
        "└── water heater (2)",
        "    ├── 40 gal water heater (1)",
        "    │   └── · Rheem 40 Gal. Gas Water Heater",
        "    └── … 2 more",
    ]


@pytest.mark.parametrize("name", ["edges.jsonl", "edges.csv"])
def test_an_export_imports_as_the_same_hierarchy(cli, shop, write_lines, name):
    cli("taxonomy", "import", write_lines("own.jsonl", [{"concept": "=odd, name", "entity": '=A"1'}]))
    cli("tag", shop)
    cli("taxonomy", "export", "--out", name)
    assert cli("--store", "other.db", "taxonomy", "import", name).code == 0
    assert ("=odd, name", '=A"1') in edges_of("other.db")
    assert edges_of("other.db") == edges_of("conceptmine.db")


def test_skos_escapes_labels_and_links_each_level(cli, write_lines):
    rows = [{"concept": "cars", "entity": 'The "<Bug>"', "topic": "motoring"}]
    cli("taxonomy", "import", write_lines("own.jsonl", rows))
    turtle = cli("taxonomy", "export", "--format", "skos").out
    assert "<urn:conceptmine:entity:The%20%22%3CBug%3E%22> a skos:Concept" in turtle
    assert 'skos:prefLabel "The \\"<Bug>\\""' in turtle
    assert "skos:broader <urn:conceptmine:topic:motoring>" in turtle


def test_uccms_layout_is_imported_and_its_entities_tag(cli, tmp_path):
    (tmp_path / "uccm.tsv").write_text("汽车\t小货车|厢式车\t东风小康\r\n", "utf-8-sig")
    cli("taxonomy", "import", "uccm.tsv")
    assert edges_of("conceptmine.db") == {(c, o) for c in ("小货车", "厢式车") for o in ("汽车", "东风小康")}
    (row,) = conceptmine.tag([{"id": "a", "title": "东风小康值得买吗"}]).tags.to_dicts()
    assert names_of(row) == {"小货车", "厢式车"}


def test_a_file_in_another_encoding_is_refused_until_that_is_named(cli, tmp_path):
    (tmp_path / "uccm.tsv").write_text("汽车\t小货车\t东风小康\t金杯\n", "gbk")
    assert "--encoding" in cli("taxonomy", "import", "uccm.tsv").err
    cli("taxonomy", "import", "uccm.tsv", "--encoding", "gbk")
    assert {("小货车", "东风小康"), ("小货车", "金杯")} <= edges_of("conceptmine.db")


def test_an_import_with_a_cycle_is_refused_whole(cli, write_lines):
    rows = [{"concept": "ab cd", "broader": "ef gh"}, {"concept": "ef gh", "broader": "ab cd"}]
    run = cli("taxonomy", "import", write_lines("own.jsonl", rows))
    assert (run.code, "broader than itself" in run.err) == (1, True)
    assert cli("concepts", "export").out == ""


@pytest.mark.on_a_server
def test_learned_edges_follow_the_articles_and_imported_ones_stay(library, location):
    conceptmine.import_taxonomy([{"concept": "gas water heater", "entity": "Acme One"}], store=location)
    conceptmine.tag(PRODUCTS, store=location)
    learned = {("gas water heater", PRODUCTS[0]["title"]), ("gas water heater", "plumbing")}
    assert learned <= edges_of(location)
    head = library.get("water heater").id
    assert set(articles_of(library.store, head, limit=5)["id"]) == {"p1", "p2"}

    forget_articles(library.store, ["p1"])
    edges = edges_of(location)
    assert learned.isdisjoint(edges)
    assert ("gas water heater", "Acme One") in edges
    assert count_articles(library.store, head) == 1


@pytest.mark.on_a_server
def test_a_head_goes_with_its_narrower_concepts_and_can_be_blocked(library, location):
    assert "water heater" in load_snapshot(library.store).names.values()
    library.block("gas water heater")
    assert set(load_snapshot(library.store).names.values()) == set(HEATERS[1:])
    library.approve("gas water heater")
    library.block("water heater")
    assert set(load_snapshot(library.store).names.values()) == set(HEATERS)


def birds_and_others():
    habits = "It nests in reeds, lays four eggs, and moults its plumage before migration."
    birds = [{"id": f"b{n}", "title": f"Pipit {n}", "text": f"It sings. {habits}"} for n in range(4)]
    return birds + [{"id": f"o{n}", "title": "Trade", "text": f"Shares fell {n} points."} for n in range(40)]


def test_one_article_later_is_tagged_as_it_would_be_in_the_corpus(library, location):
    library.import_concepts([{"concept": "songbirds", "doc_ids": ["b0", "b1", "b2"]}])
    articles = birds_and_others()
    together = conceptmine.tag(articles, store=location).tags.to_dicts()[3]
    snapshot = load_snapshot(library.store)
    (alone,) = conceptmine.tag([articles[3] | {"id": "new"}], store=location).tags.to_dicts()
    assert names_of(together) == {"songbirds"}
    assert alone == together | {"id": "new"}
    assert is_current(library.store, snapshot)


def test_more_of_the_same_clicks_leave_the_version_as_it_is(location, store, plain_miner):
    click = {"query": "gas grills", "title": "Weber Gas Grill", "doc_id": "w"}
    conceptmine.mine([click] * 3, store=location)
    before = load_snapshot(store)
    conceptmine.mine([click | {"query": "Gas Grills"}] * 5, store=location)
    assert not is_current(store, before)
    assert load_snapshot(store).version == before.version
    conceptmine.mine([click | {"doc_id": "x"}] * 5, store=location)
    assert load_snapshot(store).version != before.version


@pytest.mark.on_a_server
def test_changes_name_only_the_concepts_that_changed(library):
    library.import_concepts(
        [{"concept": name} for name in ("oak doors", "pine beds", "red rugs", "tin cups")]
    )
    summary = summarise(load_snapshot(library.store))
    ids = {concept.concept: concept.id for concept in library.list_concepts()}
    library.block("oak doors")
    library.merge("pine beds", "red rugs")
    library.rename("tin cups", "tin mugs")
    library.import_concepts([{"concept": "ceiling fans", "doc_ids": ["f1"]}])

    found = changes(summary, load_snapshot(library.store))
    by_kind = {change.kind: change for change in found.concepts}
    assert not found.everything
    assert len(found.concepts) == 5
    assert by_kind["removed"].id == ids["oak doors"]
    assert by_kind["merged"].merged_into == by_kind["changed"].id == ids["red rugs"]
    assert ("tin", "mug") in by_kind["renamed"].words
    assert (by_kind["added"].words, by_kind["added"].documents) == ((("ceiling", "fan"),), ("f1",))


@pytest.mark.on_a_server
def test_semantic_tagging_encodes_each_text_once(library, location, monkeypatch):
    encoded = []

    def embed(texts, model):
        encoded.extend(texts)
        vectors = np.array([np.random.default_rng(zlib.crc32(t.encode())).normal(size=64) for t in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    monkeypatch.setattr("tagger.embeddings.embed", embed)
    first = conceptmine.tag(birds_and_others() + PRODUCTS, store=location, semantic=True).tags
    assert len(encoded) == len(set(encoded)) == 44 + 4
    assert conceptmine.tag(birds_and_others() + PRODUCTS, store=location, semantic=True).tags.equals(first)
    assert len(encoded) == 48
