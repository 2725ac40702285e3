import random

import polars as pl

from miner.word_index import WordIndex


def test_words_are_found_where_a_plain_list_has_them():
    chance = random.Random(0)
    words = sorted({"".join(chance.choices("ab汽车", k=chance.randrange(6))) for _ in range(500)})
    for size in (0, 1, 200):
        listed = chance.sample(words, size)
        found = WordIndex(pl.Series(listed, dtype=pl.String)).places(pl.Series(words))
        assert found.tolist() == [listed.index(word) if word in listed else -1 for word in words]
