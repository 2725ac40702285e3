"""Each concept's nearest broader ones, which change only with the library's names and imported edges."""

import hashlib

import msgspec

from streaming.kept import KeptList
from streaming.snapshot import METHOD
from streaming.store import Store
from tagger.hierarchy import find_parents
from tagger.phrases import name_of

_PARENTS = KeptList("parents of concepts", list[list[int]])


def parents_of(store: Store, names: list[str], given: list[tuple[int, int]]) -> list[list[int]]:
    """As places in `names`. The `given` pairs, narrower first, are people's own."""
    digest = hashlib.blake2b(msgspec.msgpack.encode([METHOD, names, given]), digest_size=8).hexdigest()
    return _PARENTS.get(store, digest, lambda: find_parents([name_of(name) for name in names], given))
