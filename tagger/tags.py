"""What tagging gives for an article and for a query."""

from collections.abc import Sequence
from typing import Literal

import msgspec
import polars as pl

Reason = Literal["clicked", "name", "definition", "entity", "inference", "near", "meaning"]

# What each reason means. A tag's `evidence` completes the sentence.
REASONS: dict[Reason, str] = {
    "clicked": "people who searched for it clicked this article",
    "name": "names it",
    "definition": "says what its subject is",
    "entity": "is about its members",
    "inference": "speaks of a name in its words",
    "near": "is like its other articles in the words",
    "meaning": "is like its other articles in meaning",
}


class ConceptTag(msgspec.Struct, frozen=True, gc=False):
    id: str
    concept: str
    score: float
    """The chance that the tag is right."""
    reason: Reason
    """The strongest of its signals."""
    evidence: str
    """The words or entities behind that signal."""

    @property
    def why(self) -> str:
        return f"{REASONS[self.reason]}: {self.evidence}" if self.evidence else REASONS[self.reason]


class Entity(msgspec.Struct, frozen=True, gc=False):
    """A key entity. Its first mention is `article[field][start:end]`. A query counts as a title."""

    name: str
    score: float
    field: Literal["title", "text"]
    start: int
    end: int
    member_of: tuple[str, ...] = ()
    """The ids of the concepts that this text shows it to belong to."""


class ArticleTags(msgspec.Struct, frozen=True, gc=False):
    id: str
    title: str
    concepts: list[ConceptTag]
    """Best first."""
    broader: list[str]
    """The ids of all concepts above those, at any distance, that are not tags themselves."""
    entities: list[Entity]
    """Best first."""
    topic: str | None
    keyphrases: list[str]
    """Only for an article that fits no concept."""


class QueryMeaning(msgspec.Struct, frozen=True, gc=False):
    query: str
    concepts: list[ConceptTag]
    broader: list[str]
    entities: list[Entity]
    topic: str | None


STRINGS = pl.List(pl.String())
CONCEPT_TAG = pl.Struct(
    {"id": pl.String, "concept": pl.String, "score": pl.Float64, "reason": pl.String, "evidence": pl.String}
)
ENTITY = pl.Struct(
    {
        "name": pl.String,
        "score": pl.Float64,
        "field": pl.String,
        "start": pl.Int64,
        "end": pl.Int64,
        "member_of": STRINGS,
    }
)
TAGS = pl.Schema(
    {
        "id": pl.String(),
        "title": pl.String(),
        "concepts": pl.List(CONCEPT_TAG),
        "broader": STRINGS,
        "entities": pl.List(ENTITY),
        "topic": pl.String(),
        "keyphrases": STRINGS,
    }
)


def as_frame(tags: Sequence[ArticleTags]) -> pl.DataFrame:
    """A row for each article, in the `TAGS` schema."""
    if not tags:
        return pl.DataFrame(schema=TAGS)
    # By way of JSON, because polars builds nested columns from Python's objects slowly.
    return pl.read_json(msgspec.json.encode(tags), schema=TAGS)
