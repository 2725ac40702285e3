"""The twins of `conceptmine discover`. Where a corpus is None, they read the store's queries and titles."""

from conceptmine.discover.communities import Themes, themes
from conceptmine.discover.guided_topics import Topic, Topics, topics
from conceptmine.discover.new_words import segment, words
from conceptmine.discover.relations import Related, RelatedConcept, Step, path, related, related_concepts
from conceptmine.discover.vector_training import VectorsResult, vectors

__all__ = [
    "Related",
    "RelatedConcept",
    "Step",
    "Themes",
    "Topic",
    "Topics",
    "VectorsResult",
    "path",
    "related",
    "related_concepts",
    "segment",
    "themes",
    "topics",
    "vectors",
    "words",
]
