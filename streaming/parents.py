"""Each concept's nearest broader ones. A large library's are kept in the store until its names change."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass

import msgspec
import numpy as np
import polars as pl

from miner.arrays import Ints, owners
from miner.errors import ConceptMineError
from streaming.snapshot import METHOD
from streaming.store import Store
from streaming.stored_models import StoredModel
from tagger.hierarchy import find_parents
from tagger.phrases import name_of

# Fewer names are worked out in a fraction of a second, which is not worth a write.
MIN_KEPT_NAMES = 5_000


@dataclass(frozen=True)
class _Parents:
    digest: str
    """Of all that they were worked out from."""
    child: Ints
    parent: Ints


_PARENTS = StoredModel("broader concepts", _Parents)


def parents_of(store: Store, names: list[str], given: list[tuple[int, int]]) -> pl.DataFrame:
    """Each `child` and `parent`, as places in `names`, in order. The `given` pairs are people's own."""
    digest = hashlib.blake2b(msgspec.msgpack.encode([METHOD, names, given]), digest_size=8).hexdigest()
    is_large = len(names) >= MIN_KEPT_NAMES
    found = _PARENTS.load(store) if is_large else None
    if found is None or found.digest != digest:
        found = _work_out(digest, names, given)
        if is_large:
            # Whoever may only read the store still gets the answer.
            with suppress(ConceptMineError):
                _PARENTS.save(store, found)
    return pl.DataFrame({"child": found.child, "parent": found.parent})


def _work_out(digest: str, names: list[str], given: list[tuple[int, int]]) -> _Parents:
    parents = find_parents([name_of(name) for name in names], given)
    child = owners(np.fromiter(map(len, parents), np.int64))
    return _Parents(digest, child, np.array([each for found in parents for each in found], dtype=np.int64))
