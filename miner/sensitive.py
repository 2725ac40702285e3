"""Concepts that wait for a moderator's approval: adult content, gambling and piracy."""

from functools import cache

import polars as pl

from miner.blocklist import BlockList
from miner.languages.tables import word_table

_LANGUAGES = ("english", "chinese")


def is_sensitive(phrases: pl.Series) -> pl.Series:
    """Whether each phrase holds a term of the shipped list."""
    return _shipped_list().matches(phrases)


@cache
def _shipped_list() -> BlockList:
    return BlockList(entries=_terms("terms"), allowed=_terms("allowed"))


def _terms(section: str) -> tuple[str, ...]:
    tables = [word_table(language, "sensitive", section) for language in _LANGUAGES]
    return tuple(term.replace("_", " ") for table in tables for terms in table.values() for term in terms)
