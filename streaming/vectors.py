"""The store's word vectors, and the directions that they give its concepts."""

from dataclasses import dataclass

from discovery.meanings import Meanings
from discovery.space import Space
from streaming.stored_models import StoredModel


@dataclass(frozen=True)
class Vectors:
    meanings: Meanings
    concepts: Space
    """Named by id: the concepts that were served when the vectors were trained."""


VECTORS = StoredModel("word vectors", Vectors)
