"""What is slow to work out from a large library, kept in the store for the next process."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from miner.errors import ConceptMineError
from streaming.store import Store
from streaming.stored_models import StoredModel
from tagger.packing import pack, unpack

Value = TypeVar("Value")

# Fewer are worked out in a fraction of a second, which is not worth a write.
MIN_ITEMS = 5_000


@dataclass(frozen=True)
class _Entry:
    basis: str
    packed: bytes


class KeptList(Generic[Value]):
    def __init__(self, name: str, kind: type[list[Value]]) -> None:
        self._stored, self._kind = StoredModel(name, _Entry), kind

    def get(self, store: Store, basis: str, work_out: Callable[[], list[Value]]) -> list[Value]:
        """`basis` must change whenever the result of `work_out` would."""
        if (entry := self._stored.load(store)) and entry.basis == basis:
            return unpack(entry.packed, self._kind)
        items = work_out()
        if len(items) >= MIN_ITEMS:
            # Whoever may only read the store still gets the answer.
            with suppress(ConceptMineError):
                self._stored.save(store, _Entry(basis, pack(items)))
        return items
