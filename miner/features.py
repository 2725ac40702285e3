"""What the filter sees of each candidate: how it was found, and how it differs from its query."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import LCSseq

from miner.arrays import Bools, Floats, Ints, bounds_of, first_of_each, ints, owners, ranges
from miner.batch import Masks, QueryBatch, Spans
from miner.candidates import ALIGNMENT, QUERY_CRF, TITLE_CRF, Candidates
from miner.classifier import Bag, Features
from miner.labelling import highest, lowest
from miner.languages import word_lists
from miner.vocabulary import FILLER, KIND, MARKER, PUNCTUATION

Column = NDArray[np.number | np.bool_]


def bags(batch: QueryBatch, row: Ints, token: Ints, present: Bools | bool = True) -> list[Bag]:
    """The kinds and the words of these tokens, or a text's edge where one is not `present`."""
    word = batch.vocabulary.row[batch.tokens.word.take(token, mode="clip")]
    return [Bag(row, batch.kind.take(token, mode="clip") * present), Bag(row, word * present)]


def candidate_features(batch: QueryBatch, candidates: Candidates) -> Features:
    mask = batch.mask_of(candidates)
    columns = [
        *_votes(batch, candidates),
        *_shape(batch, candidates),
        *_coverage(batch, candidates, mask),
        *_edits(batch, candidates),
        *_occurrences(batch, candidates),
    ]
    return Features(np.array(columns, dtype=np.float32).T, _words(batch, candidates, mask))


def _best_of_query(values: Floats, query: Ints) -> Floats:
    best: Floats = np.maximum.reduceat(values, first_of_each(query))[query]
    return best


def _votes(batch: QueryBatch, candidates: Candidates) -> list[Column]:
    query = candidates.query
    titles = batch.title_counts[query]
    by_query = candidates.peak[:, QUERY_CRF]
    by_titles = (candidates.total[:, TITLE_CRF] / np.maximum(titles, 1)).astype(np.float32)
    strengths: list[Floats] = [by_query, by_titles, candidates.peak[:, TITLE_CRF], by_query + by_titles]
    return [
        *candidates.peak.T,
        by_titles,
        candidates.total[:, ALIGNMENT] / np.maximum(titles, 1),
        np.log(by_query + 0.002) / 3,
        np.log(by_titles + 0.002) / 3,
        *(_best_of_query(strength, query) for strength in strengths),
        *(strength == _best_of_query(strength, query) for strength in strengths),
        titles == 0,
        titles / 3,
    ]


def _shape(batch: QueryBatch, candidates: Candidates) -> list[Column]:
    tokens, first, stop = batch.tokens, candidates.first, candidates.stop
    text = tokens.text[first]

    def count(flags: Bools | Ints) -> Ints:
        total = bounds_of(flags)
        inside: Ints = total[stop] - total[first]
        return inside.clip(max=6)

    def size(spans: Spans) -> Ints:
        return tokens.end[spans.stop - 1] - tokens.start[spans.first]

    core_size = size(batch.core)[candidates.query]
    core_words = (batch.core.stop - batch.core.first)[candidates.query]
    added = count(np.where(FILLER[batch.kind], 0, batch.foreign))
    return [
        np.log(size(candidates)) - 1.5,
        np.minimum(stop - first, 8) / 4,
        stop - first == 1,
        np.log(size(candidates) / core_size),
        size(candidates) == core_size,
        np.clip(stop - first - core_words, -4, 4) / 2,
        added / 2,
        added == 0,
        count(batch.foreign) == 0,
        count(MARKER[batch.kind]),
        count(PUNCTUATION[batch.kind]),
        count(batch.kind == KIND["link"]),
        count(batch.kind == KIND["praise"]),
        text < batch.size,
        text >= batch.first_title,
        first == tokens.bounds[text],
        stop == tokens.bounds[text + 1],
        (first > tokens.bounds[text]) & (tokens.end[first - 1] == tokens.start[first]),
        (stop < tokens.bounds[text + 1]) & (tokens.end[stop - 1] == tokens.start.take(stop, mode="clip")),
        batch.foreign[first] > 0,
        batch.foreign[stop - 1] > 0,
    ]


