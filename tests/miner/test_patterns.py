import polars as pl
import pytest

from miner.bootstrapping import bootstrap, cores_of
from miner.errors import ConceptMineError
from miner.languages import word_lists
from miner.patterns import check_template
from miner.queries import QUERIES

SEEDS = word_lists("en").seeds + word_lists("zh").seeds
THINGS = ["desk lamps", "rain boots", "yoga mats", "bread knives", "dog beds", "wall clocks", "camp stoves"]


def log(rows):
    return pl.DataFrame(rows, schema=QUERIES, orient="row")


def known():
    return [(f"best {thing}", [f"the best {thing}"]) for thing in THINGS[:-1]]


@pytest.mark.parametrize(
    ("query", "core"),
    [
        ("what are the best air fryers to buy in 2026?", "air fryers"),
        ("top 5 board games", "board games"),
        ("十大省油的汽车排行榜2026", "省油的汽车"),
        ("best", "best"),
        ("bestseller shelves", "bestseller shelves"),
    ],
)
def test_patterns_nest_and_match_whole_words(query, core):
    assert cores_of(pl.Series([query]), SEEDS).item() == core


def test_both_sides_of_a_pattern_must_match():
    queries = pl.Series(["which tents to pack", "which tents", "tents to pack"])
    assert cores_of(queries, ["which {} to pack"]).to_list() == ["tents", "which tents", "tents to pack"]


def test_a_pattern_is_no_regular_expression():
    queries = pl.Series(["(a.*) tents", "abc tents"])
    assert cores_of(queries, [check_template("(A.*) {}")]).to_list() == ["tents", "abc tents"]


@pytest.mark.parametrize("template", ["best", "{}", "{} and {}", "best {x} {}"])
def test_a_malformed_pattern_is_refused(template):
    with pytest.raises(ConceptMineError, match="is not a pattern"):
        check_template(template)


def test_a_way_of_asking_becomes_a_pattern():
    asked = [(f"{thing} worth the money", [f"our {thing}"]) for thing in THINGS]
    assert bootstrap(log(known() + asked), SEEDS) == ("{} worth the money",)


def test_a_chinese_way_of_asking_becomes_a_pattern():
    things = ["恐怖电影", "单机游戏", "儿童绘本", "家常凉菜", "国产手机"]
    rows = [(f"{thing}大全", [thing]) for thing in things[:-1]] + [
        (f"{thing}求安利", [thing]) for thing in things
    ]
    assert bootstrap(log(rows), SEEDS) == ("{}求安利",)


def test_a_new_pattern_finds_the_concepts_that_teach_the_next():
    later = [f"{size} crates" for size in ("tall", "flat", "wide", "deep", "thin")]
    rows = known() + [(f"{thing} worth the money", [thing]) for thing in THINGS + later[:-1]]
    rows += [(f"suggest me {thing}", [thing]) for thing in later]
    assert bootstrap(log(rows), SEEDS) == ("{} worth the money", "suggest me {}")


@pytest.mark.parametrize(
    "drift",
    [
        [(f"folding {thing}", [f"folding {thing}"]) for thing in THINGS],
        [(f"cheap {thing}", [thing]) for thing in THINGS],
        [(f"how to clean {thing}", [thing]) for thing in THINGS],
        [(f"{thing} for teens", [thing]) for thing in THINGS] + [("best books for teens", [])],
    ],
    ids=["titles repeat it", "a known modifier", "a how-to question", "part of a known concept"],
)
def test_words_that_carry_meaning_do_not_become_patterns(drift):
    assert bootstrap(log(known() + drift), SEEDS) == ()
