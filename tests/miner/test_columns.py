"""The quick ways of handling whole columns agree with the plain ones."""

import random
import threading

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miner.arrays import as_lists
from miner.numbering import number_rows
from miner.text import as_prose, fold, fold_column, tidy, tidy_column
from miner.threads import side_by_side


@pytest.mark.parametrize("rows", [0, 1, 2, 7, 64, 5000])
def test_rows_are_numbered_in_order_of_first_use(rows):
    chance = random.Random(rows)
    values = [None, "", *map(str, range(rows // 50))]
    table = [(chance.choice(values), None, chance.choice(values)) for _ in range(rows)]
    distinct = {row: number for number, row in enumerate(dict.fromkeys(table))}
    numbers, first_rows = number_rows(pl.DataFrame(table, dict.fromkeys("abc", pl.String), orient="row"))
    assert numbers.tolist() == [distinct[row] for row in table]
    assert first_rows.tolist() == [table.index(row) for row in distinct]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.none() | st.text("aZ 1½Ｑ“’、。《—車É\t\u200b", max_size=6), max_size=20))
def test_a_column_folds_as_each_text_does(texts):
    column = pl.Series(texts, dtype=pl.String)
    assert fold_column(column).to_list() == pl.select(fold(pl.lit(column))).to_series().to_list()
    assert tidy_column(column).to_list() == pl.select(tidy(pl.lit(column))).to_series().to_list()
    assert column.to_list() == texts


def test_prose_is_composed_whatever_character_it_holds():
    texts = pl.Series([f"e{chr(code)}か{chr(code)}." for code in [*range(0xD800), *range(0xE000, 0x10000)]])
    assert as_prose(" " + texts + "\n").equals(texts.str.normalize("NFC"))


@pytest.mark.parametrize("lists", [[], [[]], [["a"], ["b", "c"]], [[], ["a", "b"], [], ["c"], []]])
def test_items_go_back_into_their_lists(lists):
    owner = np.repeat(np.arange(len(lists)), np.array([len(items) for items in lists], int))
    items = pl.Series([item for items in lists for item in items], dtype=pl.String)
    assert as_lists(items, owner, len(lists)).to_list() == lists


def test_work_side_by_side_keeps_its_order_and_starts_no_threads_of_its_own():
    def work(number):
        inner = set(side_by_side(lambda _: threading.get_ident(), range(3)))
        return number, inner == {threading.get_ident()}

    assert list(side_by_side(work, range(20))) == [(number, True) for number in range(20)]


def test_a_failure_stops_the_work_that_has_not_begun():
    begun = []

    def work(number):
        begun.append(number)
        return 1 / number

    with pytest.raises(ZeroDivisionError):
        list(side_by_side(work, range(100)))
    assert len(begun) < 10
