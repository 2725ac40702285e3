"""LDA's own side of the work: a start from gensim, and the steps of expectation and maximisation."""

import logging
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from miner.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# The Dirichlet priors of a document's topics and of a topic's words.
ALPHA = 0.1
BETA = 0.05
# The start has only to be in the right valley, so it reads a sample, briefly.
START_DOCUMENTS = 1_000
START_ITERATIONS = 10
# Bounds the scratch memory of a step, and keeps it in the cache.
CELLS_PER_BLOCK = 100_000


@dataclass(frozen=True)
class Counts:
    """The expected number of tokens in each topic."""

    by_document: Floats
    by_word: Floats

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.by_document + other.by_document, self.by_word + other.by_word)

    def theta(self) -> Floats:
        """P(topic | document)"""
        smoothed = self.by_document + ALPHA
        return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))

    def phi(self) -> Floats:
        """P(word | topic), with a row for each word."""
        smoothed = self.by_word + BETA
        return np.asarray(smoothed / smoothed.sum(axis=0))


def count_matrix(row: Ints, column: Ints, shape: tuple[int, int]) -> "csr_array":
    from scipy.sparse import csr_array

    places = row.astype(np.int32), column.astype(np.int32)
    return csr_array((np.ones(len(row), dtype=np.float32), places), shape=shape)


def library_start(bags: "csr_array", prior: Floats, seed: int) -> Floats:
    """Counts by word and topic from gensim's LDA, given some to begin with."""
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel
    from gensim.utils import FakeDict

    filled = np.flatnonzero(np.diff(bags.indptr))
    sample = bags[np.random.default_rng(seed).permutation(filled)[:START_DOCUMENTS]]
    model = LdaModel(
        num_topics=prior.shape[1],
        id2word=FakeDict(len(prior)),
        alpha=ALPHA,
        eta=prior.T + BETA,
        iterations=START_ITERATIONS,
        eval_every=None,
        random_state=seed,
    )
    # Without this, the first pass would not see the prior.
    model.sync_state()
    # Or it warns that it has not converged, which is not asked of it here.
    logging.getLogger(LdaModel.__module__).setLevel(logging.ERROR)
    model.update([list(document) for document in Sparse2Corpus(sample, documents_columns=False)])
    return np.asarray(model.state.get_lambda().T, dtype=np.float32)


def expected_counts(bags: "csr_array", theta: Floats, phi: Floats) -> Counts:
    """Share each word of each document among the topics, in proportion to theta times phi."""
    document = np.repeat(np.arange(len(theta), dtype=np.int32), np.diff(bags.indptr))
    ratios = bags.copy()
    size = CELLS_PER_BLOCK // theta.shape[1]
    for start in range(0, len(document), size):
        block = slice(start, start + size)
        both = theta.take(document[block], axis=0), phi.take(bags.indices[block], axis=0)
        ratios.data[block] /= np.einsum("ij,ij->i", *both)
    return Counts(theta * (ratios @ phi), phi * (ratios.T @ theta))
