"""Units of measure and their spellings."""

from functools import cache

import polars as pl

from miner.languages.tables import word_table


@cache
def units(section: str) -> dict[str, list[str]]:
    """The other spellings of each unit of `length`, `power_of_length` or `other`."""
    return word_table("english", "units", section)


@cache
def spellings() -> dict[str, str]:
    """The unit that each spelling stands for after a number: `gal` and `gallons` give `gallon`."""
    table = units("length") | units("power_of_length") | units("other")
    return {spelling: unit for unit, others in table.items() for spelling in [unit, *others]}


def unit_name(words: pl.Series) -> pl.Series:
    """The unit that each lower-case word stands for if it follows a number, else null."""
    return words.replace_strict(spellings(), default=None, return_dtype=pl.String)
