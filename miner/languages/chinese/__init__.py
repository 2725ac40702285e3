"""Chinese words and their parts of speech, from jieba's dictionary."""

import polars as pl


def segment(runs: pl.Series) -> pl.Series:
    """The words of these runs of Chinese characters, in order."""
    import rjieba

    words = pl.Series(rjieba.cut("\n".join(runs.to_list())), dtype=pl.String)
    return words.filter(words != "\n")


def tag(words: pl.Series) -> pl.Series:
    """Each word's usual jieba tag. A word that jieba would split has the tag of its last part."""
    import rjieba

    return pl.Series([rjieba.tag(word)[-1][1] for word in words], dtype=pl.String)
