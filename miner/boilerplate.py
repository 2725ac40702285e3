"""A site's name and slogans in its titles: ` | BakeHouse`, `_百度知道`."""

from collections.abc import Sequence

import polars as pl

_SEPARATOR = r"(?: [-–—»·] |[|_]|::|--|—|: )"
# Chinese sites also set their name off by a bare hyphen.
_ENDING = rf"((?:{_SEPARATOR}|-\p{{Han}})[^|_]{{1,40}})$"
_OPENING = rf"^([^|_]{{2,40}}?{_SEPARATOR})"

# Fewer queries could share an ending by being about the same thing.
MIN_QUERIES = 3
MIN_TITLE_SHARE = 0.002
# An ending that people search for, such as " - White", describes the article.
MAX_SEARCHED_SHARE = 0.02
# A site may add its section, then its name, then a slogan.
MAX_LAYERS = 3
# Boilerplate on fewer titles may be a section, such as " | Garden tools", which can well be a concept.
MIN_SITE_SHARE = 0.03


def learn_boilerplate(queries: pl.DataFrame) -> tuple[str, ...]:
    """Title endings and openings that many queries' titles have and next to no query asks for."""
    pairs = queries.select("query", title="titles").explode("title").drop_nulls()
    needed = max(MIN_QUERIES, MIN_TITLE_SHARE * len(pairs))
    learned: list[str] = []
    for _ in range(MAX_LAYERS):
        pairs = pairs.filter(pl.col("title").str.contains(rf"{_SEPARATOR}|-\p{{Han}}"))
        parts = pl.concat(pairs.with_columns(part=part) for part in (_ending(), _opening())).drop_nulls()
        word = pl.col("part").str.extract(r"(\p{Han}{2}|[\p{L}\d]{2,})")
        found = (
            parts.group_by("part")
            .agg(
                queries=pl.col("query").n_unique(),
                titles=pl.col("title").n_unique(),
                searched=pl.col("query").str.contains(word, literal=True).mean(),
            )
            .filter(
                pl.min_horizontal("queries", "titles") >= needed, pl.col("searched") <= MAX_SEARCHED_SHARE
            )
        )
        learned += found["part"].to_list()
        stripped = _strip_layer(pairs["title"], learned)
        pairs = pairs.with_columns(stripped).filter(stripped != pairs["title"])
    return tuple(sorted(set(learned)))


def site_names(queries: pl.DataFrame, boilerplate: Sequence[str]) -> tuple[str, ...]:
    """The names of the sites whose titles these are. Their visitors search for them, but they are no sets."""
    titles = queries["titles"].explode().drop_nulls()
    endings = titles.filter(titles.str.contains_any(list(boilerplate))) if boilerplate else titles.clear()
    counts = endings.to_frame("title").select(name=_ending())["name"].value_counts()
    common = counts.filter(pl.col("name").is_in(boilerplate), pl.col("count") >= MIN_SITE_SHARE * len(titles))
    return tuple(common["name"].str.replace(rf"^(?:{_SEPARATOR}|-)", "").str.strip_chars().unique().sort())


def strip_boilerplate(titles: pl.Series, boilerplate: Sequence[str]) -> pl.Series:
    if not boilerplate:
        return titles
    changing = titles.str.contains_any(list(boilerplate)).arg_true()
    stripped = titles.gather(changing)
    for _ in range(MAX_LAYERS):
        stripped = _strip_layer(stripped, boilerplate)
    return titles.clone().scatter(changing, stripped)


def _strip_layer(titles: pl.Series, boilerplate: Sequence[str]) -> pl.Series:
    title, known = pl.col("title"), pl.Series(boilerplate, dtype=pl.String).implode()

    def learned(part: pl.Expr) -> pl.Expr:
        return pl.when(part.is_in(known)).then(part).otherwise(pl.lit(""))

    return (
        pl.DataFrame({"title": titles})
        .with_columns(title.str.strip_suffix(learned(_ending())))
        .select(title.str.strip_prefix(learned(_opening())))
        .to_series()
    )


def _ending() -> pl.Expr:
    # The greedy start makes it the last separator.
    return pl.col("title").str.extract(rf"^.+{_ENDING}")


def _opening() -> pl.Expr:
    return pl.col("title").str.extract(_OPENING)
