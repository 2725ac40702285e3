"""Learn from a log which of its queries are misspelt or half-typed, and what was meant.

A short word is only ever corrected together with its neighbour, and only to a pair that the log also holds.
So `stone pavers` stays as it is, however common `papers` may be.
"""

import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from miner.languages import chinese, english
from miner.languages.english.inflection import singular
from miner.spelling import END, MIN_CORRECTED_LENGTH, TWO_EDITS_FROM, Spellings, is_known

# A word that this many titles use is no slip of the finger.
MIN_TITLES = 2
# People stop typing at what they mean, so a beginning searched far more than its sequel is a query itself.
MAX_FRAGMENT_RATIO = 2

# A word this long, in this many pairs, is the only one that a near miss can mean.
SAFE_LENGTH = 9
MIN_USES = 3

_WORD = r"^\p{L}+$"
_SUFFIX = r"(ed|er)$"


def learn_spellings(queries: pl.DataFrame) -> Spellings:
    """From cleaned rows of `query`, `titles` and `searches`."""
    chinese_rows = pl.col("query").str.contains(r"\p{Han}")
    spaced = queries.filter(~chinese_rows)
    titles = spaced["titles"].explode().drop_nulls().unique()
    title_words = titles.str.extract_all(r"[\p{L}--\p{Han}]{3,}").list.unique().explode().drop_nulls()
    used = title_words.alias("word").value_counts().filter(pl.col("count") >= MIN_TITLES)["word"]
    words = used.filter(~english.is_word_or_name(used)).sort()

    pairs = _pairs(spaced, words)
    corrections = _word_typos(pairs) | _pair_typos(pairs) | _fragments(pairs)
    corrections |= _chinese_fragments(queries.filter(chinese_rows))
    return Spellings(tuple(words), dict(sorted(corrections.items())))


def _pairs(queries: pl.DataFrame, known_words: pl.Series) -> pl.DataFrame:
    """Each distinct pair of neighbouring words in the queries, and what speaks for it."""
    left, right = pl.col("left"), pl.col("right")
    words = pl.col("query").str.split(" ")
    titles = " " + pl.col("titles").list.join(" ") + " "
    uses = (
        queries.filter(words.list.len() > 1)
        .select(
            "query",
            "searches",
            titles.alias("titles"),
            left=words.list.slice(0, words.list.len() - 1),
            right=words.list.slice(1),
        )
        .explode("left", "right")
    )
    known = {
        f"{name}_known": pl.lit(is_known(uses[name], known_words))
        | ~word.str.contains(_WORD)
        | _in_titles(word)
        for name, word in (("left", left), ("right", right))
    }
    return (
        uses.with_columns(
            **known, last=pl.col("query").str.ends_with(left + " " + right), in_titles=_in_titles(right)
        )
        .group_by("left", "right")
        .agg(
            pl.sum("searches"),
            pl.col("last").all(),
            pl.col(*known, "in_titles").any(),
            pl.max("titles"),
        )
    )


def _word_typos(pairs: pl.DataFrame) -> dict[str, str]:
    """Long unknown words that are an edit or two from a word that many queries use."""
    word = pl.col("word")
    words = (
        pl.concat(pairs.select("titles", word=side, known=f"{side}_known") for side in ("left", "right"))
        .filter(word.str.contains(_WORD))
        .group_by("word")
        .agg(pl.col("known").any(), uses=pl.len(), titled=pl.col("titles").str.len_bytes().max() > 2)
        .with_columns(initial=word.str.head(1))
    )
    # A word that the query's own titles lack is the likelier to be wrong.
    long = word.str.len_chars() >= pl.when("titled").then(SAFE_LENGTH - 3).otherwise(SAFE_LENGTH)
    common = words.filter("known", pl.col("uses") >= MIN_USES)
    near = words.filter(~pl.col("known"), long).join(common, on="initial", suffix="_meant")
    near = _within_reach(near.filter(pl.col("uses_meant") >= MIN_USES * pl.col("uses")), "word", "uses_meant")
    return {f" {typed} ": f" {meant} " for typed, meant in near.select("word", "word_meant").iter_rows()}


def _pair_typos(pairs: pl.DataFrame) -> dict[str, str]:
    """Pairs with one doubtful word that is an edit or two from a pair of known words."""
    sound = pairs.filter("left_known", "right_known").drop("titles")
    corrections = {}
    for side, neighbour in [("left", "right"), ("right", "left")]:
        typed, meant = pl.col(side), pl.col(f"{side}_meant")
        initial = typed.str.head(1).alias("initial")
        doubtful = pairs.filter(typed.str.contains(_WORD), ~_in_titles(typed)).with_columns(initial)
        near = doubtful.join(sound.with_columns(initial), on=[neighbour, "initial"], suffix="_meant")
        near = _within_reach(
            near.filter(pl.col("searches_meant") >= pl.col("searches")), side, "searches_meant"
        )
        # A real word is wrong only where the titles say so: `john deer` leads to John Deere.
        meant_pair = pl.concat_str(
            [meant, neighbour] if side == "left" else [neighbour, meant], separator=" "
        )
        for row in near.filter(~pl.col(f"{side}_known") | _in_titles(meant_pair)).iter_rows(named=True):
            pair = " {left} {right} "
            corrections[pair.format_map(row)] = pair.format_map(row | {side: row[f"{side}_meant"]})
    return corrections


