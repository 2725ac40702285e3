"""The history of people's decisions. Each entry keeps what it changed, so that it can be undone.

An entry is written before its changes are made, and marked as undone after they are taken back. So a
crash leaves no change that the history does not show.
"""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec
import polars as pl

from miner.errors import ConceptMineError
from streaming.concepts import STRINGS
from streaming.decisions import DECISIONS, decide
from streaming.state import update_state
from streaming.store import ABSENT, Collection, Order, Store, Where, keys_of, read_all

Action = Literal["approve", "block", "rename", "merge", "reset"]
Fields = dict[str, dict[str, Any]]
"""For each concept id, some fields of its record in `DECISIONS`."""

JOURNAL = Collection(
    "journal",
    pl.Schema(
        {
            "action": pl.String(),
            "made_at": pl.Float64(),
            "undone": pl.Boolean(),
            "concept_ids": STRINGS,
            "concepts": STRINGS,
            "target": pl.String(),
            # The ids of all records that it changed, with spaces between, and their `Fields` as JSON.
            "touched": pl.String(),
            "before": pl.String(),
            "after": pl.String(),
        }
    ),
    listed=("undone", "touched"),
)

# Keys are padded to this length, so that they sort as their numbers do.
KEY_DIGITS = 12
NAMES_IN_A_SUMMARY = 3
PAST_TENSES = {
    "approve": "Approved",
    "block": "Blocked",
    "rename": "Renamed",
    "merge": "Merged",
    "reset": "Reset",
}
STANDING = Where("undone", "==", False)


@dataclass(frozen=True)
class Decision:
    number: int
    time: datetime
    action: Action
    concept_ids: list[str]
    concepts: list[str]
    """Their names at the time."""
    target: str | None
    """The new name, or that of the concept merged into."""
    undone: bool

    @property
    def summary(self) -> str:
        names = ", ".join(f"“{name}”" for name in self.concepts[:NAMES_IN_A_SUMMARY])
        if (others := len(self.concepts) - NAMES_IN_A_SUMMARY) > 0:
            names += f" and {others:,} more"
        target = f" {'into' if self.action == 'merge' else 'to'} “{self.target}”" if self.target else ""
        return f"{PAST_TENSES[self.action]} {names}{target}"


def record(
    store: Store, action: Action, concepts: pl.DataFrame, changes: Fields, target: str | None = None
) -> Decision | None:
    """Make the changes for an action on these concept records. None if they were made already."""
    stored = _stored(store, changes)
    after = {}
    for key, fields in changes.items():
        new = {name: value for name, value in fields.items() if value != stored[key][name]}
        if _decided(new):
            after[key] = new
    if not after:
        return None
    number = update_state(store, "latest decision", 0, lambda latest: latest + 1)
    entry = {
        "key": _key(number),
        "version": ABSENT,
        "action": action,
        "made_at": time.time(),
        "undone": False,
        "concept_ids": concepts["key"].to_list(),
        "concepts": concepts["concept"].to_list(),
        "target": target,
        "touched": " ".join(after),
        "before": msgspec.json.encode({key: stored[key] for key in after}).decode(),
        "after": msgspec.json.encode(after).decode(),
    }
    store.put(JOURNAL, pl.DataFrame([entry], JOURNAL.schema))
    _write(store, after)
    store.catch_up(JOURNAL)
    return _as_decision(entry)


def take_back(store: Store, number: int | None) -> tuple[Decision, list[str]]:
    """Restore what a decision changed, by default the latest that stands. Returns it and the ids changed."""
    entry = _standing_entry(store, number)
    before, after = (msgspec.json.decode(entry[name]) for name in ("before", "after"))
    _check_not_overruled(store, entry, after)
    restored: Fields = {}
    for key, now in _stored(store, after).items():
        decided = _decided(after[key])
        if any(now[name] not in (before[key][name], after[key][name]) for name in decided):
            raise ConceptMineError(f"An import has changed the concept {key} since. Nothing was undone.")
        restored[key] = {name: before[key][name] for name in decided}
        # The phrase keeps a concept listed, for as long as any decision about it stands.
        stands = any((now | restored[key])[name] for name in _decided(now))
        restored[key]["phrase"] = (before[key]["phrase"] or now["phrase"]) if stands else None
    _write(store, restored)
    return _as_decision(entry | {"undone": True}), list(after)


