import random

import polars as pl
import pytest

from miner.blocklist import BlockList
from miner.errors import ConceptMineError
from miner.sensitive import is_sensitive


def blocked(entries, *phrases):
    return BlockList(entries).matches(pl.Series(phrases, dtype=pl.String)).to_list()


@pytest.mark.parametrize(
    ("entry", "hit", "miss"),
    [
        ("gun", "Toy GUNS", "burgundy rugs"),
        ("Knives", "pocket knife sets", "penknife"),
        ("acme", "acme's anvils", "acmeist poets"),
        ("air rifle", "cheap air-rifles", "rifle air filters"),
        ("e-cigarette", "ecigarettes", "cigarettes"),
        ("c++", "c++ books", "c books"),
        ("香烟", "薄荷味 香 烟", "香水"),
        ("vap*", "vaping kits", "evaporators"),
        ("kids*", "kidswear", "kidney beans"),
        ("*phone", "wireless headphones", "phonetics"),
        ("free * downloads", "free music download", "carefree music downloads"),
        ("免费*下载", "免费电影下载", "下载免费电影"),
        ("a.c", "a.c units", "abc units"),
        ("(red|blue)*", "red|blue paint", "red paint"),
        ("[a-z]+ $5", "[a-z]+ $5", "pens $5"),
    ],
)
def test_an_entry_matches_whole_words_and_only_the_star_is_special(entry, hit, miss):
    assert blocked([entry], hit, miss) == [True, False]


def test_blank_entries_and_missing_phrases_match_nothing():
    assert blocked(["", " "], "fans") == [False]
    assert blocked(["fan"], None, "", "???", "fans") == [False, False, False, True]
    assert blocked(["fan"]) == []


@pytest.mark.parametrize("entry", ["*", "* *", "..."])
def test_an_entry_that_would_block_everything_is_refused(entry):
    with pytest.raises(ConceptMineError, match="holds no word"):
        BlockList((entry,))


def test_a_long_list_of_patterns_works():
    assert blocked([f"brand{number}x*" for number in range(1000)], "brand999xl", "brand") == [True, False]


def test_matching_agrees_with_a_plain_search_for_words():
    generator = random.Random(0)
    words = ["cat", "catalog", "log", "bobcat", "dog", "hot"]
    phrases = [" ".join(generator.choices(words, k=generator.randint(1, 4))) for _ in range(200)]
    for _ in range(10):
        entries = [" ".join(generator.choices(words, k=generator.randint(1, 3))) for _ in range(2)]
        expected = [any(f" {entry} " in f" {phrase} " for entry in entries) for phrase in phrases]
        assert blocked(entries, *phrases) == expected


def test_adult_gambling_and_piracy_concepts_are_sensitive():
    phrases = ["Porn sites", "sex toys", "online casinos", "movie torrents", "sex education porn"]
    phrases += ["香港三级电影", "日本AV女优", "線上賭場", "破解版 游戏", "黃色小說"]
    assert is_sensitive(pl.Series(phrases)).all()


def test_innocent_lookalikes_are_not_sensitive():
    phrases = ["strip lights", "essex hotels", "adult bikes", "sex link chickens", "fireplace pokers"]
    phrases += [
        "paint stripper",
        "av receivers",
        "黄色油漆",
        "成人高考",
        "进口交换机",
        "蔬菜种子",
        "女性爱好",
    ]
    assert not is_sensitive(pl.Series(phrases)).any()
