"""What tagging and mining need from the user's index of articles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import msgspec
import polars as pl

from streaming.changes import ConceptChange

INDEXED = pl.Schema(
    {
        "id": pl.String(),
        # Never null, but both may be empty.
        "title": pl.String(),
        "text": pl.String(),
        "url": pl.String(),
        "topic": pl.String(),
        # Of the columns above, as they are now and as they were when the article was last tagged.
        "hash": pl.String(),
        "tagged_hash": pl.String(),
        # Its `IndexTags` as JSON, if it has any.
        "tags": pl.Binary(),
        # The index's own id for the document, and where and in which version it was read.
        "document": pl.String(),
        "handle": pl.Binary(),
    }
)
IS_EDITED = pl.col("hash").ne_missing(pl.col("tagged_hash"))

Batches = Iterator[pl.DataFrame]
"""Articles in the `INDEXED` schema."""


class IndexTags(msgspec.Struct, gc=False, forbid_unknown_fields=True, kw_only=True):
    """The one field that we write. It holds arrays, since an update would merge the keys of an object."""

    ids: list[str] = []
    """The article's own concepts, best first, and then the broader ones."""
    concepts: list[str] = []
    """Their names, in the same order."""
    scores: list[float] = []
    """One for each of its own concepts."""
    entities: list[str] = []
    topic: str | None = None
    hash: str


@dataclass
class Written:
    """What became of a write. An article that is in none of these was deleted meanwhile."""

    ids: list[str] = field(default_factory=list)
    rejected: dict[str, str] = field(default_factory=dict)
    """The server's reason, by id."""
    edited: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=INDEXED))
    """Those that someone else changed after they were read, as they are now."""


class TitleLookup(Protocol):
    def titles(self, documents: pl.Series) -> pl.DataFrame:
        """The `document` and `title` of those of these ids and canonical URLs that are known."""
        ...


class ArticleIndex(TitleLookup, Protocol):
    @property
    def name(self) -> str:
        """Tells this index and its field of tags from any other."""
        ...

    def inspect(self) -> str:
        """Check that it can be tagged. The result changes if it is made anew, or read by other fields."""
        ...

    def make_room(self) -> None:
        """Map the field of tags, if it is not yet."""
        ...

    def refresh(self) -> None:
        """Let searches see every finished write, if we may ask for that."""
        ...

    def count(self) -> int: ...

    def scan(self) -> Batches: ...

    def read(self, documents: pl.Series) -> Batches: ...

    def affected_by(self, changes: Sequence[ConceptChange]) -> Batches | None:
        """Each at most once, perhaps among others. None if a scan is the better way to find them."""
        ...

    def has_update_times(self) -> bool: ...

    def recently_updated(self) -> Batches:
        """At least those that have no tags or were updated since the last call that ran to its end."""
        ...

    def write(self, articles: pl.DataFrame) -> Written:
        """Put the `tags` of each into its document, if that is still as it was read."""
        ...
