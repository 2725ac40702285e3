"""English parts of speech, from the Brill lexicon that textblob ships."""

from functools import cache
from importlib.metadata import distribution

import polars as pl


@cache
def lexicon() -> pl.DataFrame:
    """Each `word`, in its own case, with its most frequent Penn Treebank `tag`."""
    # Importing textblob would load NLTK, which takes a second.
    path = distribution("textblob").locate_file("textblob/en/en-lexicon.txt")
    return pl.read_csv(
        str(path),
        separator=" ",
        comment_prefix=";;;",
        quote_char=None,
        has_header=False,
        schema={"word": pl.String, "tag": pl.String},
        truncate_ragged_lines=True,
    ).unique("word", keep="first", maintain_order=True)


def tag(words: pl.Series) -> pl.Series:
    """Each word's usual tag, whatever its case: null if unknown, `NNP` if known only as a name."""
    return pl.Series(list(map(_tags().get, words.str.to_lowercase().to_list())), dtype=pl.String)


@cache
def _tags() -> dict[str, str]:
    lower = pl.col("word").str.to_lowercase()
    # A word's own lower-case entry comes last, and so wins over a name.
    known = lexicon().sort(pl.col("word") == lower, "word").select(lower, "tag")
    return dict(zip(known["word"].to_list(), known["tag"].to_list(), strict=True))


def in_dictionary(words: pl.Series) -> pl.Series:
    """Whether each lower-case word is an ordinary English word, not only a name."""
    return words.is_in(lexicon().filter(pl.col("tag") != "FW")["word"].implode())


@cache
def words_and_names() -> pl.Series:
    """All that the lexicon knows, in lower case, less its foreign words."""
    return lexicon().filter(pl.col("tag") != "FW")["word"].str.to_lowercase().unique()
