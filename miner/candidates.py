"""Candidate concepts: the spans that each method proposes, merged by phrase."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from miner.alignment import align
from miner.arrays import Bools, Floats, Ints, first_of_each, ranges
from miner.batch import QueryBatch, Spans, union
from miner.crf import SCALE, Crf, ScoredSpans
from miner.labelling import token_codes
from miner.vocabulary import KIND

METHODS = ("query", "pattern", "rewrite", "alignment", "query crf", "title crf")
QUERY, PATTERN, REWRITE, ALIGNMENT, QUERY_CRF, TITLE_CRF = range(len(METHODS))

# Past this many, the right phrase is hardly ever among the rest.
MAX_CANDIDATES = 8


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
    in_first_title: Floats
    """The title CRF's probability in the most clicked title."""


def propose(batch: QueryBatch) -> list[Proposals]:
    """The spans that need no training to find."""
    bounds = batch.tokens.bounds
    rewrites = Spans(bounds[batch.size : batch.first_title], bounds[batch.size + 1 : batch.first_title + 1])
    queries = batch.queries()
    matched = (batch.core.first > queries.first) | (batch.core.stop < queries.stop)
    return [
        _certain(QUERY, queries),
        _certain(PATTERN, Spans(batch.core.first[matched], batch.core.stop[matched])),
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
    spans = Spans(
        *(np.concatenate([getattr(each, side) for each in proposals]) for side in ("first", "stop"))
    )
    method = np.concatenate([np.full(len(each.first), each.method) for each in proposals])
    strength = np.concatenate([each.strength for each in proposals])
    allowed = np.flatnonzero((method == QUERY) | _keeps_meaning(batch, spans))
    first, stop, method, strength = (
        spans.first[allowed],
        spans.stop[allowed],
        method[allowed],
        strength[allowed],
    )
    text = batch.tokens.text[first]
    phrase = batch.tokens.slices(first, stop)

    # Sorting by query and phrase puts each candidate's proposals together, those in the query first.
    key = batch.owner[text].astype(np.uint64) << np.uint64(40) | phrase.hash().to_numpy() >> np.uint64(24)
    order = np.argsort(key, kind="stable")
    starts = first_of_each(key[order].view(np.int64))
    votes = np.zeros((len(order), len(METHODS) + 1), dtype=np.float32)
    votes[np.arange(len(order)), method[order]] = strength[order]
    leads = np.diff(batch.owner, prepend=-1)[text] != 0
    votes[:, -1] = (strength * (method == TITLE_CRF) * leads)[order]
    total, peak = np.add.reduceat(votes, starts), np.maximum.reduceat(votes, starts)

    # A phrase is represented by its first place in the query, else by its strongest in a title.
    merit = np.where(
        text < batch.first_title, 4000, (strength * 1000 + 1000 * (method == TITLE_CRF)).astype(int)
    )
    place = (
        len(first)
        - 1
        - np.maximum.reduceat((merit * len(first) + np.arange(len(first))[::-1])[order], starts) % len(first)
    )
    query = batch.owner[text[place]]
    kept = _likeliest(query, peak[:, : len(METHODS)] @ _PRIOR, place)
    place = place[kept]
    return Candidates(
        first[place],
        stop[place],
        query[kept],
        phrase.gather(place),
        total[kept, :-1],
        peak[kept, :-1],
        total[kept, -1],
    )


_PRIOR = np.array([2, 2, 2, 0.125, 1, 1], dtype=np.float32)


def _likeliest(query: Ints, prior: Floats, place: Ints) -> Ints:
    order = np.lexsort((place, -prior, query))
    starts = first_of_each(query[order])
    return order[ranges(starts, np.minimum(np.diff(starts, append=len(order)), MAX_CANDIDATES))]


def _keeps_meaning(batch: QueryBatch, spans: Spans) -> Bools:
    """Whether each span keeps the user's words whole, and its query's negations."""
    joined = np.append(batch.joined, False)
    allowed: Bools = ~joined[spans.first] & ~joined[spans.stop]
    lengths = batch.core.stop - batch.core.first
    core = ranges(batch.core.first, lengths)
    negations = union(batch.covers[core] * (batch.kind[core] == KIND["negation"]), lengths)
    needed = negations[batch.owner[batch.tokens.text[spans.first]]]
    at_risk = np.flatnonzero(needed)
    held = batch.mask_of(Spans(spans.first[at_risk], spans.stop[at_risk]))
    allowed[at_risk] &= needed[at_risk] & held != 0
    return allowed
