"""TextRank and PositionRank: PageRank over each document's graph of neighbouring words.

All documents of a batch form one block-diagonal sparse matrix, and are ranked together.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from miner.arrays import Floats, Ints
from tagger.keyphrases.words import Words

DAMPING = 0.85
# Words this near are neighbours. The papers find little to choose between 2 and 10, and edges cost time.
WINDOW = 3
# Chebyshev's method cuts the error by 0.56 a step, so this leaves under 1 part in 5,000.
# The number is fixed so that a document's ranks do not depend on the rest of its batch.
STEPS = 16


@dataclass(frozen=True)
class WordRanks:
    """For each word of the batch, its rank; those of a document's distinct words average 1."""

    textrank: Floats
    positionrank: Floats


def rank_words(words: Words) -> WordRanks:
    places = np.flatnonzero(words.content)
    term, first_word = words.terms
    is_node = np.bincount(term[places], minlength=len(first_word)) > 0
    node = (np.cumsum(is_node) - 1)[term[places]]
    document = words.document[first_word[is_node]]

    earliness = np.bincount(node, 1 / (1 + words.position[places]))
    jumps = np.column_stack((np.ones(len(document)), earliness)).astype(np.float32)
    ranks = np.zeros((2, len(words)), dtype=np.float32)
    visits = pagerank(neighbours(words, places, node), jumps)
    for rank, column in zip(ranks, visits.T, strict=True):
        mean = np.bincount(document, column)[document] / np.bincount(document)[document]
        rank[places] = (column / mean)[node]
    return WordRanks(*ranks)


def neighbours(words: Words, places: Ints, node: Ints) -> Any:
    """How often each two nodes are within the window in one sentence. `node` names the word at each place."""
    from scipy.sparse import coo_array

    sentence = words.sentence[places]
    left, right = [], []
    for step in range(1, WINDOW + 1):
        near = (places[step:] - places[:-step] <= WINDOW) & (sentence[step:] == sentence[:-step])
        pairs = np.flatnonzero(near & (node[step:] != node[:-step]))
        left.append(node[pairs])
        right.append(node[pairs + step])
    rows, columns = np.concatenate(left + right), np.concatenate(right + left)
    size = int(node.max(initial=-1)) + 1
    edges = (rows.astype(np.int32), columns.astype(np.int32))
    return coo_array((np.ones(len(rows), np.float32), edges), shape=(size, size))


def pagerank(graph: Any, jumps: Floats) -> Floats:
    """PageRank of an undirected graph for each column of jump weights, up to a factor for each block."""
    walk = graph.copy()
    walk.data *= DAMPING / np.bincount(walk.col, walk.data)[walk.col]
    # An undirected walk has real eigenvalues, which lets Chebyshev's method save two steps in three.
    previous, ranks, weight = np.zeros_like(jumps), jumps, 2.0
    for _ in range(STEPS):
        weight = 1 / (1 - DAMPING**2 * weight / 4)
        step = walk @ ranks
        step += jumps
        step -= previous
        step *= weight
        step += previous
        previous, ranks = ranks, step
    return ranks
