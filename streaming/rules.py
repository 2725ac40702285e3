"""All that stored findings and statuses depend on besides clicks and people's decisions.

It is one record, so that a worker can tell with one read whether its batch has been overtaken. A change
names the sweep that it calls for in `unapplied`, and `streaming.ingest.settle` makes that sweep.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from streaming.state import read_state, update_state, write_state
from streaming.store import Store
from streaming.totals import Export

Sweep = Literal["model", "titles", "exports", "expiry", "user ids", "block list"]


@dataclass(frozen=True)
class ModelVersion:
    number: int = 0
    key: str | None = None
    """Where the model is stored. None stands for the shipped model."""
    queries_seen: int = 0
    documents_seen: int = 0
    """The size of the store when the model's statistics were last refreshed."""


@dataclass(frozen=True)
class Rules:
    model: ModelVersion = ModelVersion()
    earlier_models: tuple[ModelVersion, ...] = ()
    """The models that training replaced, oldest first."""
    block_list: tuple[str, ...] = ()
    exports: tuple[Export, ...] = ()
    has_seen_ids: bool = False
    clicks_before_ids: int = 0
    """Those streamed before the first user id, as far as `streaming.user_ids` counts them."""
    cut_off: date = date.min
    """Clicks of earlier days have expired. It never moves back."""
    trained_at: float | None = None
    """When the model was installed, in seconds since the epoch. None for the shipped one."""
    revision: int = 0
    """Rises with each change that calls for a sweep."""
    input_revision: int = 0
    """The revision that last changed what the miner reads for a query."""
    unapplied: frozenset[Sweep] = frozenset()

    def needing(self, sweep: Sweep) -> "Rules":
        revision = self.revision + 1
        input_revision = self.input_revision if sweep in ("model", "block list") else revision
        return replace(
            self, revision=revision, input_revision=input_revision, unapplied=self.unapplied | {sweep}
        )


def read_rules(store: Store) -> Rules:
    return read_state(store, "rules", Rules())[0]


def update_rules(store: Store, change: Callable[[Rules], Rules]) -> Rules:
    return update_state(store, "rules", Rules(), change)


def mark_applied(store: Store, applied: Rules) -> None:
    """Record that the sweeps of these rules are done, unless a later change calls for more."""
    rules, version = read_state(store, "rules", Rules())
    if rules.revision == applied.revision:
        write_state(store, "rules", replace(rules, unapplied=frozenset()), version)