def _coverage(batch: QueryBatch, candidates: Candidates, mask: Masks) -> list[Column]:
    query = candidates.query
    content, titled = batch.content[query], batch.titled[0][query]
    first, last = lowest(batch.content)[query], highest(batch.content)[query]
    size = np.maximum(np.bitwise_count(content), 1)
    missing = np.bitwise_count(content & ~mask)
    return [
        missing / size,
        np.minimum(missing, 6) / 2,
        missing == 0,
        missing == 1,
        np.minimum(np.bitwise_count(content & titled & ~mask), 6) / 2,
        content & titled & ~mask == 0,
        np.minimum(np.bitwise_count(content & ~titled & mask), 6) / 2,
        np.bitwise_count(content & titled) / size,
        np.minimum(np.bitwise_count(~content & mask), 4) / 2,
        np.log(size) - 1.5,
        mask & first != 0,
        mask & last != 0,
        batch.covers[candidates.first] & first != 0,
        batch.covers[candidates.stop - 1] & last != 0,
    ]


def _edits(batch: QueryBatch, candidates: Candidates) -> list[Column]:
    """How each phrase's characters differ from its query's core: added, dropped or replaced."""
    phrases = candidates.phrase
    cores = batch.tokens.slices(batch.core.first, batch.core.stop).gather(candidates.query)
    size, core_size = ints(phrases.str.len_chars()), ints(cores.str.len_chars())
    # Where one holds the other, they have all of the shorter in common.
    common = np.minimum(size, core_size)
    within = pl.lit(cores).str.contains(pl.lit(phrases), literal=True)
    differ = np.flatnonzero(~_test(within | pl.lit(phrases).str.starts_with(pl.lit(cores))))
    pairs = phrases.gather(differ).to_list(), cores.gather(differ).to_list()
    common[differ] = process.cpdist(*pairs, scorer=LCSseq.similarity, dtype=np.int64)
    return [
        common == size,
        common == core_size,
        common / size,
        common / core_size,
        (size == core_size) & (common == size - 1),
        _test(pl.lit(cores).str.starts_with(pl.lit(phrases))),
        _test(pl.lit(cores).str.ends_with(pl.lit(phrases))),
        _test(pl.lit(phrases).str.ends_with(pl.lit(cores))),
    ]


def _test(condition: pl.Expr) -> Bools:
    return pl.select(condition).to_series().to_numpy()


def _occurrences(batch: QueryBatch, candidates: Candidates) -> list[Column]:
    """Where each phrase stands in its query's titles, and what follows it there."""
    counts = batch.title_counts
    titles = counts[candidates.query]
    row = owners(titles)
    title = batch.first_title + ranges(bounds_of(counts)[candidates.query], titles)
    text, phrase = pl.col("text"), pl.col("phrase")
    found = (
        pl.DataFrame(
            {"row": row, "text": batch.tokens.texts.gather(title), "phrase": candidates.phrase.gather(row)}
        )
        .filter(text.str.contains(phrase, literal=True))
        .select("row", parts=text.str.split(phrase))
    )
    parts = found["parts"]
    flags = [parts.list.first() == "", parts.list.len() > 2, parts.list.len() > 3]
    flat, part_bounds = parts.explode(), bounds_of(ints(parts.list.len()))
    for kind in ("list", "rank", "ask"):
        markers = "|".join(word for word, its_kind in word_lists(batch.language).kinds if its_kind == kind)
        marked = bounds_of(flat.str.contains(rf"^ ?[都的]?(?:{markers or '$^'})").to_numpy())
        flags.append(pl.Series(marked[part_bounds[1:]] > marked[part_bounds[:-1] + 1]))
    rows = ints(found["row"])
    holding = np.bincount(rows, minlength=len(titles))
    shares = [np.bincount(rows, flag.to_numpy(), len(titles)) / np.maximum(titles, 1) for flag in flags]
    return [
        holding > 0,
        holding / np.maximum(titles, 1),
        holding / 3,
        *shares,
        *(share > 0 for share in shares),
    ]


def _words(batch: QueryBatch, candidates: Candidates, mask: Masks) -> tuple[Bag, ...]:
    tokens, first, stop = batch.tokens, candidates.first, candidates.stop
    rows, text = np.arange(len(first)), tokens.text[first]
    inside, inside_row = ranges(first, stop - first), owners(stop - first)
    added = batch.foreign[inside] > 0
    lengths = tokens.lengths[candidates.query]
    typed, typed_row = ranges(tokens.bounds[candidates.query], lengths), owners(lengths)
    dropped = batch.covers[typed] & ~mask[typed_row] != 0
    return (
        *bags(batch, rows, first - 1, first > tokens.bounds[text]),
        *bags(batch, rows, first),
        *bags(batch, rows, stop - 1),
        *bags(batch, rows, stop, stop < tokens.bounds[text + 1]),
        *bags(batch, inside_row[added], inside[added]),
        *bags(batch, typed_row[dropped], typed[dropped]),
    )
