"""Titles, models and decisions that arrive after the clicks, or in the middle of storing them."""

from dataclasses import replace

import polars as pl
import pytest

from conceptmine import curation
from miner.errors import ConceptMineError
from streaming import models
from streaming.concepts import CONCEPTS
from streaming.ingest import settle
from streaming.queries import QUERIES
from streaming.store import read_all

BY_ID = [{"query": "desk lamp", "doc_id": "7"}, {"query": "red sofa", "doc_id": "8"}]
TITLES = pl.DataFrame({"document": ["7"], "title": ["see: floor lamp"]})


def names(store, status=None):
    concepts = read_all(store, CONCEPTS).drop_nulls("status")
    return sorted(concepts.filter(status is None or pl.col("status") == status)["concept"])


def with_word(word):
    return lambda model: replace(model, user_words=(*model.user_words, word))


@pytest.mark.parametrize("logs", [[], [BY_ID]])
@pytest.mark.on_a_server
def test_a_click_gains_its_title_later(store, ingest, stored_clicks, logs):
    assert ingest(store, BY_ID).queries["untitled_clicks"].sum() == 2
    ingest(store, *logs, titles=TITLES)
    assert names(store) == ["floor lamp", "red sofa"]
    assert stored_clicks(store) == {"desklamp": 1, "redsofa": 1}


def test_stored_titles_serve_later_logs(store, ingest):
    ingest(store, titles=TITLES)
    assert ingest(store, BY_ID).queries["untitled_clicks"].sum() == 1
    assert names(store) == ["floor lamp", "red sofa"]


@pytest.mark.on_a_server
def test_an_edited_title_mines_only_its_own_queries_again(store, ingest, plain_miner):
    ingest(store, BY_ID, titles=TITLES)
    plain_miner.clear()
    ingest(store, titles=TITLES.with_columns(title=pl.lit("see: wall lamp")))
    assert (names(store), plain_miner) == (["red sofa", "wall lamp"], ["desk lamp"])


def test_titles_survive_a_crash(ingest, interrupted):
    for crashed in interrupted(
        lambda store: ingest(store, BY_ID), lambda store: ingest(store, titles=TITLES)
    ):
        ingest(crashed, titles=TITLES)
        assert names(crashed) == ["floor lamp", "red sofa"]


def test_a_batch_in_flight_misses_no_change_of_rules(ingest, interrupted):
    def change_everything(store):
        ingest(store, titles=TITLES)
        curation.change_block_list(store, lambda entries: ("sofa",))
        models.change_model(store, with_word("ikea"))
        settle(store)

    for shared in interrupted(None, lambda store: ingest(store, BY_ID), change_everything):
        version, model = models.current_model(shared)
        assert (names(shared), names(shared, "blocked")) == (["floor lamp", "red sofa"], ["red sofa"])
        assert set(read_all(shared, QUERIES)["model"]) == {version.number}
        assert model.user_words == ("ikea",)


def test_a_batch_in_flight_undoes_no_decision(ingest, interrupted):
    def decide(store):
        curation.merge(store, "desk lamp", "red sofa")
        curation.judge(store, ["red sofa"], "blocked")

    more = [{"query": "best desk lamp"}, {"query": "red sofa"}]
    for shared in interrupted(lambda store: ingest(store, BY_ID), lambda store: ingest(store, more), decide):
        concepts = read_all(shared, CONCEPTS).drop_nulls("status")
        assert concepts.select("concept", "status", "searches").rows() == [("red sofa", "blocked", 4)]


def test_statistics_are_refreshed_on_the_first_log_and_when_the_store_doubles(store, ingest, monkeypatch):
    seen = []
    monkeypatch.setattr(
        "streaming.learning.refresh", lambda model, queries: seen.append(len(queries)) or model
    )
    for start, end in [(0, 4), (1, 7), (2, 7), (7, 8), (8, 15)]:
        ingest(store, [{"query": f"sofa {number}"} for number in range(start, end)])
    assert seen == [4, 8]
    assert set(read_all(store, QUERIES)["model"]) == {2}


def test_a_model_is_installed_only_over_the_one_it_was_made_from(store):
    version, model = models.current_model(store)
    assert models.install(store, with_word("first")(model), version)
    assert not models.install(store, with_word("second")(model), version)
    assert models.current_model(store)[1].user_words == ("first",)
    assert store.count(models.MODELS) == 1


@pytest.mark.on_a_server
def test_rolling_back_keeps_the_users_words_and_old_models_do_not_pile_up(store):
    for number in range(models.EARLIER_MODELS_KEPT + 2):
        version, model = models.current_model(store)
        models.install(store, replace(model, boilerplate=(str(number),)), version, keep_earlier=True)
    assert store.count(models.MODELS) == models.EARLIER_MODELS_KEPT + 1
    models.change_model(store, with_word("ikea"))
    for number in reversed(range(1, models.EARLIER_MODELS_KEPT + 1)):
        models.roll_back(store)
        model = models.current_model(store)[1]
        assert (model.boilerplate, model.user_words) == ((str(number),), ("ikea",))
    with pytest.raises(ConceptMineError, match="no earlier model"):
        models.roll_back(store)
