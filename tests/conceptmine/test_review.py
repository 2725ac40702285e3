"""The review queue, the history of decisions, and what training learns from them."""

import io
import json
import random

import polars as pl
import pytest

from conceptmine import ConceptMineError, Library, curation, mine, train
from conceptmine.verdict_labels import verdict_labels
from miner.training import Training


def state(library):
    return [
        (each.id, each.concept, each.status, each.searches) for each in library.list_concepts(status="all")
    ]


@pytest.mark.on_a_server
def test_the_queue_starts_with_the_most_people_at_the_most_doubt(library, searched):
    # The miner scores a phrase 0.9, and one that starts with `maybe` 0.4.
    searched({"red sofa": 20, "maybe lamp": 10, "oak table": 5, "maybe rug": 3, "online casino": 3})
    assert [(item.concept, item.doubt) for item in library.review()] == [
        ("maybe lamp", 4.0),
        ("online casino", 2.7),
        ("red sofa", 2.0),
        ("maybe rug", 1.2),
        ("oak table", 0.5),
    ]
    library.approve("maybe lamp")
    library.block("online casino")
    assert [item.concept for item in library.review(status="published")] == ["red sofa", "oak table"]
    assert library.count_to_review() == 3


def test_the_queue_holds_nothing_that_too_few_users_typed(library, searched):
    searched({"red sofa": 3, "best red sofa": 2, "maybe my own street": 2, "my own name": 1})
    assert [(item.concept, item.queries) for item in library.review()] == [("red sofa", ["red sofa"])]


def test_the_history_lists_what_changed_something(library, searched):
    searched({"red sofa": 5, "red couch": 4, "red settee": 3, "oak table": 3})
    library.approve("red sofa", "oak table")
    library.approve("red sofa")
    library.merge(["red couch", "red settee", "red sofa"], "red sofa")
    library.rename("oak table", "oak desk")
    assert [each.summary for each in library.decisions()] == [
        "Renamed “oak table” to “oak desk”",
        "Merged “red couch”, “red settee” into “red sofa”",
        "Approved “red sofa”, “oak table”",
    ]
    assert [each.number for each in library.decisions("oak desk")] == [3, 1]


@pytest.mark.parametrize("seed", range(2))
def test_undoing_passes_back_through_every_earlier_state(library, searched, seed):
    names = ["red sofa", "red couch", "oak table", "maybe lamp"]
    searched(dict(zip(names, [6, 5, 4, 3], strict=True)))
    chance, states = random.Random(seed), []
    for step in range(8):
        one, other = chance.sample(names, 2)
        action, *arguments = chance.choice(
            [
                (curation.judge, [one, other], chance.choice(["approved", "blocked"])),
                (curation.merge, one, other),
                (curation.rename, one, f"new name {step}"),
                (curation.reset, [one]),
            ]
        )
        before = state(library)
        if action(library.store, *arguments):
            states.append(before)
    assert len(states) > 3
    for before in reversed(states):
        library.undo()
        assert state(library) == before
    with pytest.raises(ConceptMineError, match="no decision to undo"):
        library.undo()


@pytest.mark.on_a_server
def test_an_earlier_decision_is_undone_unless_a_later_one_overruled_it(library, searched):
    searched({"red sofa": 3})
    library.approve("red sofa")
    library.rename("red sofa", "red couch")
    library.block("red couch")
    with pytest.raises(ConceptMineError, match="Decision 3 came later"):
        library.undo(1)
    library.undo(3)
    library.undo(1)
    assert [row[1:3] for row in state(library)] == [("red couch", "published")]
    with pytest.raises(ConceptMineError, match="undone already"):
        library.undo(1)


def test_an_undo_that_crashed_can_be_repeated(library, searched, monkeypatch):
    searched({"red sofa": 3})
    library.block("red sofa")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(curation, "derive", lambda *_: 1 / 0)
        library.undo()
    assert library.undo().number == 1
    assert library.get("red sofa").status == "published"


def test_decisions_become_labels_until_they_are_undone(library, location, plain_miner):
    titles = {"red sofa": "Red Sofas", "acme bank": "Acme", "cheap oak table": "Oak Table Sale"}
    titles |= {"red couch": "Couches", "online casino": "Play", "desk lamp": "Lamps", "wool rug": "Rugs"}
    mine([{"query": query, "title": title} for query, title in titles.items()], store=location)
    library.approve("red sofa")
    library.block("acme bank", "online casino")
    library.rename("cheap oak table", "oak table")
    library.merge("red couch", "red sofa")
    library.import_concepts([{"concept": "wool rug"}])
    library.block("desk lamp")
    library.undo()
    assert verdict_labels(library.store).rows() == [
        ("acme bank", ["Acme"], None),
        ("cheap oak table", ["Oak Table Sale"], "oak table"),
        ("red couch", ["Couches"], "red couch"),
        ("red sofa", ["Red Sofas"], "red sofa"),
    ]


@pytest.mark.on_a_server
def test_training_takes_the_decisions_beside_any_labels(library, location, searched, monkeypatch):
    taught = []

    def learn(model, queries, labels):
        taught.append(None if labels is None else dict(labels["query", "concept"].rows()))
        return Training(model, False, 1, 0, 0, [])

    monkeypatch.setattr("miner.training.train", learn)
    sofas = [f"sofa type{number}" for number in range(20)]
    searched(dict.fromkeys([*sofas, "acme bank"], 3))
    library.block("acme bank")
    train(store=location)
    train(pl.DataFrame({"query": ["Acme Bank", "rugs"], "concept": ["acme bank", "rugs"]}), store=location)
    library.approve(*sofas)
    train(store=location)
    assert taught == [
        None,
        {"acme bank": None, "rugs": "rugs"},
        {"acme bank": None, **{sofa: sofa for sofa in sofas}},
    ]


def test_reviewing_in_the_terminal(cli, plain_miner, monkeypatch, tmp_path):
    users = {"maybe lamp": 9, "red sofa": 8, "red couch": 7, "oak table": 6}
    mine([{"query": query, "user_id": user} for query, count in users.items() for user in range(count)])
    assert cli("concepts", "review").out.splitlines()[1].split()[1:3] == ["maybe", "lamp"]

    answers = "a\nu\nb\nr crimson sofa\nx\na\nm no such thing\nm crimson sofa\nq\n"
    monkeypatch.setattr("sys.stdin", io.StringIO(answers))
    assert "has no concept 'no such thing'" in cli("concepts", "review", "--ask").err
    with Library() as library:
        assert [row[1:] for row in state(library)] == [
            ("maybe lamp", "blocked", 9),
            ("crimson sofa", "approved", 15),
            ("oak table", "published", 6),
        ]

    assert cli("concepts", "undo").out == "Undid decision 5: Merged “red couch” into “crimson sofa”.\n"
    assert "Approved “maybe lamp” (undone)" in cli("concepts", "history").out
    cli("concepts", "history", "maybe lamp", "--out", "history.jsonl")
    lines = map(json.loads, (tmp_path / "history.jsonl").read_text().splitlines())
    assert [(line["action"], line["undone"]) for line in lines] == [("block", False), ("approve", True)]
    assert cli("concepts", "undo", 99).code == 1