def _within_reach(rows: pl.DataFrame, column: str, support: str) -> pl.DataFrame:
    """The rows whose word could be a slip for the one meant, with each word's likeliest last."""
    typed, meant = pl.col(column), pl.col(f"{column}_meant")
    size = typed.str.len_chars().cast(pl.Int64)
    # With less to confirm it than a title gives, a correction must be closer.
    limit = (size >= MIN_CORRECTED_LENGTH).cast(pl.Int64) + (size > TWO_EDITS_FROM)
    rows = rows.filter((size - meant.str.len_chars()).abs() <= limit)
    edits = process.cpdist(rows[column].to_list(), rows[f"{column}_meant"].to_list(), scorer=OSA.distance)
    near = rows.with_columns(edits=pl.Series(edits, dtype=pl.Int64)).filter(pl.col("edits") <= limit)
    stems = [singular(near[name]).str.replace(_SUFFIX, "") for name in (column, f"{column}_meant")]
    # A slip seldom adds or loses a plural, while `choppers` is two edits from `copper`.
    same_number = (pl.col("edits") == 1) | (typed.str.ends_with("s") == meant.str.ends_with("s"))
    near = near.filter(stems[0] != stems[1], same_number)
    return near.sort("edits", support, meant, descending=[True, False, False])


def _in_titles(words: pl.Expr) -> pl.Expr:
    return pl.col("titles").str.contains(" " + words + " ", literal=True)


def _fragments(pairs: pl.DataFrame) -> dict[str, str]:
    """Last words that are only the beginning of a word that follows the same neighbour elsewhere."""
    right, meant = pl.col("right"), pl.col("right_meant")
    pairs = pairs.filter(right.str.contains(_WORD)).with_columns(initial=right.str.head(1))
    longer = (
        pairs.filter("last", ~pl.col("in_titles"))
        .join(pairs, on=["left", "initial"], suffix="_meant")
        .filter(meant.str.starts_with(right), meant != right)
    )
    fragment = ["left", "right"]
    gap = meant.str.len_chars() - right.str.len_chars()
    # A real word is a fragment only where it is one link in a chain, as search-as-you-type leaves them.
    next_link = (
        (gap == 1)
        & (~pl.col("right_known_meant") | (meant.str.len_chars() <= 3) & ~pl.col("in_titles_meant"))
        & (pl.col("searches") <= MAX_FRAGMENT_RATIO * pl.col("searches_meant"))
    )
    has_plural = (meant == right + "s").any().over(fragment)
    finished = (
        pl.col("right_known_meant")
        | ~pl.col("last_meant")
        | (pl.col("searches") <= pl.col("searches_meant")) & (gap > 1)
    )
    completed = (
        longer.filter(~has_plural, ~pl.col("right_known") | next_link.any().over(fragment))
        .filter(finished)
        .sort("in_titles_meant", "right_known_meant", meant.str.len_chars(), "searches_meant", "right_meant")
    )
    return {
        f" {left} {typed} {END}": f" {left} {word} {END}"
        for left, typed, word in completed.select("left", "right", "right_meant").iter_rows()
    }


def _chinese_fragments(queries: pl.DataFrame) -> dict[str, str]:
    """Queries without titles that lack the last character of a query searched at least as often."""
    query = pl.col("query")
    untitled = queries.filter(pl.col("titles").list.len() == 0, query.str.contains(r"\p{Han}{3}$"))
    full = queries.select(meant=query, query=query.str.head(-1), searches_meant="searches")
    near = untitled.join(full, on="query").filter(pl.col("searches") <= pl.col("searches_meant"))
    # Its last character must be half of a word, and one that ends no query of its own.
    endings = queries.join(near, on="query", how="anti")["query"].str.tail(1)
    near = near.filter(
        chinese.in_dictionary(near["meant"].str.tail(2)) & ~chinese.in_dictionary(near["query"].str.tail(2)),
        ~query.str.tail(1).is_in(endings.implode()),
    )
    rows = near.sort("searches_meant", "meant").select("query", "meant").iter_rows()
    return {f" {typed} {END}": f" {meant} {END}" for typed, meant in rows}
