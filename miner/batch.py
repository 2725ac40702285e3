"""A batch of queries and their titles, split into words and compared with one another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.arrays import Bools, Ints, bounds_of, ints, owners, ranges
from miner.languages import CHINESE, chinese, word_lists
from miner.patterns import capture
from miner.tokens import Tokens, tokenize
from miner.vocabulary import FILLER, KIND, MARKER, Vocabulary, describe

# A set of a query's units of meaning, one bit for each. Those past the 64th share the last bit.
Masks = NDArray[np.uint64]
ONE = np.uint64(1)


@dataclass(frozen=True)
class Spans:
    """Runs of tokens, each from `first` up to `stop`."""

    first: Ints
    stop: Ints

    def take(self, places: Ints | Bools) -> "Spans":
        return Spans(self.first[places], self.stop[places])


@dataclass(frozen=True)
class QueryBatch:
    """Queries of one language. Its texts are the queries, then their rewrites, then their titles."""

    language: str
    size: int
    first_title: int
    tokens: Tokens
    """Words of the texts as analysed, in Simplified characters."""
    spelt: pl.Series
    """The same texts in their own characters."""
    vocabulary: Vocabulary
    owner: Ints
    """For each text, its query."""
    core: Spans
    """For each query, what its patterns leave of it."""
    kind: Ints
    covers: Masks
    """For each token, the units of its query that it holds."""
    foreign: Ints
    """For each token, how many of its units the query lacks."""
    content: Masks
    """For each query, the units of its core, less those of filler words."""
    joined: Bools
    """For each token, whether it continues a word of the user's dictionary."""

    def mask_of(self, spans: Spans) -> Masks:
        """The query's units that each span holds."""
        lengths = spans.stop - spans.first
        return union(self.covers[ranges(spans.first, lengths)], lengths)

    @cached_property
    def title_counts(self) -> Ints:
        return np.bincount(self.owner[self.first_title :], minlength=self.size)

    @cached_property
    def titled(self) -> tuple[Masks, Masks]:
        """For each query, its units that stand in some title, and those that stand in all."""
        first = self.first_title
        by_title = union(self.covers[self.tokens.bounds[first] :], self.tokens.lengths[first:])
        has_titles = self.title_counts > 0
        starts = bounds_of(self.title_counts)[:-1][has_titles]
        some, every = np.zeros((2, self.size), dtype=np.uint64)
        some[has_titles] = np.bitwise_or.reduceat(by_title, starts)
        every[has_titles] = np.bitwise_and.reduceat(by_title, starts)
        return some, every

    def queries(self) -> Spans:
        return Spans(self.tokens.bounds[: self.size], self.tokens.bounds[1 : self.size + 1])


def union(masks: Masks, lengths: Ints) -> Masks:
    """The union of each run of masks. No run is empty."""
    return np.bitwise_or.reduceat(masks, bounds_of(lengths)[:-1])


def analyse(
    queries: pl.DataFrame,
    language: str,
    templates: Sequence[str],
    model_words: Sequence[str],
    user_words: Sequence[str] = (),
) -> QueryBatch:
    """Analyse cleaned queries, none of which is empty and none of which has an empty title."""
    lists = word_lists(language)
    size = len(queries)
    simplify = chinese.simplify if language == CHINESE else pl.Series.clone
    rewrites = _rewrites(queries["query"], lists.inner_fillers)
    titles = queries["titles"].explode().drop_nulls()
    spelt = pl.concat([queries["query"], rewrites["query"], titles.alias("query")])
    owner = np.concatenate(
        (np.arange(size), ints(rewrites["index"]), owners(ints(queries["titles"].list.len())))
    )

    user_words = list(map(chinese.simplify_word, user_words)) if language == CHINESE else user_words
    markers = [word for word, kind in lists.kinds if MARKER[KIND[kind]] and len(word) > 1]
    tokens = tokenize(simplify(spelt), partial(chinese.segment, whole=[*user_words, *markers]))
    vocabulary = describe(tokens.vocabulary, language, tuple(model_words))
    kind = vocabulary.kind[tokens.word]
    joined = _inside_words(tokens, user_words)
    core = _cores(tokens, capture(tokens.texts[:size], templates), joined)

    covers, foreign, own = _compare(tokens, vocabulary, owner, size)
    in_core = ranges(core.first, core.stop - core.first)
    content = union(np.where(FILLER[kind[in_core]], np.uint64(0), own[in_core]), core.stop - core.first)
    return QueryBatch(
        language=language,
        size=size,
        first_title=size + len(rewrites),
        tokens=tokens,
        spelt=spelt,
        vocabulary=vocabulary,
        owner=owner,
        core=core,
        kind=kind,
        covers=covers,
        foreign=foreign,
        content=content,
        joined=joined,
    )


