"""Sentence vectors, kept in the store so that no text is encoded twice."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from miner.arrays import Floats
from streaming.store import ABSENT, Collection, Store, keys_of
from tagger import embeddings
from tagger.terms import HAS_HAN

SENTENCE_VECTORS = Collection("sentences", pl.Schema({"base64": pl.String()}))

# Each batch is stored once encoded, so that an interrupted run loses little.
TEXTS_PER_BATCH = 1_000
# A library with more Chinese names than this share needs the model that knows Chinese.
CHINESE_SHARE = 0.1


def model_for(names: Sequence[str]) -> str:
    in_chinese = sum(map(bool, map(HAS_HAN.search, names)))
    return (
        embeddings.MULTILINGUAL_MODEL if in_chinese > CHINESE_SHARE * len(names) else embeddings.ENGLISH_MODEL
    )


@dataclass(frozen=True)
class CachedEncoder:
    store: Store
    model: str

    def __call__(self, texts: Sequence[str]) -> Floats:
        """Vectors are kept at half precision, and a new one is rounded alike."""
        keys = [
            hashlib.blake2s(f"{self.model}\n{text}".encode(), digest_size=16).hexdigest() for text in texts
        ]
        known = dict(self.store.get(SENTENCE_VECTORS, keys_of(*keys)).select("key", "base64").iter_rows())
        missing = list({key: text for key, text in zip(keys, texts, strict=True) if key not in known}.items())
        for start in range(0, len(missing), TEXTS_PER_BATCH):
            new_keys, new_texts = zip(*missing[start : start + TEXTS_PER_BATCH], strict=True)
            vectors = embeddings.embed(new_texts, self.model).astype("<f2")
            new = {
                key: base64.b64encode(vector).decode() for key, vector in zip(new_keys, vectors, strict=True)
            }
            rows = [(key, ABSENT, vector) for key, vector in new.items()]
            self.store.put(SENTENCE_VECTORS, pl.DataFrame(rows, SENTENCE_VECTORS.schema, orient="row"))
            known |= new
        return np.array(
            [np.frombuffer(base64.b64decode(known[key]), "<f2") for key in keys], dtype=np.float32
        )
