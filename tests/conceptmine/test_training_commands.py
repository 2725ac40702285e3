"""What training does to a store. How well it learns is the miner's to test."""

from dataclasses import replace

import pytest

from conceptmine import ConceptMineError, evaluate, mine, rollback, train
from miner.training import Training
from streaming.models import current_model

LABELS = [
    {
        "query": "best fuel-efficient cars",
        "titles": ["Fuel-Efficient Cars"],
        "concept": "fuel-efficient cars",
    },
    {"query": "facebook", "titles": [], "concept": None},
]


@pytest.fixture
def trainer(monkeypatch):
    """Makes training give a marked model with the verdict in `accepted`, and keeps its labels."""

    def stand_in(model, queries, labels):
        stand_in.labels = labels
        stand_in.meanwhile()
        return Training(replace(model, boilerplate=("trained",)), stand_in.accepted, 0.5, 0.6, 10, [])

    stand_in.accepted, stand_in.meanwhile = True, lambda: None
    monkeypatch.setattr("miner.training.train", stand_in)
    return stand_in


@pytest.mark.on_a_server
def test_a_new_model_mines_the_stored_queries_again_and_so_does_a_rollback(
    location, store, trainer, plain_miner
):
    mine([{"query": "red sofa"}], store=location)
    assert train(store=location).accepted
    assert (current_model(store)[1].boilerplate, plain_miner) == (("trained",), ["red sofa"] * 2)
    rollback(store=location)
    assert (current_model(store)[1].boilerplate, plain_miner) == ((), ["red sofa"] * 3)


def test_a_worse_model_is_not_installed(location, store, trainer):
    trainer.accepted = False
    assert not train(LABELS, store=location).accepted
    assert current_model(store)[0].number == 0


def test_a_pattern_added_during_training_is_not_lost(location, library, trainer):
    trainer.meanwhile = lambda: library.add_patterns("gimme {}")
    with pytest.raises(ConceptMineError, match="train again"):
        train(LABELS, store=location)
    assert current_model(library.store)[1].user_patterns == ("gimme {}",)


def test_a_private_label_never_reaches_the_model(location, trainer):
    result = train([*LABELS, {"query": "write to bob@example.com", "concept": None}], store=location)
    assert trainer.labels.to_dicts() == LABELS
    assert "private" in result.notes[0]


def test_labels_train_an_empty_store_and_score_the_model(cli, write_lines):
    labels = write_lines("labels.jsonl", LABELS)
    trained = cli("train", "--labels", labels)
    assert trained.code == 0 and "2 labels" in trained.err
    scores = evaluate(labels)
    assert max(score.exact_match for score in scores) == 1
    printed = cli("evaluate", "--labels", labels).out
    assert len(scores) > 1 and all(score.method in printed for score in scores)
