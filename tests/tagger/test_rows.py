"""The array operations of tagging, against plain Python."""

import random

import numpy as np
import pytest

from tagger.batch import Batch, slices
from tagger.packing import pack, unpack
from tagger.readings import Reading
from tagger.rows import Bags, Rows, distinct_pairs
from tagger.vocabulary import Vocabulary


def random_dicts(seed):
    generator = random.Random(seed)
    return [
        {
            item: generator.choice([0.25, 0.5, 3.0])
            for item in generator.sample(range(12), generator.randrange(7))
        }
        for _ in range(30)
    ]


@pytest.mark.parametrize("kind", [Rows, Bags])
def test_a_value_is_found_by_its_row_and_item(kind):
    dicts = random_dicts(0)
    rows, items = np.divmod(np.arange(30 * 20), 20)
    expected = [dicts[row].get(item, 0) for row, item in zip(rows, items, strict=True)]
    assert kind.of_dicts(dicts).at(rows, items).tolist() == expected


def test_of_equally_heavy_items_the_earlier_are_kept():
    dicts = random_dicts(1)
    expected = [sorted(each, key=each.get, reverse=True)[:3] for each in dicts]
    assert Rows.of_dicts(dicts).heaviest(3).labelled(range(12)) == expected


def test_the_products_of_rows_are_those_of_their_values():
    left, right = random_dicts(5), random_dicts(6)
    rows, others = np.divmod(np.arange(30 * 30), 30)
    expected = [
        sum(value * right[other].get(item, 0) for item, value in left[row].items())
        for row, other in zip(rows, others, strict=True)
    ]
    assert Bags.of_dicts(left).products(rows, Rows.of_dicts(right), others).tolist() == expected


def test_rows_are_turned_about_and_outlast_packing():
    dicts = random_dicts(2)
    turned = unpack(pack(Rows.of_dicts(dicts).transposed(12)), Rows)
    assert turned.items.dtype == np.int64
    for item in range(12):
        assert turned.row(item) == {row: each[item] for row, each in enumerate(dicts) if item in each}


def test_pairs_come_once_and_in_order():
    left, right = np.random.default_rng(3).integers(0, 5, (2, 40))
    found = distinct_pairs((left[:25], right[:25]), (left[25:], right[25:]))
    assert list(zip(*found, strict=True)) == sorted(set(zip(left, right, strict=True)))


def test_a_phrase_is_found_where_its_roots_follow_one_another_within_one_text():
    generator, words = random.Random(4), ["cat", "dog", "fox"]
    texts = [generator.choices([*words, "the"], k=generator.randrange(9)) for _ in range(40)]
    phrases = [generator.choices(words, k=generator.randint(1, 3)) for _ in texts]
    batch = Batch([Reading("", " ".join(text)) for text in texts], Vocabulary(["", *words], np.ones(5)))
    expected = []
    for row, (text, phrase) in enumerate(zip(texts, phrases, strict=True)):
        places = [place for place, word in enumerate(text) if word != "the"]
        runs = [places[start : start + len(phrase)] for start in range(len(places))]
        expected += [(row, run[0], run[-1] + 1) for run in runs if [text[place] for place in run] == phrase]
    found = batch.find(np.arange(40), Rows.of_lists(phrases, batch.numbers), np.arange(40))
    assert sorted(zip(*found, strict=True)) == expected != []


@pytest.mark.parametrize("lengths", [[], [0] * 1_200, [2_000_000] * 100])
def test_every_article_is_in_one_batch(lengths):
    rows = range(len(lengths))
    assert [row for part in slices(lengths) for row in rows[part]] == list(rows)
