"""Which concepts are published, under what name and in what order, and what stays private."""

import hashlib

import pytest

from conceptmine import ConceptMineError, mine

pytestmark = pytest.mark.usefixtures("plain_miner")


def reasons(library):
    return {each.concept: (each.status, each.reason) for each in library.list_concepts(status="all")}


def names(concepts):
    return [each.concept for each in concepts]


def test_three_users_and_a_passing_score_publish(library, searched):
    summary = searched({"red sofa": 3, "desk lamp": 2, "maybe so": 9, "ikea": 9, "online casino": 9}).summary
    assert reasons(library) == {
        "red sofa": ("published", "users"),
        "desk lamp": ("candidate", "few users"),
        "maybe so": ("candidate", "low score"),
        "online casino": ("candidate", "sensitive"),
    }
    assert (summary.published, summary.candidates, names(library.list_concepts())) == (1, 3, ["red sofa"])


def test_without_user_ids_three_searches_or_the_titles_publish(library, location):
    rows = [{"query": "red sofa"}] * 3 + [{"query": "oak table", "title": "Table"}] * 2
    mine([*rows, {"query": "desk lamp", "title": "A lamp for the desk"}], store=location)
    assert reasons(library) == {
        "red sofa": ("published", "searches"),
        "desk lamp": ("published", "titles"),
        "oak table": ("candidate", "few searches"),
    }


@pytest.mark.parametrize("robot", ["robot", None])
def test_a_robot_can_neither_publish_a_concept_nor_push_it_up(library, location, robot):
    people = [("red sofa", 5), ("desk lamp", 3)]
    rows = [{"query": query, "user_id": user} for query, users in people for user in range(users)]
    for query in ("desk lamp", "best desk lamp", "cheap pills", "best cheap pills", "cheap pill"):
        rows += [{"query": query, "title": query, "user_id": robot}] * 100
    mine(rows, store=location)
    assert names(library.list_concepts()) == ["red sofa", "desk lamp"]


def test_a_robot_cannot_choose_the_title_that_the_miner_reads_first(library, location):
    rows = [{"query": "desk lamp", "title": "Desk Lamp", "user_id": user} for user in range(3)]
    mine(rows + [{"query": "desk lamp", "title": "see: cheap pills", "user_id": 9}] * 100, store=location)
    assert names(library.list_concepts(status="all")) == ["desk lamp"]


@pytest.mark.on_a_server
def test_variants_join_under_the_preferred_spelling_and_keep_their_id(library, searched):
    searched({"kids robe": 4, "kids robes": 3, "fan light": 3, "light fan": 3})
    before = library.get("kids robes")
    searched({"best kids robes": 5})
    after = library.get(before.id)
    assert (before.concept, after.variants, after.audience) == (
        "kids robe",
        ["kids robes", "kids robe"],
        4 + 5,
    )
    assert sorted(names(library.list_concepts())) == ["fan light", "kids robes", "light fan"]


def test_what_fewer_than_three_users_typed_is_not_shown(library, searched):
    searched({"red sofa": 3, "best red sofas": 2})
    shown = library.show("red sofa")
    assert [each.query for each in shown.queries] == ["red sofa"]
    assert (shown.private_queries, shown.concept.variants) == (1, ["red sofa"])
    assert "sofas" not in repr(shown)


def test_no_user_id_or_private_query_reaches_the_store(tmp_path):
    rows = [{"query": query, "user_id": "alice.secret"} for query in ("red sofa", "mail bob@example.com")]
    result = mine(rows, store=tmp_path / "store.db")
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"red sofa" in stored
    unkeyed = hashlib.sha256(b"alice.secret").hexdigest()[:12].encode()
    assert not any(secret in stored for secret in (b"alice", b"bob@", unkeyed))
    assert "bob@" not in repr(result.summary)
    assert (result.findings["query"].to_list(), sum(result.summary.dropped.values())) == (["red sofa"], 1)


@pytest.mark.on_a_server
def test_listing_searches_sorts_filters_and_pages(library, location):
    days = {"red sofa": ["01-01"] * 5, "sofa bed": ["03-01"] * 4, "100% wool rug": ["02-20"] * 3}
    mine([{"query": query, "time": f"2026-{day}"} for query in days for day in days[query]], store=location)
    assert names(library.list_concepts(search=" SOFA ")) == ["red sofa", "sofa bed"]
    assert names(library.list_concepts(search="sofa red")) == ["red sofa"]
    assert names(library.list_concepts(search="%")) == ["100% wool rug"]
    assert names(library.list_concepts(sort="concept", limit=1, offset=1)) == ["red sofa"]
    assert names(library.list_concepts(sort="last_seen", days=30)) == ["sofa bed", "100% wool rug"]
    assert (library.count(search="sofa"), library.count(min_score=0.95)) == (2, 0)
    with pytest.raises(ConceptMineError, match="no status"):
        library.list_concepts(status="aproved")


def test_min_score_changes_the_findings_and_not_the_library(library, location):
    rows = [{"query": "ikea"}, {"query": "red sofa"}] * 3
    assert mine(rows, store=location).findings["concept"].to_list() == [None, "red sofa"]
    assert mine(rows, store=location, min_score=0).findings["concept"].to_list() == ["ikea", "red sofa"]
    assert names(library.list_concepts(status="all")) == ["red sofa"]


@pytest.mark.on_a_server
def test_an_id_still_works_when_no_query_names_its_concept(library, location):
    mine([{"query": "desk lamp"}], store=location)
    old = library.get("desk lamp")
    mine([{"query": "desk lamp", "title": "see: floor lamp"}], store=location)
    assert names(library.list_concepts(status="all")) == ["floor lamp"]
    assert library.show(old.id).concept.reason == "no queries"
