"""What a snapshot is learned from."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from tagger.passages import Passage


class Example(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """An article, with no more of its text than tagging reads."""

    id: str
    title: str
    text: str
    topic: str | None = None


class Click(msgspec.Struct, frozen=True, gc=False):
    """An article that was clicked for a concept. One of its `document` and `title` may be unknown."""

    document: str | None
    title: str | None
    trust: float
    """The chance that it belongs to the concept."""
    teaches: bool
    """It is among the most clicked, whose words the concept is learned from."""

    @property
    def key(self) -> str:
        return self.document or title_key(self.title or "")


class Source(msgspec.Struct, frozen=True, gc=False):
    """A published or approved concept."""

    id: str
    names: list[str]
    """Its name, then its public variants."""
    clicks: list[Click]
    """Those with a document come first."""
    merged: list[str] = []
    entities: list[str] = []
    broader: list[str] = []
    topic: str | None = None
    """These three were imported."""


@dataclass(frozen=True)
class Material:
    sources: Sequence[Source]
    sample: Sequence[Example]
    """Drawn evenly from all articles."""
    clicked: dict[str, Example]
    """By `Click.key`."""


def title_key(title: str) -> str:
    return Passage(title).key()
