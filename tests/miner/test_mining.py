import json
import random
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miner import mining
from miner.adaptation import refresh
from miner.alignment import align
from miner.batch import analyse
from miner.errors import ConceptMineError
from miner.mining import THRESHOLD, mine
from miner.model import FORMAT, MinerModel, shipped_model
from miner.queries import QUERIES
from miner.training import BUNDLED_LABELS, LABELS

PHRASES = Path(__file__).parent.parent / "inputs" / "phrases.jsonl"


def frame(*rows):
    return pl.DataFrame(rows, schema=QUERIES, orient="row")


def finding(query, *titles, model=None):
    return mine(frame((query, list(titles))), model or shipped_model()).row(0, named=True)


def concept(query, *titles, model=None):
    found = finding(query, *titles, model=model)
    return found["concept"] if found["score"] >= THRESHOLD else None


@pytest.mark.parametrize(
    "case",
    [json.loads(line) for line in PHRASES.read_text("utf-8").splitlines()],
    ids=lambda case: case["query"],
)
def test_a_phrase_keeps_what_carries_its_meaning(case):
    assert concept(case["query"], *case["titles"]) == case["concept"]


def test_titles_correct_a_chinese_query():
    assert concept("儿童慢画大全", "儿童漫画大全", "儿童漫画推荐") == "儿童漫画"


def test_chinese_split_into_words_mines_as_typed():
    assert finding("桂林 旅游 景点 大全", "2026 桂林 旅游 景点 排行 榜") == finding(
        "桂林旅游景点大全", "2026桂林旅游景点排行榜"
    )


def test_traditional_chinese_keeps_its_characters():
    assert concept("適合學生的筆記型電腦推薦", "適合學生的筆記型電腦排行榜") == "適合學生的筆記型電腦"


def test_a_question_word_inside_a_query_is_left_out():
    assert concept("泉州有什么小吃") == "泉州小吃"


def test_a_title_cannot_take_away_a_negation():
    assert finding("不辣的川菜", "辣的川菜大全", "辣的川菜有哪些")["concept"] == "不辣的川菜"


def test_a_word_of_the_users_dictionary_stays_whole():
    query, title = "best friend bracelets", "Friend Bracelets in Silver"
    assert finding(query, title)["concept"] == "friend bracelets"
    model = replace(shipped_model(), user_words=("best friend",))
    assert finding(query, title, model=model)["concept"] == "best friend bracelets"


def test_another_language_is_mined_from_the_users_seed_patterns():
    things = ["günstige laufschuhe", "kabellose kopfhörer", "leise kühlschränke", "kleine zelte für zwei"]
    rows = [(f"beste {thing}", [thing]) for thing in things[:3]] + [
        (f"{thing} empfehlung", [thing]) for thing in things
    ]
    model = refresh(
        replace(shipped_model(), user_patterns=("beste {}",)), frame(*rows).with_columns(searches=1)
    )
    found = mine(frame(*rows), model)
    assert found["concept"].to_list() == things[:3] + things
    assert (found["score"] >= THRESHOLD).all()
    assert not found["supported"].any()


def test_a_concept_stands_in_its_titles_only_if_all_its_words_do():
    assert finding("oak desks", "Desk in Solid Oak")["in_titles"]
    assert not finding("oak desks", "Desk in Solid Pine")["in_titles"]
    assert not finding("oak desks")["in_titles"]


@pytest.mark.parametrize(
    ("query", "title", "aligned"),
    [
        ("香港僵尸电影", "2026香港搞笑僵尸电影合集", ["香港搞笑僵尸电影"]),
        ("best oak desks", "solid oak writing desks on sale", ["oak writing desks"]),
        ("oak desks", "desks of oak", []),
        ("oak desks", "oak, pine and desks", []),
    ],
)
def test_alignment_finds_the_querys_words_in_order(query, title, aligned):
    batch = analyse(frame((query, [title])), "en" if query.isascii() else "zh", ["best {}"], ())
    spans = align(batch)
    assert batch.tokens.slices(spans.first, spans.stop).to_list() == aligned


def test_a_finding_is_the_same_in_any_order_and_batch(monkeypatch):
    rows = pl.read_ndjson(BUNDLED_LABELS.read_bytes(), schema=LABELS).select("query", "titles")
    together = mine(rows, shipped_model())
    order = random.Random(0).sample(range(len(rows)), len(rows))
    monkeypatch.setattr(mining, "BATCH_SIZE", 37)
    assert mine(rows[order], shipped_model()).equals(together[order])


odd_text = st.text(st.sampled_from("ab 1-|?\n的大全有哪些не́の") | st.characters(codec="utf-8"), max_size=12)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(odd_text, st.lists(odd_text, max_size=2)), max_size=4))
def test_any_text_gets_a_finding(rows):
    log = frame(*rows).with_columns(searches=1)
    found = mine(log, refresh(shipped_model(), log))
    assert len(found) == len(rows)
    assert found["score"].is_between(0, 1).all()


def test_the_longest_query_and_title_are_mined():
    assert finding("red shoes " * 100, "shoes " * 333)["concept"]


def test_a_stored_model_mines_as_before():
    model = replace(shipped_model(), user_patterns=("gimme {}",))
    assert concept("gimme zorbs", model=MinerModel.from_bytes(model.to_bytes())) == "zorbs"


def test_a_model_of_a_later_release_is_refused():
    with pytest.raises(ConceptMineError, match="newer conceptmine"):
        MinerModel.from_bytes(replace(shipped_model(), format=FORMAT + 1).to_bytes())
