"""Word2vec: trained by gensim, then kept and used as plain arrays."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from miner.arrays import Floats, Ints
from tagger.word_sequences import WordSequences

DIMENSIONS = 100
WINDOW = 5
# Training makes as many passes as add up to this many tokens: a small corpus needs more of them.
TOKENS_TO_READ = 10_000_000
MOST_PASSES = 25
# The most frequent words are kept. This bounds what the store holds.
MOST_WORDS = 50_000
# gensim ignores the rest of a longer sentence.
LONGEST_PIECE = 10_000


@dataclass(frozen=True)
class WordVectors:
    words: pl.Series
    """The most frequent first."""
    counts: Ints
    vectors: Floats
    """Words that can replace one another have similar vectors."""
    contexts: Floats
    """Word2vec's output side: a word's vector is close to the contexts of the words that go with it."""

    @cached_property
    def directions(self) -> Floats:
        """Unit vectors, less the mean that all words share and that would make every cosine high."""
        return unit_rows(self.vectors - self.vectors.mean(axis=0))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def numbers(self, words: Iterable[str]) -> Ints:
        """Each word's row, or -1."""
        return np.fromiter((self._numbers.get(word, -1) for word in words), dtype=np.int64)


def unit_rows(rows: Floats) -> Floats:
    """Rows of zeros stay as they are."""
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return np.asarray(rows / np.maximum(lengths, 1e-12), dtype=np.float32)


def train_word_vectors(
    corpus: WordSequences, *, min_count: int = 5, tokens_to_read: int = TOKENS_TO_READ, seed: int = 0
) -> WordVectors | None:
    """Skip-gram vectors, the same for the same corpus. None if fewer than two words are frequent enough."""
    from gensim.models import Word2Vec

    frequent = np.argsort(-corpus.counts, kind="stable")[:MOST_WORDS]
    frequent = frequent[corpus.counts[frequent] >= min_count]
    if len(frequent) < 2:
        return None
    words, counts = corpus.vocabulary.gather(frequent), corpus.counts[frequent]
    # With more than one worker, the result would depend on their timing.
    model = Word2Vec(
        vector_size=DIMENSIONS, window=WINDOW, sg=1, min_count=1, sample=1e-3, workers=1, seed=seed
    )
    model.build_vocab_from_freq(dict(zip(words, counts.tolist(), strict=True)))
    passes = min(max(round(tokens_to_read / len(corpus.word)), 1), MOST_PASSES)
    model.train(_Pieces(corpus), total_words=len(corpus.word), epochs=passes)
    rows = [model.wv.key_to_index[word] for word in words]
    return WordVectors(words, counts, model.wv.vectors[rows], model.syn1neg[rows])


@dataclass(frozen=True)
class _Pieces:
    """Documents as lists of words, which gensim reads once for each pass."""

    corpus: WordSequences

    def __iter__(self) -> Iterator[list[str]]:
        tokens = np.array(self.corpus.vocabulary.to_list(), dtype=object)[self.corpus.word]
        for first, stop in pairwise(self.corpus.bounds.tolist()):
            for start in range(first, stop, LONGEST_PIECE):
                yield tokens[start : min(start + LONGEST_PIECE, stop)].tolist()
