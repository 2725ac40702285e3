import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miner.languages.english.inflection import singular
from miner.languages.english.units import unit_name
from miner.variants import variant_key


def keys(*phrases):
    return variant_key(pl.Series(phrases, dtype=pl.String)).to_list()


SAME = [
    "Kitchen Sinks|kitchen sink|ＫＩＴＣＨＥＮ　ＳＩＮＫＳ",
    "kitchen knives|kitchen knife",
    "wireless mice|wireless mouse",
    "men's shoes|mens shoes|men’s shoe|shoes for men",
    "children's books|childrens books|books for children",
    "door bells|doorbell|door-bell|doorbells",
    "wireless door bells|wireless doorbell",
    "bi-fold doors|bifold door|bi fold doors",
    "40gal water heater|40 gal. water heaters|water heater 40 gallon|40-gallon water heater",
    "27\" monitors|27 in. monitor|27 inch monitors|27-inch monitor|monitors 27in|27'' monitor|27″ monitor",
    "6' ladder|6 ft ladder|6-foot ladders|ladder 6 feet",
    "18v 4ah battery|4 ah 18 volt batteries",
    "60w bulbs|60 watt bulb",
    "50 lb bags|50lbs bag|50-pound bags",
    "7 cu. ft. freezer|freezer 7 cubic feet",
    "2x4 lumber|2 x 4 lumber|lumber 2 by 4|2×4 lumber|2*4 lumber",
    '24 in. x 36 in. mirror|24x36 inch mirror|mirror 24"x36"',
    '1-1/2 in pipe|1 1/2" pipe|pipe 1½ inch',
    "10,000 btu heater|10000btu heater",
    "2 in 1 laptops|2-in-1 laptop|2in1 laptops",
    "80's music|80s music",
    "48 in patio doors|patio doors 48 in",
    "led outdoor lights|outdoor led lights|led lights for outdoors|outdoor lights led",
    "robes for kids|kids robes|kids' robes",
    "white ceiling fan|ceiling fan white",
    "cordless ryobi drill|ryobi cordless drill",
    "black & decker drills|black and decker drill",
    "省油的汽车|省油汽车|省油 的 汽车",
    "好看的韩国电影|韩国好看的电影|韩国 好看 电影",
    "支持5G的手机|支持 5g 手机",
    "最美的风景|最美风景",
]

DIFFERENT = [
    "fan light|light fan",
    "male to female adapter|female to male adapter",
    "2x4 tile|4x2 tile|24 tile",
    "2 ft 4 in board|4 ft 2 in board",
    "12v 20 amp charger|20v 12 amp charger",
    "1 1/2 in pipe|11/2 in pipe|1.5 in pipe|15 in pipe|.5 in pipe|5 in pipe",
    "-20 degree sleeping bags|20 degree sleeping bags",
    "c# books|c++ books|c books",
    ".net tools|net tools",
    "cakes with eggs|cakes without eggs|egg cakes",
    "toxic plants|non-toxic plants",
    "non led outdoor lights|non outdoor led lights",
    "fan with led light|led fan with light",
    "dog food|god food|food dog",
    "reading glass|reading glasses",
    "sports news|sports new",
    "running shorts|running short",
    "1990s films|1990 films",
    "2 in 1 laptops|2 inch 1 laptops",
    "ps5 in stock|ps5 inch stock",
    "films of 2020 in english|films of 2020 inch english",
    "3m tape|3 meter tape",
    "egg white|white egg",
    "blue light glasses|light blue glasses",
    "black cabinet white knobs|white cabinet black knobs",
    "drill bits for steel|steel drill bits",
    "toys for dogs|toy dogs",
    "outdoor kitchen|kitchen outdoor",
    "laptops under $500|laptops under £500|laptops over $500",
    "香港的士|香港士",
    "旅游目的地|旅游目地",
    "北京的大学|北京大学",
    "成都好吃的|成都好吃",
    "牛奶|奶牛",
    "中国日本留学生|日本中国留学生",
    "含酒精的饮料|不含酒精的饮料",
    "???|!!!|",
]


@pytest.mark.parametrize("variants", SAME)
def test_variants_share_a_key(variants):
    assert len(set(keys(*variants.split("|")))) == 1


@pytest.mark.parametrize("concepts", DIFFERENT)
def test_different_concepts_stay_apart(concepts):
    phrases = concepts.split("|")
    assert len(set(keys(*phrases))) == len(phrases)


def test_keys_stay_the_same_because_ids_are_derived_from_them():
    assert keys("Outdoor LED lights, 12V", "White robes for kids", "好看的韩国电影") == [
        "12voltoutdoorledlight",
        "whitekidrobe",
        "韩国好看电影",
    ]


def test_no_phrases_and_missing_phrases_are_no_error():
    assert keys() == []
    assert keys(None, "", "Fans") == [None, "", "fan"]


PIECES = [
    "2",
    "1/2",
    "in",
    "x",
    "ft",
    '"',
    "for",
    "kids",
    "led",
    "white",
    "fans",
    "-",
    "的",
    "韩国",
    "好看",
    "",
]
PHRASES = st.lists(st.sampled_from(PIECES), max_size=5).map(" ".join) | st.text(max_size=6)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(PHRASES, max_size=6))
def test_a_key_does_not_depend_on_the_rest_of_the_batch(phrases):
    assert keys(*phrases) == [keys(phrase)[0] for phrase in phrases]


def test_plurals_become_singular():
    plurals = "batteries movies boxes houses buses lenses shelves valves tomatoes shoes women tvs skis caches"
    singulars = "battery movie box house bus lens shelf valve tomato shoe woman tv ski cache"
    assert singular(pl.Series(plurals.split())).to_list() == singulars.split()


def test_words_that_only_look_plural_are_unchanged():
    words = ["gas", "news", "glass", "glasses", "series", "lens", "gps", "tennis", "ramen", "1990s", "汽车"]
    assert singular(pl.Series(words)).to_list() == words


def test_a_unit_has_one_name():
    assert unit_name(pl.Series(["gal", "gallons", '"', "fan"])).to_list() == [
        "gallon",
        "gallon",
        "inch",
        None,
    ]
