"""English parts of speech, from the Brill lexicon that textblob ships."""

from functools import cache
from importlib.metadata import distribution

import polars as pl

from miner.word_index import WordIndex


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


def lower_case_lexicon() -> pl.DataFrame:
    """Each `word` once, in lower case, with its `tag`."""
    lower = pl.col("word").str.to_lowercase()
    # A word's own lower-case entry comes last, and so wins over a name.
    return lexicon().sort(pl.col("word") == lower, "word").select(lower, "tag").unique("word", keep="last")


def tag(words: pl.Series) -> pl.Series:
    """Each word's usual tag, whatever its case: null if unknown, `NNP` if known only as a name."""
    index, tags = _tags()
    return tags.gather(index.places(words.str.to_lowercase()))


@cache
def _tags() -> tuple[WordIndex, pl.Series]:
    """The last tag is the null of an unknown word."""
    known = lower_case_lexicon()
    return WordIndex(known["word"]), known["tag"].extend_constant(None, 1)


def in_dictionary(words: pl.Series) -> pl.Series:
    """Whether each lower-case word is an ordinary English word, not only a name."""
    return words.is_in(lexicon().filter(pl.col("tag") != "FW")["word"].implode())


def is_word_or_name(words: pl.Series) -> pl.Series:
    """Whether the lexicon knows each lower-case word, and not only as a foreign one."""
    return _words_and_names().holds(words)


@cache
def _words_and_names() -> WordIndex:
    return WordIndex(lexicon().filter(pl.col("tag") != "FW")["word"].str.to_lowercase())
