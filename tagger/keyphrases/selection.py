"""From scored candidates to each document's keyphrases."""

from itertools import pairwise

import numpy as np

from miner.arrays import Floats, Ints, bounds_of, owners, ranges
from tagger.keyphrases.candidates import Candidates
from tagger.keyphrases.records import Keyphrase

# Overlaps are looked for among this many times the phrases asked for.
SHORTLIST = 4
# What is left of the score of a phrase that only ever occurs overlapping better ones.
OVERLAPPED = 0.4


def best(document: Ints, scores: Floats, top: int) -> Ints:
    """The places of each document's highest positive scores, best first. Of equals the earlier wins."""
    places = np.flatnonzero(scores > 0)
    # Positive floats sort as their bits do, so one sort of integers orders by both.
    descending = ~scores[places].astype(np.float32).view(np.uint32)
    places = places[np.argsort(document[places] << 32 | descending, kind="stable")]
    counts = np.bincount(document[places])
    return places[ranges(bounds_of(counts)[:-1], counts.clip(max=top))]


def fold_overlaps(candidates: Candidates, scores: Floats, top: int) -> Floats:
    """Lower each phrase by the share of its mentions that overlap a better phrase's. Outsiders get 0."""
    shortlist = best(candidates.document, scores, SHORTLIST * top)
    rank = np.full(len(candidates), len(shortlist))
    rank[shortlist] = np.arange(len(shortlist))
    mentions = np.flatnonzero(rank[candidates.phrase] < len(shortlist))
    sizes = candidates.stop[mentions] - candidates.first[mentions]
    covered, mention = ranges(candidates.first[mentions], sizes), owners(sizes)
    own_rank = rank[candidates.phrase[mentions]][mention]

    best_rank = np.full(len(candidates.words), len(shortlist))
    np.minimum.at(best_rank, covered, own_rank)
    overlap = np.zeros(len(candidates.phrase))
    overlap[mentions] = np.bincount(mention, best_rank[covered] < own_rank) / sizes
    share = candidates.over_mentions(overlap) / candidates.count
    return np.where(rank < len(shortlist), scores * OVERLAPPED**share, 0).astype(np.float32)


def keyphrases(candidates: Candidates, scores: Floats, top: int) -> list[list[Keyphrase]]:
    chosen = best(candidates.document, scores, top)
    words = candidates.words
    first, stop = (edge[chosen] for edge in candidates.span)
    field, start, end = words.offsets(first, stop)
    names = np.array(["title", "text"], dtype=object)[field % 2]
    rounded = scores[chosen].astype(np.float64).round(4)
    found = list(
        map(Keyphrase, words.slices(first, stop), rounded.tolist(), names, start.tolist(), end.tolist())
    )
    bounds = np.searchsorted(candidates.document[chosen], np.arange(len(words.documents) + 1)).tolist()
    return [found[low:high] for low, high in pairwise(bounds)]
