"""Choose at most one concept for each query."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from miner.arrays import Bools, Ints, best_of_each, owners, ranges
from miner.batch import QueryBatch, Spans, analyse
from miner.candidates import ALIGNMENT, METHODS, PATTERN, Candidates, label, merge, propose
from miner.classifier import Doubles, probability
from miner.cleaning import clean, normalise
from miner.features import candidate_features
from miner.gate import gate_features
from miner.languages import CHINESE, ENGLISH, OTHER, word_lists
from miner.model import LanguageModel, MinerModel
from miner.patterns import capture
from miner.threads import one_blas_thread, side_by_side
from miner.vocabulary import PUNCTUATION

FINDINGS = pl.Schema(
    {
        # The best candidate, however low its score. It is null only for a query without a word.
        "concept": pl.String(),
        "score": pl.Float64(),
        "methods": pl.String(),
        "supported": pl.Boolean(),
        # Whether all of the concept's words stand in the query's titles.
        "in_titles": pl.Boolean(),
    }
)

# The score from which a query holds its concept. Just above 0.5, too many phrases are unfit to head a page.
THRESHOLD = 0.6
# Where even the best candidate is less likely than this to be the concept, the score falls with it.
SURE_OF_CANDIDATE = 0.3
# `游戏` and `table` are too general to be concepts. `动画片` and `wheelbarrows` may be.
BARE_WORD_LENGTH = {CHINESE: 2, ENGLISH: 5}
ILL_FORMED = 0.45
# A pattern that the user added is their word for it that what it captures is a concept.
USER_PATTERN_SCORE = 0.8
# With no filter for a language, a title that repeats the query may as well name one thing.
UNFILTERED_ALIGNMENT_SCORE = 0.4

# Arrays of this many queries' tokens stay small, and two batches can run side by side.
BATCH_SIZE = 17_000


def mine(queries: pl.DataFrame, model: MinerModel) -> pl.DataFrame:
    """The finding for each row of `query` and `titles`. It depends on that row and the model alone."""
    rows = prepare(queries, model)
    with one_blas_thread():
        found = list(side_by_side(partial(_mine_batch, model=model), batches_of(rows)))
    findings = pl.concat([pl.DataFrame(schema={"index": pl.UInt32, **FINDINGS}), *found])
    every = pl.DataFrame({"index": pl.int_range(len(queries), dtype=pl.UInt32, eager=True)})
    return every.join(findings, on="index", how="left", maintain_order="left").select(
        "concept",
        pl.col("score").fill_null(0),
        pl.col("methods").fill_null(""),
        pl.col("supported").fill_null(True),
        pl.col("in_titles").fill_null(False),
    )


def prepare(queries: pl.DataFrame, model: MinerModel) -> pl.DataFrame:
    """The cleaned queries that have a word, each with its `index` and `language`."""
    rows = normalise(queries.with_row_index()).filter(pl.col("query").str.contains(r"[\p{L}\p{N}]"))
    return clean(rows, model.boilerplate, model.spellings, model.user_words)


def batches_of(rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
    for same_language in rows.partition_by("language"):
        yield from same_language.iter_slices(BATCH_SIZE)


def read(rows: pl.DataFrame, model: MinerModel, words: tuple[str, ...]) -> QueryBatch:
    language = rows["language"][0]
    return analyse(rows, language, model.templates(language), words, model.user_words)


def _mine_batch(rows: pl.DataFrame, model: MinerModel) -> pl.DataFrame:
    batch, candidates, best, score = choose(rows, model)
    if model.user_patterns:
        captured = capture(batch.tokens.texts[: batch.size], model.user_patterns)
        by_user = (captured["end"] - captured["start"] < rows["query"].str.len_chars()).to_numpy()
        vouched = by_user[candidates.query] & (candidates.peak[:, PATTERN] > 0)
        best[candidates.query[vouched]] = np.flatnonzero(vouched)
        score = np.where(vouched[best], np.maximum(score, USER_PATTERN_SCORE), score)
    spans = candidates.take(best)
    concepts = spell(batch, spans)
    score = np.where(concepts.is_in(model.site_names).to_numpy(), score * ILL_FORMED, score)
    return pl.DataFrame(
        {
            "index": rows["index"],
            "concept": concepts,
            "score": score.round(4),
            "methods": _methods(candidates, best),
            "supported": batch.language != OTHER,
            "in_titles": _in_titles(batch, spans, rows["titles"]),
        }
    )


def choose(rows: pl.DataFrame, model: MinerModel) -> tuple[QueryBatch, Candidates, Ints, Doubles]:
    """The candidates of a batch of one language, each query's best, and the score of that."""
    weights = model.languages.get(rows["language"][0])
    batch = read(rows, model, weights.words if weights else ())
    if weights is None:
        candidates = merge(batch, propose(batch))
        return batch, candidates, *_choose_by_rule(candidates)
    candidates, best, fit, holds = judge(batch, weights)
    score = probability(holds + weights.heads.bonuses(batch)) * np.minimum(fit / SURE_OF_CANDIDATE, 1)
    return batch, candidates, best, score * _well_formed(batch, candidates.take(best))


