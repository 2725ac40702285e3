from datetime import date, timedelta

import polars as pl
import pytest

from conceptmine import Library, add_clicks, mine
from streaming.announcing import announce
from streaming.concepts import CONCEPTS
from streaming.expiry import expire, why_held_back
from streaming.queries import QUERIES
from streaming.rules import read_rules
from streaming.store import read_all

WINDOW = 30


def clicks(query, day, users=3):
    timestamp = str(date(2026, 1, 1) + timedelta(day))
    return [{"query": query, "user_id": f"user-{n}", "timestamp": timestamp} for n in range(users)]


OLD = [*clicks("red sofa", 0), *clicks("desk lamp", 10), *clicks("wool rug", 10)]
CURRENT = [*clicks("desk lamp", 11, users=4), *clicks("oak table", 40)]


@pytest.fixture
def library(location):
    with Library(location) as opened:
        yield opened


def served(library):
    library.store.catch_up(CONCEPTS)
    return {concept.concept: (concept.reason, concept.clicks) for concept in library.list_concepts()}


@pytest.mark.on_a_server
def test_expiry_leaves_what_the_last_30_days_alone_would_give(store, new_store, ingest, contents):
    ingest(store, OLD + CURRENT)
    assert expire(store, WINDOW)
    expected = new_store()
    ingest(expected, CURRENT)
    assert contents(store) == contents(expected)
    assert (len(read_all(store, QUERIES)), len(read_all(store, CONCEPTS))) == (2, 2)
    assert not expire(store, WINDOW)


@pytest.mark.on_a_server
def test_by_default_what_came_from_files_stays_and_posted_clicks_expire(library):
    add_clicks([*clicks("red sofa", 0), *clicks("oak table", 50)], key="1", store=library.location)
    mine(clicks("desk lamp", 10), store=library.location)
    assert expire(library.store, None)
    assert set(served(library)) == {"desk lamp", "oak table"}
    assert "back to 2026-01-11" in why_held_back(library.store, None)
    assert expire(library.store, WINDOW)
    assert (set(served(library)), why_held_back(library.store, None)) == ({"oak table"}, None)


def test_a_replay_revives_nothing_and_says_so(library):
    mine(OLD + CURRENT, store=library.location)
    expire(library.store, WINDOW)
    # A longer window must not reopen the days that are gone.
    expire(library.store, 10 * WINDOW)
    summary = mine(OLD + CURRENT, store=library.location).summary
    assert (summary.rows_new, summary.rows_seen_before, sum(summary.dropped.values())) == (0, 7, 9)
    assert mine(OLD, store=library.location).summary.rows_new == 0
    assert served(library) == {"desk lamp": ("users", 4), "oak table": ("users", 3)}


def test_wrong_clocks_and_undated_rows_expire_nothing(store, ingest, stored_clicks):
    strays = [{"query": "desk lamp", "timestamp": day} for day in ("2099-01-01", "2026-06-01")]
    ingest(store, [*clicks("red sofa", 0, users=20), *strays, {"query": "wool rug"}])
    assert not expire(store, WINDOW)
    ingest(store, clicks("oak table", 200, users=20))
    assert expire(store, WINDOW)
    assert stored_clicks(store) == {"desklamp": 1, "woolrug": 1, "oaktable": 20}


@pytest.mark.on_a_server
def test_curated_concepts_and_those_that_tag_articles_stay_without_their_counts(library, ingest, monkeypatch):
    ingest(library.store, OLD + CURRENT + clicks("steel sink", 0) + clicks("iron sink", 0))
    library.approve("red sofa")
    merged_id = library.get("iron sink").id
    library.merge("iron sink", "oak table")
    tagging = [library.get("wool rug").id]
    monkeypatch.setattr(
        "streaming.expiry.article_counts", lambda _: pl.DataFrame({"id": tagging}, {"id": str})
    )
    expire(library.store, WINDOW)
    assert served(library) == {
        "red sofa": ("approved", 0),
        "wool rug": ("articles", 0),
        "desk lamp": ("users", 4),
        "oak table": ("users", 3),
    }
    assert (library.get(merged_id).concept, library.get("steel sink")) == ("oak table", None)

    tagging.clear()
    ingest(library.store, clicks("oak table", 41))
    expire(library.store, WINDOW)
    assert library.get("wool rug") is None


@pytest.mark.parametrize("rival", ["crash", "clicks"])
def test_expiry_may_be_cut_short_or_overtaken_at_any_write(rival, interrupted, ingest, stored_clicks):
    def prepare(store):
        ingest(store, OLD + CURRENT)

    def add_clicks(store):
        ingest(store, OLD + CURRENT + clicks("red sofa", 40, users=5))

    expected = {"desklamp": 4, "oaktable": 3} | ({"redsofa": 5} if rival == "clicks" else {})
    for store in interrupted(
        prepare, lambda store: expire(store, WINDOW), add_clicks if rival == "clicks" else None
    ):
        expire(store, WINDOW)
        assert stored_clicks(store) == expected
        assert sorted(read_all(store, CONCEPTS)["clicks"]) == sorted(expected.values())
        assert read_rules(store).cut_off == date(2026, 1, 12)


@pytest.mark.on_a_server
def test_each_change_that_applications_see_is_announced_even_after_a_failure(library, ingest):
    def news():
        sent = []
        announce(library.store, lambda concepts: sent.extend(concepts.select("concept", "status").rows()))
        return sent

    ingest(library.store, clicks("red sofa", 0) + clicks("one user only", 0, users=1))
    with pytest.raises(ZeroDivisionError):
        announce(library.store, lambda concepts: 1 / 0)
    assert news() == [("red sofa", "published")]
    ingest(library.store, clicks("red sofa", 1))
    assert news() == []
    library.rename("red sofa", "crimson sofa")
    announce(library.store, lambda concepts: library.block("red sofa"))
    assert news() == [(None, "removed")]
    assert news() == []
