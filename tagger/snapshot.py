"""All that tags depend on besides the article, frozen."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import msgspec
import polars as pl

from tagger.knowledge import Knowledge
from tagger.names import NameIndex
from tagger.nearness import Profiles, Statistics
from tagger.topics.classifier import TopicClassifier

# Past this many decoded concepts, of a few kilobytes each, they are dropped, so that a long run stays small.
REMEMBERED_CONCEPTS = 60_000


class Member(NamedTuple):
    """An entity, and the chance that it belongs to each of its concepts."""

    name: str
    concepts: dict[int, float]


@dataclass(frozen=True)
class TagModel:
    """What was learned from a library and its articles. A concept's number is its place in `ids`."""

    ids: list[str]
    names: list[str]
    knowledge: list[bytes]
    """Each is decoded when an article first needs it."""
    topics: dict[int, str]
    merged: dict[str, str]
    """The id that each merged id leads to."""
    index: NameIndex
    statistics: Statistics
    title_profiles: Profiles
    text_profiles: Profiles
    terms: dict[str, list[str]]
    """The terms that were seen with each root of the profiles."""
    documents: dict[str, dict[int, float]]
    """For a clicked article's id or URL, the chance that the clicks are right about each concept."""
    titles: dict[str, dict[int, float]]
    """The same by the `Passage.key` of its title."""
    members: dict[str, Member]
    """By the `Passage.key` of their names."""
    openings: bytes
    """How some of the articles begin, packed, since only a semantic tagger reads them."""

    @cached_property
    def _decoded(self) -> dict[int, Knowledge]:
        return {}

    def concept(self, number: int) -> Knowledge:
        if (known := self._decoded.get(number)) is None:
            if len(self._decoded) >= REMEMBERED_CONCEPTS:
                self._decoded.clear()
            known = self._decoded[number] = msgspec.msgpack.decode(self.knowledge[number], type=Knowledge)
        return known


@dataclass(frozen=True)
class Snapshot:
    version: str
    """Changes only when something that affects tags does."""
    revision: str
    """The state of the store that it was taken from."""
    model: TagModel
    topics: TopicClassifier | None = None
    topics_version: int = 0

    @cached_property
    def concepts(self) -> pl.DataFrame:
        """The `id` and the name, `concept`, of the published and approved concepts."""
        columns = {"id": self.model.ids, "concept": self.model.names}
        return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))

    @cached_property
    def names(self) -> dict[str, str]:
        """Each concept's name by its id."""
        return dict(zip(self.model.ids, self.model.names, strict=True))
