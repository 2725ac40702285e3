"""From scored candidates to each document's keyphrases."""

from itertools import pairwise

import numpy as np

from miner.arrays import Bools, Floats, Ints, bounds_of, first_of_each, ranges
from tagger.keyphrases.candidates import Candidates
from tagger.keyphrases.records import Keyphrase

# Overlaps are looked for among this many times the phrases asked for.
SHORTLIST = 6
MIN_SHORTLIST = 60
# A phrase is a near-duplicate when better ones take up this share of the words of all its mentions.
NEAR_DUPLICATE = 0.75
DECIMALS = 4


def best(document: Ints, scores: Floats, top: int) -> Ints:
    """The places of each document's highest positive scores, best first. Of equals the earlier wins."""
    places = np.flatnonzero(scores > 0)
    # Positive floats sort as their bits do, so one sort of integers orders by both.
    descending = ~scores[places].astype(np.float32).view(np.uint32)
    places = places[np.argsort(document[places] << 32 | descending, kind="stable")]
    counts = np.bincount(document[places])
    return places[ranges(bounds_of(counts)[:-1], counts.clip(max=top))]


def drop_near_duplicates(
    candidates: Candidates, scores: Floats, exempt: Bools, top: int, overlapped: float = 1.0
) -> Floats:
    """Give 0 to near-duplicates of better phrases, and lower the rest by `overlapped ** overlap`.

    Goes down the ranking of all documents at once, marking the words that the phrases kept take up.
    """
    shortlist = best(candidates.document, scores, max(SHORTLIST * top, MIN_SHORTLIST))
    document = candidates.document[shortlist]
    rank = np.full(len(candidates), -1)
    rank[shortlist] = np.arange(len(shortlist)) - np.searchsorted(document, document)

    mentions = np.flatnonzero(rank[candidates.phrase] >= 0)
    mentions = mentions[np.argsort(candidates.phrase[mentions], kind="stable")]
    mentions = mentions[np.argsort(rank[candidates.phrase[mentions]], kind="stable")]
    sizes = candidates.stop[mentions] - candidates.first[mentions]
    word, phrase = ranges(candidates.first[mentions], sizes), np.repeat(candidates.phrase[mentions], sizes)

    # Only nouns and their modifiers count, or `A and B` would be new after `A` and `B`.
    counted = candidates.words.content[word] | exempt[phrase]
    word, phrase = word[counted], phrase[counted]

    taken = np.zeros(len(candidates.words), dtype=np.bool_)
    folded = np.zeros_like(scores)
    for low, high in pairwise(bounds_of(np.bincount(rank[phrase]))):
        starts = first_of_each(phrase[low:high])
        phrases, counts = phrase[low:high][starts], np.diff(starts, append=high - low)
        overlap = np.add.reduceat(taken[word[low:high]], starts) / counts
        overlap[exempt[phrases]] = 0
        kept = overlap < NEAR_DUPLICATE
        folded[phrases] = kept * scores[phrases] * overlapped**overlap
        taken[word[low:high][np.repeat(kept, counts)]] = True
    return folded


def describe(candidates: Candidates, rows: Ints, scores: Floats) -> list[Keyphrase]:
    words = candidates.words
    first, stop = (edge[rows] for edge in candidates.span)
    field, start, end = words.offsets(first, stop)
    names = np.array(["title", "text"], dtype=object)[field % 2]
    rounded = scores[rows].astype(np.float64).round(DECIMALS).tolist()
    return list(map(Keyphrase, words.slices(first, stop), rounded, names, start.tolist(), end.tolist()))


def keyphrases(candidates: Candidates, scores: Floats, top: int) -> list[list[Keyphrase]]:
    """Each document's best phrases."""
    rows = best(candidates.document, scores, top)
    found = describe(candidates, rows, scores)
    bounds = np.searchsorted(candidates.document[rows], np.arange(len(candidates.words.documents) + 1))
    return [found[low:high] for low, high in pairwise(bounds.tolist())]
