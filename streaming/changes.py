"""Which articles a newer snapshot may tag differently, so that only those are tagged again."""

import io
from dataclasses import dataclass
from typing import Literal

import polars as pl

from tagger.snapshot import Snapshot

Kind = Literal["added", "changed", "renamed", "merged", "removed"]


@dataclass(frozen=True)
class ConceptChange:
    """It can affect an article that has the concept's id already, is among `documents`, or holds `words`."""

    id: str
    kind: Kind
    words: tuple[tuple[str, ...], ...]
    """Groups of lower-case words. The title and text must hold every word of at least one group, in any
    of its `tagger.terms.spellings`. Empty where the change can give no article a new tag."""
    documents: tuple[str, ...] = ()
    """The ids or canonical URLs of the articles clicked for it."""
    merged_into: str | None = None


@dataclass(frozen=True)
class Changes:
    everything: bool
    """The topic model or the statistics of words have changed, which may affect any article."""
    concepts: list[ConceptChange]


def summarise(snapshot: Snapshot) -> bytes:
    """What to keep of a snapshot, in order to compare a later one with it. Some 40 bytes a concept."""
    file = io.BytesIO()
    snapshot.concepts.select("id", "concept").write_parquet(file)
    return file.getvalue()


def changes(summary: bytes | None, snapshot: Snapshot) -> Changes:
    """What has changed since the snapshot of this summary. Without one, everything has."""
    if summary is None:
        return Changes(True, [])
    old, new = dict(pl.read_parquet(summary).iter_rows()), snapshot.names
    found = [ConceptChange(id_, "removed", ()) for id_ in old.keys() - new.keys()]
    found += [
        ConceptChange(id_, "renamed" if id_ in old else "added", (tuple(name.lower().split()),))
        for id_, name in new.items()
        if old.get(id_) != name
    ]
    return Changes(False, found)
