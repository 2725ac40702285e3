"""Documents as their folded words, without punctuation: what word vectors and topic models read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from miner.arrays import Bools, Ints, encode
from miner.languages import chinese
from miner.text import fold
from miner.tokens import Segmenter, tokenize

SENTENCE_ENDS = [".", "!", "?", "。", "¶"]
# A longer token is a hash or a mangled address.
LONGEST_WORD = 40


@dataclass(frozen=True)
class WordSequences:
    """Every array has an item for each token, in reading order."""

    vocabulary: pl.Series
    word: Ints
    document: Ints
    sentence: Ints
    """Rises through the whole corpus, so that no two documents share a number."""
    position: Ints
    """Differs by one only for words that stood side by side, with not even punctuation between them."""
    documents: int

    @classmethod
    def of(cls, texts: pl.Series, segment: Segmenter = chinese.segment) -> "WordSequences":
        """A line break ends a sentence."""
        tokens = tokenize(texts.str.replace_all("\n", " ¶ ", literal=True), segment)
        folded = pl.select(fold(pl.lit(tokens.vocabulary))).to_series()
        is_word = folded.str.contains(r"[\p{L}\p{N}]") & (folded.str.len_chars() <= LONGEST_WORD)
        number, vocabulary = encode(folded.filter(is_word))
        word = np.full(len(folded), -1)
        word[is_word.to_numpy()] = number
        word = word[tokens.word]

        sentence = np.cumsum(folded.is_in(SENTENCE_ENDS).to_numpy()[tokens.word]) + tokens.text
        position = np.arange(len(word)) + tokens.text
        return cls(vocabulary, word, tokens.text, sentence, position, len(texts)).keeping(word >= 0)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.word, minlength=len(self.vocabulary))

    @cached_property
    def bounds(self) -> Ints:
        """Document `i` has the tokens from `bounds[i]` up to `bounds[i + 1]`."""
        return np.searchsorted(self.document, np.arange(self.documents + 1))

    def keeping(self, tokens: Bools) -> "WordSequences":
        arrays = (array[tokens] for array in (self.word, self.document, self.sentence, self.position))
        word, document, sentence, position = arrays
        return WordSequences(self.vocabulary, word, document, sentence, position, self.documents)

    def with_words(self, wanted: Bools) -> "WordSequences":
        """Only these words of the vocabulary, numbered afresh."""
        kept = self.keeping(wanted[self.word])
        word = (np.cumsum(wanted) - 1)[kept.word]
        return WordSequences(
            self.vocabulary.filter(wanted), word, kept.document, kept.sentence, kept.position, self.documents
        )


def whole_texts(titles: pl.Series, texts: pl.Series) -> pl.Series:
    return titles.fill_null("") + "\n" + texts.fill_null("")
