"""Pattern bootstrapping: patterns find concepts, and the words around those concepts are new patterns.

The paper keeps a pattern whose ratio of known to new concepts lies between 0.6 and 0.8, which almost
nothing does on a small log. Here the share of known concepts has a lower confidence bound to pass.
The other guards stop drift, in which a modifier such as `wireless {}` is taken for a pattern.
"""

from collections.abc import Sequence

import polars as pl

from miner.languages import SUPPORTED, word_lists
from miner.patterns import SLOT, capture

ROUNDS = 3
PATTERNS_PER_ROUND = 10
# The paper's least number of known concepts.
MIN_KNOWN = 3
# What the share of known concepts among a pattern's captures must be sure to exceed (one-sided, 90%).
MIN_KNOWN_SHARE = 0.25
CONFIDENCE = 1.28
# Titles repeat a modifier, since it describes the article, and seldom a way of asking.
MAX_ECHO = 0.25
# Without titles to tell, a pattern needs twice the evidence.
UNTITLED_FACTOR = 2
MAX_WORDS, MAX_CHARACTERS = 4, 5

# Words that change what a query means, and words that only ever ask for a set.
_MEANINGFUL = ("negation", "explain", "visit", "modifier")
_ASKING = ("list", "rank")


def bootstrap(queries: pl.DataFrame, seeds: Sequence[str]) -> tuple[str, ...]:
    """New templates, from normalised rows of `query` and `titles`."""
    rows = queries.select("query", titles=pl.col("titles").list.join("\n"))
    learned: list[str] = []
    for _ in range(ROUNDS):
        cores = rows.with_columns(core=cores_of(rows["query"], [*seeds, *learned]))
        concepts = cores.filter(pl.col("core") != pl.col("query"))["core"].unique()
        found = _sound(_contexts(cores, concepts), concepts) if len(concepts) >= MIN_KNOWN else []
        if not found:
            break
        learned += found
    return tuple(learned)


def cores_of(queries: pl.Series, templates: Sequence[str]) -> pl.Series:
    size = pl.col("end") - pl.col("start")
    return capture(queries, templates).select(pl.lit(queries).str.slice("start", size)).to_series()


def _contexts(rows: pl.DataFrame, concepts: pl.Series) -> pl.DataFrame:
    """Each opening and ending that stands by enough known concepts, with all that it captures."""
    core, affix = pl.col("core"), pl.col("affix")
    unspaced = core.str.contains(r"\p{Han}")
    chinese, spaced = rows.lazy().filter(unspaced), rows.lazy().filter(~unspaced)
    characters, words = range(2, MAX_CHARACTERS + 1), range(1, MAX_WORDS + 1)
    openings = [
        *(chinese.with_columns(affix=core.str.head(size)) for size in characters),
        *(spaced.with_columns(affix=core.str.extract(rf"^((?:\S+ ){{{size}}})")) for size in words),
    ]
    endings = [
        *(chinese.with_columns(affix=core.str.tail(size)) for size in characters),
        *(spaced.with_columns(affix=core.str.extract(rf"((?: \S+){{{size}}})$")) for size in words),
    ]
    splits = pl.concat(
        [
            pl.concat(openings).with_columns(template=affix + SLOT, rest=core.str.strip_prefix(affix)),
            pl.concat(endings).with_columns(template=SLOT + affix, rest=core.str.strip_suffix(affix)),
        ]
    )
    splits = splits.filter(pl.col("rest").str.len_chars() > 1)
    found = splits.with_columns(known=pl.col("rest").is_in(concepts.implode())).collect()
    common = (
        found.filter("known")
        .group_by("template")
        .agg(pl.n_unique("rest"))
        .filter(pl.col("rest") >= MIN_KNOWN)
    )
    return found.join(common, on="template", how="semi")


def _sound(contexts: pl.DataFrame, concepts: pl.Series) -> list[str]:
    affix, known, total = pl.col("affix").str.strip_chars(), pl.col("known"), pl.col("total")
    titled = pl.col("titles") != ""
    counts = contexts.group_by("template", "affix").agg(
        known=pl.col("rest").filter("known").n_unique(),
        total=pl.col("rest").n_unique(),
        echo=pl.col("titles").str.contains(affix, literal=True).filter(titled).mean(),
        # Inside what another pattern captured, it is part of a concept.
        inside=(pl.col("core") != pl.col("query")).sum(),
    )
    asks = affix.str.contains(_any_word(_ASKING))
    factor = pl.when(pl.col("echo").is_null() & ~asks).then(UNTITLED_FACTOR).otherwise(1)
    sound = counts.with_columns(bound=_wilson(known, total)).filter(
        total > known,
        known >= MIN_KNOWN * factor,
        pl.col("bound") >= MIN_KNOWN_SHARE * factor,
        asks | (pl.col("echo").fill_null(0) <= MAX_ECHO) & (pl.col("inside") == 0),
        ~affix.str.contains(_any_word(_MEANINGFUL)),
        ~affix.str.contains(r"[\d{}]"),
    )
    return (
        sound.sort("bound", "template", descending=[True, False])["template"]
        .head(PATTERNS_PER_ROUND)
        .to_list()
    )


def _wilson(hits: pl.Expr, total: pl.Expr) -> pl.Expr:
    """The lower bound of Wilson's interval for a share."""
    square = CONFIDENCE**2
    spread = CONFIDENCE * (hits * (total - hits) / total + square / 4).sqrt()
    return (hits + square / 2 - spread) / (total + square)


def _any_word(kinds: Sequence[str]) -> str:
    words = [word for language in SUPPORTED for word, kind in word_lists(language).kinds if kind in kinds]
    return "|".join(rf"\b{word}\b" if word.isascii() else word for word in words)
