"""Sentence vectors from sentence-transformers. Needs the `neural` extra, which is imported on use."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from miner.arrays import Floats
from miner.errors import NEEDS_NEURAL, ConceptMineError

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# The models read a few hundred word pieces at most, so tokenizing more than this is wasted.
LONGEST_TEXT = 4000
BATCH_SIZE = 64


@cache
def load(model: str) -> Any:
    """The model of this name on Hugging Face, or in this folder."""
    try:
        library = import_module("sentence_transformers")
    except ImportError:
        raise ConceptMineError(NEEDS_NEURAL) from None
    try:
        return library.SentenceTransformer(model)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise ConceptMineError(
            f"Cannot load the model {model}: {cause}\n"
            "Name a sentence-transformers model on Hugging Face, or a folder that holds one."
        ) from error


def embed(texts: Sequence[str], model: str) -> Floats:
    """One row of length 1 for each text, so that a dot product is a cosine. Equal texts are encoded once."""
    rows: dict[str, int] = {}
    places = [rows.setdefault(text[:LONGEST_TEXT], len(rows)) for text in texts]
    vectors = load(model).encode(
        list(rows) or [""], batch_size=BATCH_SIZE, normalize_embeddings=True, show_progress_bar=False
    )
    return np.asarray(vectors, dtype=np.float32)[places]
