"""Scores against labelled queries, for the whole miner and for each method alone."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from miner.arrays import best_of_each
from miner.candidates import ALIGNMENT, PATTERN, QUERY_CRF, TITLE_CRF
from miner.mining import THRESHOLD, batches_of, choose, mine, prepare, spell
from miner.model import MinerModel
from miner.text import query_key

WHOLE = "conceptmine"
_ALONE = {"patterns": PATTERN, "alignment": ALIGNMENT, "query CRF": QUERY_CRF, "title CRF": TITLE_CRF}


@dataclass(frozen=True)
class MethodScore:
    method: str
    exact_match: float
    f1: float
    """Both are over the queries that hold a concept, as in the paper. F1 compares characters."""
    precision: float
    recall: float
    """Both count queries: was a concept given where there is one?"""


def evaluate(model: MinerModel, labels: pl.DataFrame) -> list[MethodScore]:
    """Each method's score on rows of `query`, `titles` and `concept`, then the whole miner's."""
    queries = labels.select("query", "titles")
    answers = {name: pl.repeat(None, len(labels), dtype=pl.String, eager=True) for name in _ALONE}
    for rows in batches_of(prepare(queries, model)):
        batch, candidates, _, _ = choose(rows, model)
        for name, method in _ALONE.items():
            best = best_of_each(candidates.query, candidates.total[:, method])
            best = best[candidates.peak[best, method] > 0]
            phrases = spell(batch, candidates.take(best))
            answers[name].scatter(rows["index"].gather(candidates.query[best]), phrases)

    found = mine(queries, model)
    scores = [_score(name, labels["concept"], each, each.is_not_null()) for name, each in answers.items()]
    return [*scores, _score(WHOLE, labels["concept"], found["concept"], found["score"] >= THRESHOLD)]


def accuracy(model: MinerModel, labels: pl.DataFrame) -> float:
    """The share of labelled queries that get just their concept, or none where they have none."""
    found = mine(labels.select("query", "titles"), model)
    given = found.select(pl.when(pl.col("score") >= THRESHOLD).then("concept")).to_series()
    return float(
        np.mean(
            [answer == right for answer, right in zip(_keys(given), _keys(labels["concept"]), strict=True)]
        )
    )


def _score(method: str, concepts: pl.Series, answers: pl.Series, given: pl.Series) -> MethodScore:
    pairs = [(answer, right) for answer, right in zip(_keys(answers), _keys(concepts), strict=True) if right]
    both, wanted = int((given & concepts.is_not_null()).sum()), max(len(pairs), 1)
    return MethodScore(
        method,
        exact_match=sum(answer == right for answer, right in pairs) / wanted,
        f1=sum(_character_f1(answer, right) for answer, right in pairs) / wanted,
        precision=both / max(int(given.sum()), 1),
        recall=both / wanted,
    )


def _keys(phrases: pl.Series) -> list[str]:
    return pl.select(query_key(pl.lit(phrases)).str.replace_all(" ", "").fill_null("")).to_series().to_list()


def _character_f1(answer: str, right: str) -> float:
    return 2 * (Counter(answer) & Counter(right)).total() / (len(answer) + len(right))
