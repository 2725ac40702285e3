"""All that the miner has learned, as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec
import numpy as np
import zstandard

from miner.classifier import Classifier
from miner.crf import Crf
from miner.errors import ConceptMineError
from miner.gate import WordHints
from miner.heads import Heads
from miner.languages import SUPPORTED, word_lists
from miner.patterns import Pattern
from miner.spelling import Spellings

# Weights mean nothing without the features that they were fitted to. This rises when those change.
FORMAT = 1
SHIPPED = files("miner").joinpath("shipped", "model.msgpack.zst")


@dataclass(frozen=True)
class LanguageModel:
    words: tuple[str, ...]
    """The dictionary words that have weights of their own. Training only ever appends to them."""
    hints: WordHints
    query_crf: Crf
    title_crf: Crf
    ranker: Classifier
    """The filter's first decision: which candidate is it?"""
    gate: Classifier
    """Its second: does the query hold a concept at all?"""
    heads: Heads = field(default_factory=Heads)


@dataclass(frozen=True)
class Label:
    query: str
    titles: tuple[str, ...]
    concept: str | None


@dataclass(frozen=True)
class MinerModel:
    languages: Mapping[str, LanguageModel]
    user_patterns: tuple[str, ...] = ()
    user_words: tuple[str, ...] = ()
    learned_patterns: tuple[str, ...] = ()
    pattern_counts: Mapping[str, int] = field(default_factory=dict)
    boilerplate: tuple[str, ...] = ()
    site_names: tuple[str, ...] = ()
    spellings: Spellings = field(default_factory=Spellings)
    held_out: tuple[Label, ...] = ()
    """Those of the user's labels that training kept aside. They judge every later model."""
    format: int = FORMAT

    def templates(self, language: str) -> tuple[str, ...]:
        return (*word_lists(language).seeds, *self.user_patterns, *self.learned_patterns)

    def patterns(self) -> list[Pattern]:
        counts = self.pattern_counts
        seeds = [seed for language in SUPPORTED for seed in word_lists(language).seeds]
        return [
            *(Pattern(each, "user", counts.get(each, 0)) for each in self.user_patterns),
            *(Pattern(each, "learned", counts.get(each, 0)) for each in self.learned_patterns),
            *(Pattern(each, "seed", counts.get(each, 0)) for each in seeds),
        ]

    def to_bytes(self) -> bytes:
        return zstandard.compress(msgspec.msgpack.encode(self, enc_hook=_encode_array))

    @classmethod
    def from_bytes(cls, stored: bytes) -> "MinerModel":
        packed = zstandard.decompress(stored)
        if msgspec.msgpack.decode(packed, type=_Header).format > FORMAT:
            raise ConceptMineError("The store's model was trained by a newer conceptmine. Upgrade to use it.")
        return msgspec.msgpack.decode(packed, type=cls, dec_hook=_decode_array)


@cache
def shipped_model() -> MinerModel:
    return MinerModel.from_bytes(SHIPPED.read_bytes())


class _Header(msgspec.Struct):
    format: int


def _encode_array(array: np.ndarray[Any, Any]) -> tuple[str, tuple[int, ...], bytes]:
    return array.dtype.str, array.shape, array.tobytes()


def _decode_array(_: type, stored: tuple[str, list[int], bytes]) -> np.ndarray[Any, Any]:
    dtype, shape, content = stored
    return np.frombuffer(content, dtype).reshape(shape)
