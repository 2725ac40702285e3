"""The snapshot of a store's library that articles are tagged with."""

import hashlib

from streaming.concepts import CONCEPTS
from streaming.publishing import SERVED
from streaming.store import Store, Where, read_all
from tagger.snapshot import Snapshot


def load_snapshot(store: Store) -> Snapshot:
    """The library as it is now. It is learned again only if the store has changed since the last call."""
    records = read_all(store, CONCEPTS, [Where("status", "in", list(SERVED))])
    concepts = records.select(id="key", concept="concept").sort("id")
    version = hashlib.blake2s(concepts.write_ndjson().encode(), digest_size=8).hexdigest()
    return Snapshot(version, version, concepts)


def is_current(store: Store, snapshot: Snapshot) -> bool:
    """A cheap test. If it fails, load again: the new snapshot may still have the same `version`."""
    return load_snapshot(store).revision == snapshot.revision
