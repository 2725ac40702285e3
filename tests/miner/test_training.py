from itertools import product

import numpy as np
import polars as pl
import pytest

from miner.evaluation import evaluate
from miner.heads import prior_shift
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


def shop_log(things, titled=True):
    makers = ["moen", "delta", "kohler", "ryobi", "acme", "zinus"]
    queries = [f"{maker} {thing}" for maker in makers for thing in things]
    rows = [(query, [f"{query.title()} in White"] if titled else [], 1) for query in queries]
    return pl.DataFrame(rows, {**QUERIES, "searches": pl.Int64}, orient="row")


COMMON_THINGS = [
    f"{kind} {thing}"
    for kind in ["kitchen", "outdoor", "steel", "wooden", "folding", "small"]
    for thing in ["tables", "chairs", "shelves", "lamps", "benches", "carts"]
]


def test_without_labels_it_learns_a_shops_own_words_for_things():
    log = shop_log([*COMMON_THINGS, "kitchen zorblat", "zorblat"])
    training = train(shipped_model(), log)
    heads = training.model.languages["en"].heads
    assert training.accepted
    assert set(heads.words) == {"table", "chair", "shelf", "lamp", "bench", "cart", "zorblat"}

    asked = pl.DataFrame(
        [("hp zorblat", ["HP Zorblat"]), ("hp vexmor", ["HP Vexmor"])], QUERIES, orient="row"
    )
    stored = MinerModel.from_bytes(training.model.to_bytes())
    before, after = mine(asked, shipped_model())["score"], mine(asked, stored)["score"]
    assert after[0] > before[0] + 0.2
    assert after[1] == before[1]


def test_a_log_of_few_concepts_or_no_titles_teaches_no_words_for_things():
    questions = shop_log(COMMON_THINGS).with_columns(query="how do i fix my " + pl.col("query"))
    for log in (questions, shop_log(COMMON_THINGS, titled=False)):
        assert train(shipped_model(), log).model.languages["en"].heads.words == ()


@pytest.mark.parametrize("share", [0.1, 1 / 3, 0.8])
def test_the_share_of_concepts_is_recovered_from_a_filter_that_expects_a_third(share):
    chance = np.random.default_rng(0)
    # With classes at +1 and -1 and unit spread, a sign x has the likelihood ratio exp(2x).
    signs = chance.normal(np.where(chance.random(20_000) < share, 1, -1))
    expected = np.log(share / (1 - share) * 2)
    assert prior_shift(2 * signs + np.log(1 / 2)) == pytest.approx(expected, abs=0.1)
