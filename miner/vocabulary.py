"""What the models know about a word: its kind, its units of meaning, and its row in their weights."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from miner.arrays import Bools, Ints, bounds_of, encode, ints, ranges
from miner.languages import CHINESE, chinese, english, word_lists
from miner.languages.english.inflection import singular
from miner.word_index import index_of

# Models index their weights by place in this list, so a new kind goes at its end.
KINDS = (
    *("edge", "unknown", "number", "year", "measure", "code", "letter", "latin", "plural"),
    *("stop", "comma", "bracket", "dash", "symbol"),
    *("list", "rank", "praise", "ask", "explain", "visit", "site", "trade", "negation", "link", "article"),
    "modifier",
    *("NN", "NNS", "NNP", "NNPS", "JJ", "JJR", "JJS", "RB", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ"),
    *("IN", "CC", "CD", "DT", "PRP", "PRP$", "MD"),
    *("n", "nr", "nrt", "nrfg", "ns", "nt", "nz", "ng", "v", "vn", "a", "b", "d", "m", "q", "r", "p", "c"),
    *("f", "s", "t", "i", "l", "j", "z", "zg", "k", "y", "ul", "x"),
)
KIND = {name: number for number, name in enumerate(KINDS)}
# The row of a word that a model's list lacks. Row 0 is a text's edge, and the list's words follow.
UNKNOWN_WORD = 1


def any_of(*kinds: str) -> Bools:
    """A table that says, for each kind's number, whether it is one of these."""
    return np.isin(np.arange(len(KINDS)), [KIND[kind] for kind in kinds])


PUNCTUATION = any_of("stop", "comma", "bracket", "dash")
# Words that ask for a set, and are no part of its name.
MARKER = any_of("list", "rank", "ask")
# Words that a concept can gain or lose without changing its meaning.
FILLER = PUNCTUATION | MARKER | any_of("praise", "link", "article")

_SHAPES = {
    "year": r"^(19|20)\d\d$",
    "number": r"^\d[\d.,/]*$",
    "measure": r"^\d[\d.,/]*[a-z]{1,4}$",
    "code": r"\d",
    "letter": r"^[a-z]$",
    "stop": r"^[.。?!…]$",
    "comma": r"^[,、:;]$",
    "bracket": r"^[\p{Ps}\p{Pe}<>]$",
    "dash": r"^[\p{Pd}_|·\\]$",
    "symbol": r"^[^\p{L}]$",
}


@dataclass(frozen=True)
class Vocabulary:
    """Facts about each distinct word of a batch."""

    kind: Ints
    row: Ints
    """The word's row in the model's weights."""
    units: Ints
    unit_bounds: Ints
    """What two texts are compared by: a Chinese word's characters, or any other word's singular."""
    unit_names: pl.Series
    unit_row: Ints

    def units_of(self, words: Ints) -> tuple[Ints, Ints]:
        """The units of these words, end to end, and how many each word has."""
        counts = np.diff(self.unit_bounds)[words]
        return self.units[ranges(self.unit_bounds[words], counts)], counts


def describe(words: pl.Series, language: str, model_words: tuple[str, ...]) -> Vocabulary:
    han = words.str.contains(r"\p{Han}")
    stems = words if language == CHINESE else singular(words)
    units = pl.select(
        pl.when(han).then(words.str.split("")).otherwise(pl.concat_list(pl.lit(stems)))
    ).to_series()
    unit, unit_names = encode(units.explode())
    return Vocabulary(
        kind=_kinds(words, stems, han, language),
        row=rows_of(words, model_words),
        units=unit,
        unit_bounds=bounds_of(ints(units.list.len())),
        unit_names=unit_names,
        unit_row=rows_of(unit_names, model_words),
    )


def rows_of(words: pl.Series, model_words: tuple[str, ...]) -> Ints:
    return index_of(model_words).places(words) + 1 + UNKNOWN_WORD


def _kinds(words: pl.Series, stems: pl.Series, han: pl.Series, language: str) -> Ints:
    if language == CHINESE:
        tags = pl.repeat("latin", len(words), eager=True)
        tags = tags.scatter(han.arg_true(), chinese.tag(words.filter(han)))
    else:
        # The lexicon lacks many plurals, and a plural is the best sign of a set.
        plural = pl.when(pl.lit(stems) != pl.lit(words)).then(pl.lit("plural"))
        tags = pl.select(pl.coalesce(pl.lit(english.tag(words)), plural)).to_series()
    word = pl.lit(words)
    listed = word.replace_strict(dict(word_lists(language).kinds), default=None, return_dtype=pl.String)
    shapes = [pl.when(word.str.contains(shape)).then(pl.lit(name)) for name, shape in _SHAPES.items()]
    kind = pl.coalesce(listed, *shapes, pl.lit(tags)).replace_strict(KIND, default=KIND["unknown"])
    return ints(pl.select(kind).to_series())
