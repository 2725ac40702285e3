"""All that tags depend on besides the article, frozen. It is arrays, which load as they were stored."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from miner.arrays import Ints
from tagger.knowledge import Knowledge
from tagger.nearness import Profiles
from tagger.rows import Rows, Values
from tagger.topics.classifier import TopicClassifier
from tagger.vocabulary import Vocabulary


def place_in(ordered: list[str], key: str) -> int:
    """The key's place, or the length of a list that lacks it."""
    place = bisect_left(ordered, key)
    return place if ordered[place : place + 1] == [key] else len(ordered)


@dataclass(frozen=True)
class Links:
    """For each of some articles or entities, the chance that it belongs to each of its concepts."""

    keys: list[str]
    """In order, so that they can be searched as they were loaded."""
    concepts: Rows
    """The last row is empty, and stands for any other key."""

    @classmethod
    def of(cls, chances: Mapping[str, Mapping[int, float]]) -> "Links":
        keys = sorted(chances)
        return cls(keys, Rows.of_dicts([*map(chances.__getitem__, keys), {}]))

    def row_of(self, key: str) -> int:
        return place_in(self.keys, key)

    def follow(self, keys: Iterable[str]) -> tuple[Ints, Ints, Values]:
        """For each link of these keys, which key it is from, its concept and its chance."""
        rows = np.fromiter(map(self.row_of, keys), np.int64)
        which, places = self.concepts.spread(rows)
        return which, self.concepts.items[places], self.concepts.values[places]


@dataclass(frozen=True)
class TagModel:
    """What was learned from a library and its articles. A concept's number is its place in `ids`."""

    ids: list[str]
    broader: Rows
    """All concepts above each."""
    topics: dict[int, str]
    merged: dict[str, str]
    """The id that each merged id leads to."""
    vocabulary: Vocabulary
    knowledge: Knowledge
    title_profiles: Profiles
    text_profiles: Profiles
    terms: dict[str, list[str]]
    """The terms that were seen with each root of the profiles."""
    documents: Links
    """Clicked articles, by id or URL."""
    titles: Links
    """The same by the `Passage.key` of their titles."""
    members: Links
    """Entities, by the `Passage.key` of their names."""
    member_names: list[str]
    openings: bytes
    """How some of the articles begin, packed, since only a semantic tagger reads them."""

    @cached_property
    def names(self) -> list[str]:
        names = self.knowledge.names
        return list(map(names.spellings.__getitem__, names.wordings.bounds[:-1].tolist()))

    def memberships(self) -> Iterator[tuple[str, str, float]]:
        """A concept's id, the name of an entity, and the chance that it belongs."""
        links = self.members.concepts
        for member, concept, chance in zip(links.owner, links.items, links.values.tolist(), strict=True):
            yield self.ids[concept], self.member_names[member], chance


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
    def names(self) -> dict[str, str]:
        """Each concept's name by its id."""
        return dict(zip(self.model.ids, self.model.names, strict=True))