def judge(batch: QueryBatch, weights: LanguageModel) -> tuple[Candidates, Ints, Doubles, Doubles]:
    """The candidates, and for each query its best, the chance that this is the right one, and the
    log-odds that the query holds a concept at all."""
    candidates = merge(batch, [*propose(batch), *label(batch, weights.query_crf, weights.title_crf)])
    features = candidate_features(batch, candidates)
    fit = probability(weights.ranker.log_odds(features))
    best = best_of_each(candidates.query, fit)
    gate_input = gate_features(batch, candidates.take(best), features.numbers[best], weights.hints)
    return candidates, best, fit[best], weights.gate.log_odds(gate_input)


def _well_formed(batch: QueryBatch, spans: Spans) -> Doubles:
    """A factor that takes a phrase under the threshold if it breaks off or is one short, bare word."""
    last = spans.stop - 1
    size = batch.tokens.end[last] - batch.tokens.start[spans.first]
    bare = (spans.first == last) & (size <= BARE_WORD_LENGTH[batch.language])
    dangling = batch.tokens.vocabulary.is_in(word_lists(batch.language).never_last).to_numpy()
    return np.where(bare | dangling[batch.tokens.word[last]], ILL_FORMED, 1)


def _choose_by_rule(candidates: Candidates) -> tuple[Ints, Doubles]:
    """For a language without a filter: what a pattern captures, else what the titles align with."""
    by_pattern, aligned = candidates.peak[:, PATTERN] > 0, candidates.peak[:, ALIGNMENT] > 0
    score = np.where(by_pattern, USER_PATTERN_SCORE, aligned * UNFILTERED_ALIGNMENT_SCORE)
    best = best_of_each(candidates.query, score + candidates.total[:, ALIGNMENT] / 100)
    return best, score[best]


def spell(batch: QueryBatch, spans: Spans) -> pl.Series:
    """Each span in the characters in which it was written, without the punctuation of a sentence."""
    phrases = batch.tokens.slices(spans.first, spans.stop, batch.spelt)
    return phrases.str.strip_chars(" ,;:?!。、").str.replace_all(r"^\. |(\p{L}{4})\.$", "$1")


def _methods(candidates: Candidates, best: Ints) -> pl.Series:
    # A CRF gives every text some span, so only one that it finds fairly likely counts as its finding.
    found = candidates.peak[best] >= 0.1
    code = found @ (1 << np.arange(len(METHODS)))
    names = [
        ",".join(name for place, name in enumerate(METHODS) if each >> place & 1) or "filter"
        for each in range(1 << len(METHODS))
    ]
    return pl.Series(names).gather(code)


def _in_titles(batch: QueryBatch, spans: Spans, titles: pl.Series) -> Bools:
    lengths = spans.stop - spans.first
    token, query = ranges(spans.first, lengths), owners(lengths)
    typed = (batch.tokens.text[token] < batch.first_title) & ~PUNCTUATION[batch.kind[token]]
    token, query = token[typed], query[typed]
    missing = batch.covers[token] & ~batch.titled[0][query] != 0
    if batch.language == CHINESE:
        # Its units are characters, which a title may hold in other words.
        words = batch.tokens.slices(token, token + 1, batch.spelt)
        held = pl.lit(titles.list.join("\n").gather(query)).str.contains(pl.lit(words), literal=True)
        missing |= ~pl.select(held).to_series().to_numpy()
    complete: Bools = np.bincount(query, missing, batch.size) == 0
    return complete & (batch.title_counts > 0)
