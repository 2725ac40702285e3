import math
import random
from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conceptmine import ConceptMineError, Library, discover
from discovery.words import Lexicon, find_words
from discovery.words.fragments import Fragments
from discovery.words.lattice import Lattice

WORDS = ["汽车", "发动机", "天气", "学生", "城市", "银行", "电影", "医院", "足球", "蓝岚洞", "的", "在"]


def sentences(words=WORDS, joiner=""):
    chance = random.Random(0)
    return [joiner.join(chance.choices(words, k=6)) for _ in range(150)]


def cuts(length, longest):
    if not length:
        yield []
    for first in range(1, min(length, longest) + 1):
        yield from ([first, *rest] for rest in cuts(length - first, longest))


def test_the_words_that_a_text_was_made_of_come_first():
    expected = {word for word in WORDS if len(word) > 1}
    assert set(find_words(pl.Series(sentences())).words["word"][: len(expected)]) == expected


def test_in_a_spaced_script_the_words_are_fixed_phrases():
    texts = sentences(
        ["Heat Pump", "New York", *["red", "old", "big", "fan", "saw", "tap", "cup", "box", "mat", "rug"]],
        " ",
    )
    assert set(find_words(pl.Series(texts)).words["word"][:2]) == {"heat pump", "new york"}


@pytest.mark.parametrize("text", ["", "。", "一", "12 34", "啊" * 3_000])
def test_text_without_words_is_still_cut_without_loss(text):
    run = pl.Series(["啊" * 1_500, "一二"])
    assert "".join(find_words(pl.Series([text])).lexicon.segment(run)) == "".join(run)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.integers(0, 3), max_size=40))
def test_entropies_and_mutual_information_match_plain_counting(symbols):
    symbols = [*symbols, 0]
    fragments = Fragments.of(np.array(symbols, dtype=np.int32), 3)

    def places(part):
        return [at for at in range(len(symbols)) if symbols[at : at + len(part)] == part]

    def entropy(beside):
        counts = Counter(symbols[at] or ("break", at) for at in beside).values()
        return -sum(count / len(beside) * math.log(count / len(beside)) for count in counts)

    for number in range(1, len(fragments.start)):
        part = symbols[fragments.start[number] :][: fragments.length[number]]
        found = places(part)
        assert fragments.count[number] == len(found)
        assert fragments.left_entropy[number] == pytest.approx(entropy([at - 1 for at in found]), abs=1e-5)
        right = entropy([at + len(part) for at in found])
        assert fragments.right_entropy[number] == pytest.approx(right, abs=1e-5)
        if chances := [len(places(part[:cut])) * len(places(part[cut:])) for cut in range(1, len(part))]:
            information = math.log(len(found) * np.count_nonzero(symbols) / max(chances))
            assert fragments.mutual_information[number] == pytest.approx(information, abs=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_the_lattice_agrees_with_listing_every_path(seed):
    chance = np.random.default_rng(seed)
    lengths = chance.integers(1, 8, size=4)
    starts = np.cumsum(lengths) - lengths
    scores = chance.normal(size=(3, lengths.sum())).astype(np.float32)
    best, used = [], np.zeros(scores.shape)
    for start, length in zip(starts, lengths, strict=True):
        paths = [(np.array(cut) - 1, start + np.cumsum(cut) - cut) for cut in cuts(length, 3)]
        weights = np.exp([scores[path].sum() for path in paths])
        best += list(paths[weights.argmax()][1])
        for path, weight in zip(paths, weights, strict=True):
            used[path] += weight / weights.sum()

    lattice = Lattice.of(starts, lengths)
    assert sorted(lattice.places[lattice.best_path(scores[:, lattice.places])]) == best
    assert lattice.probabilities(scores[:, lattice.places]) == pytest.approx(
        used[:, lattice.places], abs=1e-4
    )


def test_the_most_probable_path_beats_the_longest_match():
    lexicon = Lexicon(
        pl.Series(["研究", "研究生", "生命", "命"]), np.array([50, 10, 50, 1], dtype=np.float32)
    )
    assert lexicon.segment(pl.Series(["研究生命", "研究生", "究研"])).to_list() == [
        "研究",
        "生命",
        "研究生",
        "究",
        "研",
    ]


def test_a_saved_word_joins_the_dictionary_and_is_no_longer_new(tmp_path):
    chance = random.Random(0)
    filler = ["".join(chr(chance.randrange(0x4E00, 0x9000)) for _ in range(200)) for _ in range(100)]
    corpus, store = tmp_path / "corpus.txt", tmp_path / "store.db"
    corpus.write_text("\r\n".join([*sentences(), *filler]), encoding="utf-16")
    assert discover.words(corpus, new=True, store=store)["word"][0] == "蓝岚洞"
    assert discover.words(corpus, save=True, store=store)["word"].to_list() == ["蓝岚洞"]
    with Library(store) as library:
        assert library.dictionary() == ["蓝岚洞"]
    assert "蓝岚洞" not in discover.words(corpus, new=True, store=store)["word"]


def test_documents_are_cut_into_the_corpus_s_own_words(tmp_path):
    rows = [{"id": "first", "text": "蓝岚洞的发动机, OK"}, *({"text": text} for text in sentences())]
    cut = discover.segment(rows, store=tmp_path / "store.db")
    assert cut.row(0) == ("first", ["蓝岚洞", "的", "发动机", ",", "OK"])


def test_an_empty_file_and_an_empty_store_are_errors(tmp_path):
    (tmp_path / "empty.txt").write_text("\n \n")
    with pytest.raises(ConceptMineError, match="holds no text"):
        discover.words(tmp_path / "empty.txt", store=tmp_path / "store.db")
    with pytest.raises(ConceptMineError, match="no queries or titles"):
        discover.words(store=tmp_path / "store.db")
