"""Text as terms: the words by which articles and concepts are compared."""

from miner.languages.english.inflection import plurals_of


def spellings(word: str) -> list[str]:
    """The lower-case words that count as this one."""
    return [word, *plurals_of(word)]
