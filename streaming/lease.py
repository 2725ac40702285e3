"""Picks one of many workers for shared chores. It only saves work: two at once would do no harm."""

import secrets
import time
from dataclasses import dataclass

from streaming.state import update_state
from streaming.store import Store

# How long the chores wait when their worker dies.
LEASE_SECONDS = 30


@dataclass(frozen=True)
class _Term:
    holder: str = ""
    ends_at: float = 0.0


class Lease:
    def __init__(self, store: Store, name: str) -> None:
        self._store = store
        self._name = f"lease of {name}"
        self._holder = secrets.token_hex(8)

    def hold(self) -> bool:
        """Take or renew it, unless another worker has it."""

        def claimed(term: _Term) -> _Term:
            left = term.ends_at - time.time()
            # A term that ends too far ahead comes from a wrong clock.
            is_free = not 0 < left < 2 * LEASE_SECONDS
            needs_renewing = term.holder == self._holder and left < LEASE_SECONDS / 2
            return _Term(self._holder, time.time() + LEASE_SECONDS) if is_free or needs_renewing else term

        return update_state(self._store, self._name, _Term(), claimed).holder == self._holder

    def release(self) -> None:
        update_state(
            self._store, self._name, _Term(), lambda term: _Term() if term.holder == self._holder else term
        )