def _rewrites(queries: pl.Series, inner_fillers: tuple[str, ...]) -> pl.DataFrame:
    """Queries that have filler in their middle, without it."""
    rows = pl.DataFrame({"query": queries}).with_row_index()
    if not inner_fillers:
        return rows.clear()
    fillers = "|".join(map(chinese.in_either_script, inner_fillers))
    query = pl.col("query")
    rewritten = query.str.replace_all(fillers, "").str.strip_chars()
    return rows.filter(query.str.contains(f".(?:{fillers}).")).with_columns(rewritten).filter(query != "")


def _cores(tokens: Tokens, captured: pl.DataFrame, joined: Bools) -> Spans:
    """Captured characters as tokens. A capture that would cut a word gives way to the whole query."""
    size = len(captured)
    whole = Spans(tokens.bounds[:size], tokens.bounds[1 : size + 1])
    query = tokens.text[: whole.stop[-1]]
    starts = np.flatnonzero(tokens.start[: len(query)] == ints(captured["start"])[query])
    stops = np.flatnonzero(tokens.end[: len(query)] == ints(captured["end"])[query]) + 1
    free = np.append(~joined, True)
    starts, stops = starts[free[starts]], stops[free[stops]]
    first, stop = whole.first.copy(), whole.stop.copy()
    first[query[starts]] = starts
    stop[query[stops - 1]] = stops
    return Spans(first, stop)


def _inside_words(tokens: Tokens, user_words: Sequence[str]) -> Bools:
    joined = np.zeros(len(tokens.word), dtype=np.bool_)
    if not user_words:
        return joined
    # Marks of a word's own length keep every offset, where a search would count in bytes.
    words = sorted(user_words, key=len, reverse=True)
    marks = ["\x01" + "\x02" * (len(word) - 1) for word in words]
    marked = tokens.texts.str.replace_many(words, marks, leftmost=True)
    affected = np.flatnonzero(marked.str.contains("\x02", literal=True).to_numpy()[tokens.text])
    rows = pl.DataFrame({"text": marked.gather(tokens.text[affected]), "start": tokens.start[affected]})
    joined[affected] = rows.select(pl.col("text").str.slice("start", 1) == "\x02").to_series().to_numpy()
    return joined


def _compare(tokens: Tokens, vocabulary: Vocabulary, owner: Ints, size: int) -> tuple[Masks, Ints, Masks]:
    """Match every token with its query, unit by unit.

    Gives each token's `covers` and `foreign`, then each query token's own bits.
    """
    units, counts = vocabulary.units_of(tokens.word)
    unit_bounds = bounds_of(counts)
    units_by_text = unit_bounds[tokens.bounds]
    keys = np.repeat(owner, np.diff(units_by_text)) * len(vocabulary.unit_names) + units

    query_tokens = tokens.bounds[size]
    places = ranges(np.zeros(size, dtype=np.int64), np.diff(units_by_text[: size + 1]))
    bits = ONE << np.minimum(places, 63).astype(np.uint64)
    order = np.argsort(keys[: len(bits)], kind="stable")
    known, repeats = np.unique(keys[order], return_counts=True)
    known_bits = union(bits[order], repeats)

    found = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    missing = known[found] != keys
    covers = union(np.where(missing, np.uint64(0), known_bits[found]), counts)
    foreign = np.diff(bounds_of(missing)[unit_bounds])
    return covers, foreign, union(bits, counts[:query_tokens])
