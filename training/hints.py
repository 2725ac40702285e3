"""For each common word, how much it speaks for a concept, whether or not any label holds it.

A regression from words' sentence-transformer vectors to the labels is linear, so it folds into a few
numbers for each word. Mining then needs no neural model to know that scarves are like hats.
"""

from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from wordfreq import top_n_list

from miner.gate import HINT_SCALE, WordHints, hinted_tokens
from miner.languages import CHINESE, ENGLISH
from miner.mining import read
from miner.model import MinerModel
from miner.vocabulary import rows_of
from tagger.embeddings import ENGLISH_MODEL, MULTILINGUAL_MODEL, embed

ENCODERS = {ENGLISH: ENGLISH_MODEL, CHINESE: MULTILINGUAL_MODEL}
SPELLING = {ENGLISH: r"^[a-z]{2,}$", CHINESE: r"^\p{Han}+$"}
WORDS = 40_000
DIMENSIONS = 160
CACHE = Path(__file__).parent.parent / ".cache"


def word_vectors(language: str) -> tuple[pl.Series, np.ndarray]:
    words = pl.Series(top_n_list(language, 2 * WORDS))
    words = words.filter(words.str.contains(SPELLING[language])).head(WORDS).sort()
    cached = CACHE / f"word-vectors-{language}-{WORDS}.npy"
    if not cached.exists():
        vectors = embed(words.to_list(), ENCODERS[language])
        CACHE.mkdir(exist_ok=True)
        np.save(cached, PCA(DIMENSIONS, random_state=0).fit_transform(vectors))
    return words, np.load(cached)


def fit_hints(rows: pl.DataFrame) -> WordHints:
    """From prepared rows of one language, with a `concept` and a `weight`."""
    words, vectors = word_vectors(rows["language"][0])
    batch = read(rows.with_columns(pl.col("titles").list.head(0)), MinerModel({}), ())
    # As in a model's word list, rows 0 and 1 are a text's edge and an unknown word.
    word_row = rows_of(batch.tokens.vocabulary, tuple(words))[batch.tokens.word]
    table = np.vstack((np.zeros((2, DIMENSIONS)), vectors))
    shape = (batch.size, len(table))
    features = [
        sparse.csr_array((np.ones(len(query)), (query, word_row[token])), shape) @ table
        for query, token in hinted_tokens(batch)
    ]
    holds = rows["concept"].is_not_null().to_numpy()
    regression = LogisticRegression(C=0.5, max_iter=500).fit(np.hstack(features), holds, rows["weight"])
    hints = table @ regression.coef_.reshape(len(features), DIMENSIONS).T
    return WordHints(tuple(words), np.clip(np.rint(hints * HINT_SCALE), -127, 127).astype(np.int8))
