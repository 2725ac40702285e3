"""Fit one language's CRFs and filter to labelled queries."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from miner.arrays import Ints, best_of_each, bounds_of
from miner.batch import QueryBatch, Spans
from miner.candidates import Candidates, label, merge, propose
from miner.classifier import Classifier, Features, fit_classifier, stack
from miner.crf import Crf, fit_crf, label_tokens
from miner.features import candidate_features
from miner.gate import WordHints, gate_features
from miner.labelling import token_codes
from miner.languages import CHINESE, chinese, english
from miner.mining import read, spell
from miner.model import LanguageModel, MinerModel
from miner.text import query_key

# The filter must learn how far to trust the CRFs on queries that they have not seen.
FOLDS = 4
# A word in fewer queries would be learned by heart.
MIN_WORD_QUERIES = 3
# How many examples weigh as much as the shipped CRFs, when the two are blended.
EXAMPLES_TO_EQUAL_SHIPPED = 500
# With fewer examples of either answer, a decision is left as it is.
MIN_EXAMPLES = 10
RANKER_BAG_SCALE = 0.2
GATE_BAG_SCALE = 0.6

Crfs = tuple[Crf, Crf]


@dataclass(frozen=True)
class _Fold:
    rows: pl.DataFrame
    batch: QueryBatch
    candidates: Candidates
    features: Features


def fit_language(
    rows: pl.DataFrame, model: MinerModel, hints: WordHints, base: LanguageModel | None
) -> LanguageModel:
    """Fit to prepared rows with a `concept` and a `weight`, from nothing or on top of `base`."""
    words = extend_words(rows, model, base.words if base else ())
    positive = pl.col("concept").is_not_null()
    concepts = rows["concept"].count()
    share = concepts / (concepts + EXAMPLES_TO_EQUAL_SHIPPED)

    def crfs(examples: pl.DataFrame) -> Crfs:
        return fit_crfs(examples.filter(positive), model, words, base, share)

    # Folds are dealt by query, those with a concept first, so that each fold has its share of them.
    rows = rows.sort(~positive, "query").with_columns(fold=pl.col("query").rle_id() % FOLDS)
    folds = [
        _read_fold(rows.filter(fold=number), model, words, crfs(rows.filter(pl.col("fold") != number)))
        for number in range(FOLDS)
    ]
    ranker = _fit_ranker(folds, base)
    return LanguageModel(words, hints, *crfs(rows), ranker, _fit_gate(folds, ranker, hints, base))


def extend_words(rows: pl.DataFrame, model: MinerModel, words: tuple[str, ...]) -> tuple[str, ...]:
    """The words, then the dictionary's other words that enough of these queries or their titles use."""
    batch = read(rows, model, ())
    vocabulary, word, query = batch.vocabulary, batch.tokens.word, batch.owner[batch.tokens.text]
    units, counts = vocabulary.units_of(word)
    uses = pl.concat(
        [
            pl.DataFrame({"query": query, "word": batch.tokens.vocabulary.gather(word)}),
            pl.DataFrame({"query": np.repeat(query, counts), "word": vocabulary.unit_names.gather(units)}),
        ]
    )
    common = uses.unique()["word"].value_counts().filter(pl.col("count") >= MIN_WORD_QUERIES)["word"]
    dictionary = chinese if batch.language == CHINESE else english
    return (*words, *sorted(set(common.filter(dictionary.in_dictionary(common))) - set(words)))


def fit_crfs(
    rows: pl.DataFrame, model: MinerModel, words: tuple[str, ...], base: LanguageModel | None, share: float
) -> Crfs:
    """The CRFs for queries and for titles, from rows that each have a concept."""
    batch = read(rows, model, words)
    labels = label_tokens(_places(batch, rows["concept"]), len(batch.kind))
    codes = list(token_codes(batch))

    def fit(bounds: Ints, current: Crf | None) -> Crf:
        if current and len(bounds) <= MIN_EXAMPLES:
            return current
        tokens = slice(bounds[0], bounds[-1])
        crf = fit_crf([code[tokens] for code in codes], labels[tokens], bounds - bounds[0])
        return current.blend(crf, share) if current else crf

    bounds = batch.tokens.bounds
    return (
        fit(bounds[: batch.first_title + 1], base.query_crf if base else None),
        fit(bounds[batch.first_title :], base.title_crf if base else None),
    )


def _places(batch: QueryBatch, concepts: pl.Series) -> Spans:
    """Where each text first spells out its query's concept in whole words, if it does."""
    words = batch.tokens.vocabulary.gather(batch.tokens.word)
    wanted = _comparable(concepts).str.replace_all(" ", "").gather(batch.owner)
    offsets, flat = bounds_of(words.str.len_chars().to_numpy()), words.to_list()
    places = []
    for (start, stop), concept in zip(pairwise(batch.tokens.bounds), wanted, strict=True):
        text = "".join(flat[start:stop])
        token_at = {offsets[token] - offsets[start]: token for token in range(start, stop + 1)}
        for offset, token in token_at.items():
            if text.startswith(concept, offset) and offset + len(concept) in token_at:
                places.append((token, token_at[offset + len(concept)]))
                break
    return Spans(*np.array(places, dtype=np.int64).reshape(-1, 2).T)


def _comparable(phrases: pl.Series) -> pl.Series:
    return chinese.simplify(pl.select(query_key(pl.lit(phrases))).to_series())


def _read_fold(rows: pl.DataFrame, model: MinerModel, words: tuple[str, ...], crfs: Crfs) -> _Fold:
    batch = read(rows, model, words)
    candidates = merge(batch, [*propose(batch), *label(batch, *crfs)])
    return _Fold(rows, batch, candidates, candidate_features(batch, candidates))


def _fit_ranker(folds: list[_Fold], base: LanguageModel | None) -> Classifier:
    parts, answers = [], []
    for fold in folds:
        query = fold.candidates.query
        wanted = _comparable(fold.rows["concept"]).gather(query)
        matches = (_comparable(spell(fold.batch, fold.candidates)) == wanted).fill_null(False).to_numpy()
        # A query whose concept is no candidate says nothing about which candidate is best.
        useful = np.flatnonzero(np.bincount(query, matches)[query] > 0)
        parts.append(fold.features.take(useful))
        answers.append(matches[useful])
    right = np.concatenate(answers)
    if base and min(right.sum(), (~right).sum()) < MIN_EXAMPLES:
        return base.ranker
    weight = np.ones(len(right))
    return fit_classifier(stack(parts), right, weight, RANKER_BAG_SCALE, base.ranker if base else None)


def _fit_gate(
    folds: list[_Fold], ranker: Classifier, hints: WordHints, base: LanguageModel | None
) -> Classifier:
    rows = pl.concat(fold.rows for fold in folds)
    holds = rows["concept"].is_not_null().to_numpy()
    # Labels that all hold a concept would teach it to accept everything.
    if base and min(holds.sum(), (~holds).sum()) < MIN_EXAMPLES:
        return base.gate
    parts = []
    for fold in folds:
        best = best_of_each(fold.candidates.query, ranker.log_odds(fold.features))
        parts.append(
            gate_features(fold.batch, fold.candidates.take(best), fold.features.numbers[best], hints)
        )
    weight = rows["weight"].to_numpy()
    return fit_classifier(stack(parts), holds, weight, GATE_BAG_SCALE, base.gate if base else None)
