"""Candidate concepts: the spans that each method proposes, merged by phrase."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from miner.alignment import align
from miner.arrays import Bools, Floats, Ints, best_of_each, first_of_each, heads_of_each, ranges
from miner.batch import QueryBatch, Spans, union
from miner.crf import SCALE, Crf, ScoredSpans
from miner.labelling import token_codes
from miner.vocabulary import KIND

METHODS = ("query", "pattern", "rewrite", "alignment", "query crf", "title crf")
QUERY, PATTERN, REWRITE, ALIGNMENT, QUERY_CRF, TITLE_CRF = range(len(METHODS))

# Past this many, the right phrase is hardly ever among the rest.
MAX_CANDIDATES = 8
# What each method's word counts for when there are more. The query's own forms always stay.
_PRIOR = np.array([4, 4, 4, 0.125, 1, 1], dtype=np.float32)


@dataclass(frozen=True)
class Proposals(Spans):
    """One method's spans."""

    method: int
    strength: Floats
    """The method's own probability for each."""


@dataclass(frozen=True)
class Candidates(Spans):
    """Distinct phrases, grouped by query. Every query has at least one. The span is one place of each."""

    query: Ints
    phrase: pl.Series
    """As analysed, in Simplified characters."""
    total: Floats
    peak: Floats
    """For each candidate and method, the sum and the greatest of its proposals' strengths."""


def propose(batch: QueryBatch) -> list[Proposals]:
    """The spans that need no training to find."""
    bounds = batch.tokens.bounds
    rewrites = Spans(bounds[batch.size : batch.first_title], bounds[batch.size + 1 : batch.first_title + 1])
    queries = batch.queries()
    matched = (batch.core.first > queries.first) | (batch.core.stop < queries.stop)
    return [
        _certain(QUERY, queries),
        _certain(PATTERN, batch.core.take(matched)),
        _certain(REWRITE, rewrites),
        _certain(ALIGNMENT, align(batch)),
    ]


def _certain(method: int, spans: Spans) -> Proposals:
    return Proposals(spans.first, spans.stop, method, np.ones(len(spans.first), dtype=np.float32))


def label(batch: QueryBatch, query_crf: Crf, title_crf: Crf) -> list[Proposals]:
    bounds = batch.tokens.bounds
    split = bounds[batch.first_title]
    codes = list(token_codes(batch))
    in_queries = query_crf.decode(
        query_crf.emissions(code[:split] for code in codes), bounds[: batch.first_title + 1]
    )
    in_titles = title_crf.decode(
        title_crf.emissions(code[split:] for code in codes), bounds[batch.first_title :] - split
    )
    return [_likely(batch, QUERY_CRF, in_queries, 0), _likely(batch, TITLE_CRF, in_titles, split)]


def _likely(batch: QueryBatch, method: int, spans: ScoredSpans, offset: int) -> Proposals:
    """Each span's probability among its text's spans and the chance that the text has none."""
    first, stop = spans.first + offset, spans.stop + offset
    text = batch.tokens.text[first]
    odds = np.exp(spans.log_odds / SCALE)
    probability = odds / (1 + np.bincount(text, odds)[text])
    return Proposals(first, stop, method, probability.astype(np.float32))


def merge(batch: QueryBatch, proposals: list[Proposals]) -> Candidates:
    """Join the proposals of one phrase, and keep each query's likeliest phrases."""
    first = np.concatenate([each.first for each in proposals])
    stop = np.concatenate([each.stop for each in proposals])
    method = np.concatenate([np.full(len(each.first), each.method) for each in proposals])
    strength = np.concatenate([each.strength for each in proposals])
    text = batch.tokens.text[first]
    phrase = batch.tokens.slices(first, stop)

    # Sorting puts the proposals of one query and phrase together.
    allowed = np.flatnonzero((method == QUERY) | _keeps_meaning(batch, Spans(first, stop)))
    key = batch.owner[text] << 40 | (phrase.hash().to_numpy() >> np.uint64(24)).astype(np.int64)
    order = allowed[np.argsort(key[allowed], kind="stable")]
    starts = first_of_each(key[order])
    votes = np.zeros((len(order), len(METHODS)), dtype=np.float32)
    votes[np.arange(len(order)), method[order]] = strength[order]
    total, peak = np.add.reduceat(votes, starts), np.maximum.reduceat(votes, starts)

    # A phrase is represented by its place in the query, else by where the title CRF is surest of it.
    merit = np.where(text < batch.first_title, 2, strength * (method == TITLE_CRF))
    place = order[best_of_each(key[order], merit[order])]
    query = batch.owner[text[place]]
    kept = _likeliest(query, (peak * _PRIOR).sum(axis=1), place)
    place = place[kept]
    return Candidates(first[place], stop[place], query[kept], phrase.gather(place), total[kept], peak[kept])


def _likeliest(query: Ints, prior: Floats, place: Ints) -> Ints:
    # Positive floats are in the order of their bits. Two sorts of integers beat one by three keys.
    by_place = np.argsort(place)
    order = by_place[np.argsort((query << 32)[by_place] - prior.view(np.int32)[by_place], kind="stable")]
    return order[heads_of_each(query[order], MAX_CANDIDATES)]


def _keeps_meaning(batch: QueryBatch, spans: Spans) -> Bools:
    """Whether each span keeps the user's words whole, and its query's negations."""
    joined = np.append(batch.joined, False)
    allowed: Bools = ~joined[spans.first] & ~joined[spans.stop]
    lengths = batch.core.stop - batch.core.first
    core = ranges(batch.core.first, lengths)
    negations = union(batch.covers[core] * (batch.kind[core] == KIND["negation"]), lengths)
    needed = negations[batch.owner[batch.tokens.text[spans.first]]]
    at_risk = np.flatnonzero(needed)
    held = batch.mask_of(spans.take(at_risk))
    allowed[at_risk] &= needed[at_risk] & held != 0
    return allowed
