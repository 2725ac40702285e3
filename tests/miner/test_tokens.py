import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miner.languages import identify
from miner.text import query_key
from miner.tokens import tokenize


def words_of(text):
    tokens = tokenize(pl.Series([text]))
    return tokens.vocabulary.gather(tokens.word).to_list()


def key_of(text):
    return pl.select(query_key(pl.lit(text))).item()


def test_symbols_and_sizes_stay_in_their_words():
    assert words_of("c# and c++ don't need 3/4 or 220v") == [
        "c#", "and", "c++", "don't", "need", "3/4", "or", "220v",
    ]  # fmt: skip


def test_one_text_may_mix_scripts():
    assert words_of("支持5G的手机") == ["支持", "5G", "的", "手机"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.text(st.sampled_from("ab1 .\n\t省油的汽车é'#の") | st.characters(codec="utf-8")), max_size=5)
)
def test_tokens_are_slices_that_cover_all_but_white_space(texts):
    texts = pl.Series(texts, dtype=pl.String)
    tokens = tokenize(texts)
    every = np.arange(len(tokens.word))
    words = tokens.vocabulary.gather(tokens.word).to_list()
    assert tokens.slices(every, every + 1).to_list() == words
    for number, visible in enumerate(texts.str.replace_all(r"\s", "")):
        assert "".join(words[tokens.bounds[number] : tokens.bounds[number + 1]]) == visible


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Fuel  Efficient", "fuel efficient"),
        ("ＬＥＤ灯", "led 灯"),
        ("bath tub", "bathtub"),
        ("1½ in", "1 1/2 in"),
    ],
)
def test_case_width_and_spacing_make_no_new_query(one, other):
    assert key_of(one) == key_of(other)


def test_a_space_between_digits_does():
    assert key_of("1 1/2 pipe") != key_of("11/2 pipe")


def test_languages_are_told_apart():
    texts = [
        "省油的汽车",
        "fuel efficient cars",
        "dewalt",
        "günstige laufschuhe",
        "купить обувь",
        "おすすめの本",
    ]
    assert identify(pl.Series(texts)).to_list() == ["zh", "en", "en", "other", "other", "other"]