def mark_undone(store: Store, decision: Decision) -> None:
    store.put(JOURNAL, store.get(JOURNAL, keys_of(_key(decision.number))).with_columns(undone=True))
    store.catch_up(JOURNAL)


def read_decision(store: Store, number: int) -> Decision | None:
    entries = store.get(JOURNAL, keys_of(_key(number)))
    return None if entries.is_empty() else _as_decision(entries.row(0, named=True))


def read_decisions(store: Store, concept_id: str | None, *, limit: int, offset: int = 0) -> list[Decision]:
    """A page of the history, or of that of one concept, the latest first."""
    where = [] if concept_id is None else [Where("touched", "contains", concept_id)]
    entries = store.page(JOURNAL, where, Order(descending=True), limit=limit, offset=offset)
    return [_as_decision(entry) for entry in entries.iter_rows(named=True)]


def reviewed_ids(store: Store) -> pl.Series:
    """The ids that any decision was about, be it undone or not."""
    return read_all(store, JOURNAL)["touched"].str.split(" ").explode().drop_nulls().unique().rename("key")


def _standing_entry(store: Store, number: int | None) -> dict[str, Any]:
    store.catch_up(JOURNAL)
    if number is None:
        entries = store.page(JOURNAL, [STANDING], Order(descending=True), limit=1)
    else:
        entries = store.get(JOURNAL, keys_of(_key(number)))
    if entries.is_empty():
        which = "to undo" if number is None else f"{number}. `conceptmine concepts history` lists them"
        raise ConceptMineError(f"There is no decision {which}.")
    if entries["undone"].item():
        raise ConceptMineError(f"Decision {number} has been undone already.")
    return entries.row(0, named=True)


def _check_not_overruled(store: Store, entry: Mapping[str, Any], after: Fields) -> None:
    later = read_all(store, JOURNAL, [STANDING, Where("key", ">", entry["key"])])
    for other in later.sort("key", descending=True).iter_rows(named=True):
        changes = msgspec.json.decode(other["after"])
        if any(_decided(changes[key]) & _decided(after[key]) for key in changes.keys() & after.keys()):
            decision = _as_decision(other)
            raise ConceptMineError(
                f"Decision {decision.number} came later: {decision.summary}. Undo that one first."
            )


def _decided(fields: Iterable[str]) -> set[str]:
    return set(fields) - {"phrase"}


def _stored(store: Store, keys: Iterable[str]) -> Fields:
    wanted = keys_of(*keys)
    records = wanted.to_frame().join(store.get(DECISIONS, wanted), on="key", how="left")
    return dict(zip(records["key"], records.select(*DECISIONS.fields).to_dicts(), strict=True))


def _write(store: Store, changes: Fields) -> None:
    """Records that change in the same fields are written together."""
    groups: dict[Sequence[str], list[dict[str, Any]]] = {}
    for key, fields in changes.items():
        groups.setdefault(tuple(fields), []).append({"key": key, **fields})
    for names, rows in groups.items():
        decide(store, pl.DataFrame(rows, {name: DECISIONS.schema[name] for name in ("key", *names)}))


def _key(number: int) -> str:
    return f"{number:0{KEY_DIGITS}}"


def _as_decision(entry: Mapping[str, Any]) -> Decision:
    made_at = datetime.fromtimestamp(int(entry["made_at"]), UTC)
    described = (entry[name] for name in ("action", "concept_ids", "concepts", "target", "undone"))
    return Decision(int(entry["key"]), made_at, *described)
