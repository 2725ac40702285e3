"""The part that a word plays in a noun phrase: one small tag set for all languages."""

import gzip
from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.arrays import Bools
from miner.languages.tables import word_table

Roles = NDArray[np.int8]


class Role(IntEnum):
    """In order: nouns, up to `SUFFIX`; modifiers, up to `NUMBER`; other words; punctuation, from `OPEN`."""

    NOUN = 0
    PLURAL = 1
    NAME = 2
    GERUND = 3
    """A verb that serves as a noun: `learning`, `管理`."""
    VERB_OR_NOUN = 4
    """More often a verb: `pump`, `测定`."""
    VERB_OR_PLURAL = 5
    SUFFIX = 6
    """Ends a phrase but never starts one: `性`, `率`."""
    ADJECTIVE = 7
    PARTICIPLE = 8
    NUMBER = 9
    VERB = 10
    ADVERB = 11
    OF = 12
    AND = 13
    PREPOSITION = 14
    DETERMINER = 15
    BEFORE_VERB = 16
    """Often stands before a verb: `can`, `to`, `which`."""
    SUBJECT = 17
    """Always does: `we`."""
    FUNCTION = 18
    OPEN = 19
    CLOSE = 20
    PAUSE = 21
    STOP = 22


def among(roles: Roles, *wanted: Role) -> Bools:
    table = np.zeros(len(Role), dtype=np.bool_)
    table[list(wanted)] = True
    return table.take(roles)


@cache
def role_table(language: str, section: str) -> Mapping[Role, Sequence[str]]:
    return {Role[name.upper()]: listed for name, listed in word_table(language, "phrases", section).items()}


@cache
def general_words(language: str) -> Sequence[str]:
    """Words that any text may use, whatever it is about."""
    return word_table(language, "phrases", "general")["words"]


def look_up(values: pl.Expr, table: Mapping[Role, Sequence[str]]) -> pl.Expr:
    """The role under which each value is listed, or null."""
    roles = {value: int(role) for role, listed in table.items() for value in listed}
    return values.replace_strict(roles, default=None, return_dtype=pl.Int8)


@cache
def commonness(language: str) -> Mapping[str, float]:
    """The Zipf value of each word in everyday use: log10 of its uses in a billion words."""
    # Importing wordfreq would load tokenizers and language tables that are not needed.
    path = distribution("wordfreq").locate_file(f"wordfreq/data/small_{language}.msgpack.gz")
    # After a header, the file holds one band of words for each hundredth of a power of ten.
    _, *bands = msgspec.msgpack.decode(gzip.decompress(Path(str(path)).read_bytes()))
    return {word: 9 - number / 100 for number, band in enumerate(bands) for word in band}
