"""The words that say what a text is about, as against those that hold a sentence together."""

import numpy as np
import polars as pl

from miner.arrays import Bools
from miner.languages import chinese
from miner.languages.chinese import phrases as chinese_phrases
from miner.languages.english import phrases as english_phrases
from miner.languages.roles import Role, among
from miner.text import UNSPACED

CONTENT = (Role.NOUN, Role.PLURAL, Role.NAME, Role.GERUND, Role.ADJECTIVE, Role.PARTICIPLE, Role.VERB)


def are_content_words(words: pl.Series) -> Bools:
    """For folded words. One in neither English nor Chinese counts as a noun."""
    unspaced = words.str.contains(f"^[{UNSPACED}]").to_numpy()
    roles = np.zeros(len(words), dtype=np.int8)
    if unspaced.any():
        roles[unspaced] = chinese_phrases.roles(chinese.simplify(words.filter(unspaced))).to_numpy()
    if not unspaced.all():
        roles[~unspaced] = english_phrases.roles(words.filter(~unspaced)).to_numpy()
    has_substance = words.str.contains(rf"\p{{L}}.|.\p{{L}}|[{UNSPACED}]").to_numpy()
    return np.asarray(among(roles, *CONTENT) & has_substance)
