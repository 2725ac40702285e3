"""Queries and titles as the methods read them: folded, by language, without boilerplate or typos."""

import polars as pl

from miner.arrays import as_lists, encode, ints, owners
from miner.boilerplate import strip_boilerplate
from miner.languages import CHINESE, ENGLISH, identify, word_lists
from miner.spelling import Spellings, correct_by_log, correct_by_titles
from miner.text import change_where, fold_column

# A title names its subject early, and what follows only costs time.
MAX_TITLE_CHARACTERS = 150


def normalise(queries: pl.DataFrame) -> pl.DataFrame:
    """Fold `query` and `titles`, so that Chinese reads the same whether or not it came split into words."""
    title, distinct = encode(_flat(queries["titles"]))
    titles = _plain(distinct.str.head(MAX_TITLE_CHARACTERS)).gather(title)
    return queries.with_columns(query=_plain(queries["query"]), titles=_regroup(titles, queries["titles"]))


def clean(
    queries: pl.DataFrame, boilerplate: tuple[str, ...], spellings: Spellings, user_words: tuple[str, ...]
) -> pl.DataFrame:
    """Correct normalised queries, strip their titles, and add each one's `language`."""
    titles = _regroup(strip_boilerplate(_flat(queries["titles"]), boilerplate), queries["titles"])
    language = identify(queries["query"], titles.list.first())
    rows = queries.with_columns(titles=titles, language=language)

    listed = [word for word, _ in word_lists(ENGLISH).kinds]
    known_words = pl.Series([*spellings.words, *listed, *" ".join(user_words).split()], dtype=pl.String)
    spaced = (language != CHINESE).arg_true()
    corrected = (
        rows["query"].clone().scatter(spaced, correct_by_titles(rows["query", "titles"][spaced], known_words))
    )
    corrections = {
        wrong: right
        for wrong, right in spellings.corrections.items()
        if not any(word in wrong and word not in right for word in user_words)
    }
    return rows.with_columns(query=correct_by_log(corrected, corrections))


def _plain(texts: pl.Series) -> pl.Series:
    folded = fold_column(texts)
    is_split = folded.str.contains(" ", literal=True) & folded.str.contains(r"\p{Han}")
    return change_where(folded, is_split, _closed_up)


def _closed_up(chinese: pl.Expr) -> pl.Expr:
    # Only a space between two Latin words or numbers separates anything in Chinese.
    between = r"([\p{Latin}\d]) ([\p{Latin}\d])"
    marked = chinese.str.replace_all(between, "$1\t$2").str.replace_all(between, "$1\t$2")
    return marked.str.replace_many([" ", "\t"], ["", " "])


def _flat(titles: pl.Series) -> pl.Series:
    return titles.explode().drop_nulls()


def _regroup(flat: pl.Series, titles: pl.Series) -> pl.Series:
    """Changed titles back in their queries' lists, less those of which nothing is left."""
    is_left = flat != ""
    query = owners(ints(titles.list.drop_nulls().list.len().fill_null(0)))
    return as_lists(flat.filter(is_left), query[is_left.to_numpy()], len(titles)).alias(titles.name)
