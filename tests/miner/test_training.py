from itertools import product

import polars as pl
import pytest

from miner.evaluation import evaluate
from miner.mining import THRESHOLD, mine
from miner.model import MinerModel, shipped_model
from miner.queries import QUERIES
from miner.training import LABELS, is_held_out, train

NO_QUERIES = pl.DataFrame(schema={**QUERIES, "searches": pl.Int64})
COLOURS = ["red", "blue", "green", "black", "white", "grey", "pink", "brown", "yellow", "purple"]
STUFFS = ["wool", "silk", "cotton", "leather", "linen", "plastic", "nylon"]
THINGS = ["hats", "coats", "socks", "bags", "belts", "shirts", "gloves", "shoes", "caps", "vests"]


def labels(rows):
    return pl.DataFrame(rows, schema=LABELS, orient="row")


def mined(model, query, *titles):
    found = mine(pl.DataFrame([(query, list(titles))], schema=QUERIES, orient="row"), model).row(
        0, named=True
    )
    return found["concept"] if found["score"] >= THRESHOLD else None


@pytest.fixture(scope="module")
def without_colours():
    """A shop whose concepts leave the colour out."""
    rows = [
        (" ".join(words), [" ".join(words)], " ".join(words[1:]))
        for words in product(COLOURS, STUFFS, THINGS)
    ]
    return train(shipped_model(), NO_QUERIES, labels(rows))


def test_labels_teach_which_phrase_to_choose(without_colours):
    assert mined(shipped_model(), "red wool scarves", "red wool scarves") == "red wool scarves"
    assert without_colours.accepted
    assert mined(without_colours.model, "red wool scarves", "red wool scarves") == "wool scarves"


def test_labels_without_a_null_do_not_teach_it_to_accept_everything(without_colours):
    assert mined(without_colours.model, "how to boil an egg", "How to Boil an Egg") is None


def test_labels_in_one_language_leave_the_other_alone(without_colours):
    assert without_colours.model.languages["zh"] is shipped_model().languages["zh"]


def test_a_trained_model_survives_the_store(without_colours):
    stored = MinerModel.from_bytes(without_colours.model.to_bytes())
    assert stored.held_out == without_colours.model.held_out
    assert mined(stored, "red wool scarves", "red wool scarves") == "wool scarves"


def test_null_labels_teach_what_is_no_concept():
    names = [" ".join(words) for words in product(COLOURS, STUFFS, THINGS)]
    rows = [
        (name, [name], None if "plastic" in name or "nylon" in name or "linen" in name else name)
        for name in names
    ]
    training = train(shipped_model(), NO_QUERIES, labels(rows))
    assert training.after > training.before
    assert mined(training.model, "red plastic hats", "red plastic hats") is None
    assert mined(training.model, "red wool hats", "red wool hats") == "red wool hats"


def test_a_model_that_scores_worse_is_not_accepted():
    names = pl.Series([f"{colour} {thing}" for colour, thing in product(COLOURS + STUFFS, THINGS)])
    # The labels to learn from say the opposite of those that are held out.
    rows = [
        (name, [name], name if aside else None) for name, aside in zip(names, is_held_out(names), strict=True)
    ]
    rows += [(f"how to wash {name}", [], name) for name in names[:30]]
    training = train(shipped_model(), NO_QUERIES, labels(rows))
    assert training.after < training.before
    assert not training.accepted


def test_without_labels_the_crfs_learn_from_what_patterns_and_alignment_agree_on():
    rows = [
        (f"best {stuff} {thing}", [f"our {stuff} {thing}"], 1) for stuff, thing in product(STUFFS, THINGS)
    ]
    training = train(shipped_model(), pl.DataFrame(rows, schema=NO_QUERIES.schema, orient="row"))
    before, after = shipped_model().languages["en"], training.model.languages["en"]
    assert "English: trained the CRFs on 70 agreed concepts." in training.notes
    assert (after.title_crf.transitions != before.title_crf.transitions).any()
    assert after.gate is before.gate


def test_each_method_is_scored_alone():
    rows = [
        ("best oak desks", ["Solid Oak Desks"], "oak desks"),
        ("pine shelves", [], "pine shelves"),
        ("how to oil oak desks", ["Oil Oak Desks"], None),
    ]
    scores = {score.method: score for score in evaluate(shipped_model(), labels(rows))}
    assert (scores["patterns"].exact_match, scores["patterns"].precision, scores["patterns"].recall) == (
        0.5,
        1,
        0.5,
    )
    assert (scores["alignment"].exact_match, scores["alignment"].precision) == (0.5, 0.5)
    assert scores["conceptmine"].exact_match == 1
