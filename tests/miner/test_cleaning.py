import polars as pl
import pytest

from miner.adaptation import refresh
from miner.mining import THRESHOLD, mine, prepare
from miner.model import MinerModel, shipped_model
from miner.queries import QUERIES, top_titles


def cleaned(rows, **settings):
    """Each row as the miner reads it, after learning from them all."""
    log = pl.DataFrame(rows, schema=QUERIES, orient="row").with_columns(searches=1)
    return prepare(log, refresh(MinerModel({}, **settings), log))


@pytest.mark.parametrize(
    ("typed", "title", "meant"),
    [
        ("standing des", "Standing Desks for Home Offices", "standing desks"),
        ("camping ham", "Camping Hammocks", "camping hammocks"),
        ("celing fans", "52 in. Ceiling Fan", "ceiling fans"),
        ("carpet sampels", "Carpet Sample in Grey", "carpet samples"),
        ("gardenhose reel", "Garden Hose Reel", "garden hose reel"),
        ("dish wahser", "Dish Washer", "dish washer"),
        ("garden tool", "Garden Tools", "garden tool"),
        ("floor tile", "Floor Tilt Alarm", "floor tile"),
    ],
)
def test_titles_complete_and_correct_a_query(typed, title, meant):
    assert cleaned([(typed, [title])])["query"].item() == meant


def test_a_typo_without_titles_joins_the_query_that_others_typed():
    queries = ["kitchen faucets", "kitchen fuacets", "stone pavers", "term papers"]
    found = cleaned([(query, []) for query in queries])["query"]
    assert found.to_list() == ["kitchen faucets", "kitchen faucets", "stone pavers", "term papers"]


def test_every_keystroke_of_search_as_you_type_joins_the_full_query():
    full = "wireless keyboards"
    typed = [full[:size] for size in range(len("wireless k"), len(full) - 1)] + [full]
    assert set(cleaned([(query, []) for query in typed])["query"]) == {full}


def test_a_whole_word_is_not_completed_to_a_longer_one():
    queries = ["door mat", "door material"]
    assert cleaned([(query, []) for query in queries])["query"].to_list() == queries


def test_half_a_chinese_word_is_completed():
    assert set(cleaned([("省油的汽", []), ("省油的汽车", [])])["query"]) == {"省油的汽车"}


def test_the_users_own_words_are_not_corrected():
    assert cleaned([("flexo lamps", ["Flex Lamps"])], user_words=("flexo",))["query"].item() == "flexo lamps"


def test_a_sites_boilerplate_is_learned_and_removed():
    dishes = ["scones", "pies", "tarts", "buns"]
    rows = [(dish, [f"Easy {dish} - Recipes | OvenWorks"]) for dish in dishes]
    rows += [(dish, [f"{dish}的做法_菜谱之家"]) for dish in ["馒头", "饺子", "烧饼"]]
    titles = cleaned(rows)["titles"].explode().to_list()
    assert titles == [*(f"easy {dish}" for dish in dishes), "馒头的做法", "饺子的做法", "烧饼的做法"]


def test_an_ending_that_people_search_for_is_no_boilerplate():
    rows = [(f"white {thing}", [f"{thing} - White"]) for thing in ["sink", "door", "lamp"]]
    assert cleaned(rows)["titles"][0].to_list() == ["sink - white"]


def test_the_most_clicked_titles_are_read_and_stray_clicks_are_not():
    pairs = pl.DataFrame(
        {"key": "q", "title": ["b", "stray", "a", "c", None], "clicks": [40, 1, 40, 90, 500]}
    )
    assert top_titles(pairs)["titles"].to_list() == [["c", "a", "b"]]


def test_a_sites_own_name_is_no_concept_but_a_small_section_may_be():
    rows = [(f"oak desk {number}", [f"Oak Desk {number} | Copper Pans"], 1) for number in range(200)]
    rows += [(f"rake {number}", [f"Rake {number} | Garden Tools"], 1) for number in range(4)]
    log = pl.DataFrame(rows, ["query", "titles", "searches"], orient="row")
    model = refresh(shipped_model(), log)
    assert len(model.boilerplate) == 2
    asked = pl.DataFrame(
        {"query": ["copper pans", "garden tools"], "titles": [["Copper Pans"], ["Garden Tools"]]}
    )
    assert (mine(asked, shipped_model())["score"] >= THRESHOLD).to_list() == [True, True]
    assert (mine(asked, model)["score"] >= THRESHOLD).to_list() == [False, True]
