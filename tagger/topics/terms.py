"""An article as TF-IDF weights of its words and, in Chinese or Japanese, of characters and their pairs."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from miner.arrays import Floats, Ints, ints, owners
from miner.text import UNSPACED, fold
from tagger.word_sequences import WordSequences, whole_texts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# An article has shown its topic by then, and a longer one costs no more.
CHARACTERS_READ = 10_000
CODE_POINT_BITS = 21


@dataclass(frozen=True)
class Reading:
    words: WordSequences
    grams: Ints
    """Single characters and pairs, as numbers. They carry names that the segmenter cuts differently."""
    gram_article: Ints

    @classmethod
    def of(cls, titles: pl.Series, texts: pl.Series) -> "Reading":
        whole = whole_texts(titles, texts).str.head(CHARACTERS_READ)
        unspaced = whole.str.contains(f"[{UNSPACED}]").arg_true()
        folded = pl.select(fold(pl.lit(whole.gather(unspaced)))).to_series()
        characters = np.frombuffer("".join(folded).encode("utf-32-le"), np.uint32).astype(np.int64)
        article = ints(unspaced)[owners(ints(folded.str.len_chars()))]
        inside = article[:-1] == article[1:]
        pairs = (characters[:-1] << CODE_POINT_BITS | characters[1:])[inside]
        grams = np.concatenate((characters, pairs))
        return cls(WordSequences.of(whole), grams, np.concatenate((article, article[1:][inside])))


@dataclass(frozen=True)
class Terms:
    """The columns of a TF-IDF matrix: the words, then the grams."""

    words: pl.Series
    grams: Ints
    """Sorted."""
    idf: Floats

    @classmethod
    def learn(cls, reading: Reading, most: int) -> "Terms":
        """Up to `most` terms, those of the most articles first."""
        words, grams = reading.words.vocabulary, np.unique(reading.grams)
        every = cls(words, grams, np.ones(len(words) + len(grams), dtype=np.float32))
        articles = np.bincount(every.weigh(reading).indices, minlength=len(every.idf))
        kept = np.sort(np.argsort(-articles, kind="stable")[:most])
        idf = 1 + np.log((1 + reading.words.documents) / (1 + articles[kept]))
        is_word = kept < len(words)
        return cls(words.gather(kept[is_word]), grams[kept[~is_word] - len(words)], idf.astype(np.float32))

    def weigh(self, reading: Reading) -> "csr_array":
        """A row for each article, in which the words have length one and so have the grams."""
        from scipy.sparse import hstack

        count, split = reading.words.documents, len(self.words)
        place = np.searchsorted(self.grams, reading.grams)
        gram = np.where(np.append(self.grams, -1)[place] == reading.grams, place, -1)
        words = _tf_idf(reading.words.document, self._word_columns(reading), count, self.idf[:split])
        return hstack([words, _tf_idf(reading.gram_article, gram, count, self.idf[split:])], format="csr")

    def known_share(self, reading: Reading) -> Floats:
        """How much of each article's lettering is in known words. Numbers are the same in any language."""
        words = reading.words
        letters = ints(words.vocabulary.str.count_matches(r"\p{L}"))[words.word]
        known = np.bincount(words.document, letters * (self._word_columns(reading) >= 0), words.documents)
        total = np.bincount(words.document, letters, words.documents)
        return (known / np.maximum(total, 1)).astype(np.float32)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.words)}

    def _word_columns(self, reading: Reading) -> Ints:
        columns = [self._columns.get(word, -1) for word in reading.words.vocabulary.to_list()]
        return np.array(columns, dtype=np.int64)[reading.words.word]


def _tf_idf(article: Ints, column: Ints, articles: int, idf: Floats) -> "csr_array":
    from scipy.sparse import csr_array

    known = column >= 0
    places = article[known].astype(np.int32), column[known].astype(np.int32)
    matrix = csr_array((np.ones(known.sum(), dtype=np.float32), places), shape=(articles, len(idf)))
    matrix.data = (1 + np.log(matrix.data)) * idf[matrix.indices]
    row = owners(np.diff(matrix.indptr))
    matrix.data /= np.sqrt(np.bincount(row, matrix.data**2))[row]
    return matrix
