"""A SentencePiece segmenter learned from the user's own corpus, for text that no dictionary covers."""

import io
from collections.abc import Sequence

import numpy as np
import polars as pl

from miner.arrays import bounds_of, encode, ints, ranges
from miner.errors import ConceptMineError
from miner.languages.roles import Role, look_up, role_table
from miner.text import UNSPACED
from miner.tokens import Tokens, tokenize
from tagger.keyphrases.records import Document

# More scripts that are written without spaces. We have no dictionary for any of them.
SOUTHEAST_ASIAN = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
# A run of katakana is a loanword, and is left whole.
_KATAKANA = r"\p{Katakana}ー"
_CUT = rf"[{UNSPACED}{SOUTHEAST_ASIAN}--[{_KATAKANA}]]"
_RUN = rf"{_CUT}{{1,200}}"

# One piece for this many characters of corpus: with more, pieces are phrases; with fewer, syllables.
CHARACTERS_PER_PIECE = 20
MAX_PIECES = 32_000
# Training on more than this takes minutes and changes little.
MAX_RUNS = 300_000
# A piece that makes up this share of a text is grammar, as the commonest words of any language are...
FUNCTION_SHARE = 0.005
# ...unless the corpus is so small that its very subject does too.
MIN_FUNCTION_USES = 50


class Pieces:
    def __init__(self, documents: Sequence[Document]) -> None:
        """Learn the pieces of these documents' unspaced text."""
        import sentencepiece

        texts = pl.Series([field for document in documents for field in document], dtype=pl.String)
        runs = texts.str.extract_all(_RUN).explode().drop_nulls().sort()
        if runs.is_empty():
            raise ConceptMineError(
                "SentencePiece is for text written without spaces, and these documents have none. "
                "Use the dictionary segmenter."
            )
        runs = runs.gather_every(len(runs) // MAX_RUNS + 1)
        characters = "".join(runs.to_list())
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(runs.to_list()),
            model_writer=model,
            vocab_size=len(set(characters)) + min(MAX_PIECES, 100 + len(characters) // CHARACTERS_PER_PIECE),
            hard_vocab_limit=False,
            character_coverage=1.0,
            # Pieces must add up to the source again, or offsets would be wrong.
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            num_threads=1,
            minloglevel=2,
        )
        self._model = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
        uses = self._cut(runs).explode().value_counts(name="uses")
        common = pl.col("uses") >= max(MIN_FUNCTION_USES, FUNCTION_SHARE * int(uses["uses"].sum()))
        self._function_words = uses.filter(common).to_series().to_list()

    def _cut(self, runs: pl.Series) -> pl.Series:
        return pl.Series("piece", self._model.encode(runs.to_list(), out_type=str), dtype=pl.List(pl.String))

    def tokenize(self, texts: pl.Series) -> Tokens:
        whole = tokenize(
            texts, segment=lambda runs: runs.str.extract_all(f"[{_KATAKANA}]+|{_CUT}+").explode()
        )
        is_run = whole.vocabulary.str.contains(f"^{_CUT}+$")
        cuts = iter(self._cut(whole.vocabulary.filter(is_run)).to_list())
        parts = pl.Series(
            [next(cuts) if run else [word] for word, run in zip(whole.vocabulary, is_run, strict=True)],
            dtype=pl.List(pl.String),
        )
        piece, vocabulary = encode(parts.explode())
        bounds = bounds_of(ints(parts.list.len()))
        offset = bounds_of(ints(vocabulary.str.len_chars())[piece])

        counts = np.diff(bounds)[whole.word]
        picked = ranges(bounds[whole.word], counts)
        shift = np.repeat(whole.start - offset[bounds[whole.word]], counts)
        start, end = offset[picked] + shift, offset[picked + 1] + shift
        return Tokens(texts, vocabulary, piece[picked], start, end, bounds_of(counts)[whole.bounds])

    def roles(self, pieces: pl.Series, language: str) -> pl.Series:
        """With no dictionary, a piece is a noun unless it is listed, very common or all hiragana."""
        piece = pl.col("piece")
        grammar = piece.is_in(self._function_words) | piece.str.contains(r"^\p{Hiragana}+$")
        role = pl.coalesce(
            look_up(piece, role_table(language, "words")),
            pl.when(grammar).then(int(Role.FUNCTION)),
            int(Role.NOUN),
        )
        return pieces.to_frame("piece").select(role).to_series()
