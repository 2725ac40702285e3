"""The one ingest loop. Files and streams both feed it batches, from any number of processes at once.

For each batch: add the unseen clicks to their queries' records, mine those whose input changed, store
them, and derive the concepts that they touch. A note in the store covers the gap between the last two
steps, and `settle` finishes whatever a crashed process left undone.
"""

import secrets
import time
from collections.abc import Callable, Iterator

import polars as pl

from miner.blocklist import BlockList
from streaming.batch import ClickBatch
from streaming.concepts import CONCEPTS, STRINGS, derive, derive_once, read_families
from streaming.models import current_model
from streaming.queries import QUERIES, Draft, draft_records, find_concepts
from streaming.rules import Rules, Sweep, mark_applied, read_rules
from streaming.store import ABSENT, Collection, Store, Where, read_all

NOTES = Collection(
    "notes", pl.Schema({"written_at": pl.Float64(), "queries": STRINGS, "former_concepts": STRINGS})
)

# No live process takes this long between writing a note and storing the batch.
ABANDONED_AFTER_SECONDS = 3600

Progress = Callable[[str, int, int | None], None]
"""Told the name of a step, the work done in it, and the total if that is known."""


def no_progress(step: str, done: int, total: int | None) -> None:
    pass


def absorb(store: Store, batch: ClickBatch) -> pl.DataFrame:
    """Count each click of the batch once, whether or not the store has seen some before.

    Returns the records of its queries, with the `new_rows` of each. Once it returns, the source may
    commit its offsets.
    """
    return absorb_draft(store, draft_batch(store, batch), lambda: batch)


def absorb_draft(store: Store, draft: Draft, clicks: Callable[[], ClickBatch]) -> pl.DataFrame:
    """As `absorb`. The draft's `clicks` are needed only if another writer comes first."""
    stored = []
    while True:
        records, rejected = _commit(store, draft)
        stored.append(records.filter(~rejected))
        if not rejected.any():
            return pl.concat(stored)
        batch = clicks()
        again = batch.pairs["key"].is_in(records["key"].filter(rejected).implode())
        draft = draft_batch(store, batch.with_pairs(again))


def draft_batch(store: Store, batch: ClickBatch) -> Draft:
    return draft_records(store, read_rules(store), store.get(QUERIES, batch.keys()), batch)


def stored_drafts(store: Store, where: list[Where]) -> Iterator[Draft]:
    store.catch_up(QUERIES)
    for stored in store.scan(QUERIES, where):
        yield draft_records(store, read_rules(store), stored)


def settle(store: Store, progress: Progress = no_progress) -> None:
    """Finish the work that crashed processes left, and apply changed rules to all that is stored."""
    finish_notes(store)
    apply_rules(store, progress)


def finish_notes(store: Store, grace_seconds: float = 0) -> None:
    """A long-running worker passes `grace_seconds`, so as not to repeat what the others are busy with."""
    notes = read_all(store, NOTES)
    if grace_seconds:
        notes = notes.filter(pl.col("written_at") <= time.time() - grace_seconds)
    for note in notes.iter_slices(1):
        _finish(store, note)


def apply_rules(store: Store, progress: Progress = no_progress) -> None:
    while (rules := read_rules(store)).unapplied:
        for sweep in sorted(rules.unapplied):
            _sweep(store, sweep, rules, progress)
        mark_applied(store, rules)
    store.catch_up(CONCEPTS)


def _commit(store: Store, draft: Draft) -> tuple[pl.DataFrame, pl.Series]:
    """Mine and store a draft. Returns its records, and whether another writer came first to each."""
    version, model = current_model(store)
    records = find_concepts(draft.records.with_columns(former_id="concept_id"), model, version.number)
    changed = records.filter("changed")
    if changed.is_empty():
        return records, records["changed"]

    families = read_families(store, pl.concat([changed["concept_id"], changed["former_id"]]))
    note = _write_note(store, changed)
    is_written = store.put(QUERIES, changed.select(QUERIES.schema.names())).is_not_null()
    written = changed.filter(is_written)
    derive(store, derive_once(store, families, None, written), written)

    # The sweep for a rule that changed meanwhile may have come too early for these records.
    rules = read_rules(store)
    if (rules.model.number, rules.input_revision) != (version.number, draft.rules.input_revision):
        revise(store, written["key"])
    store.delete(NOTES, note)
    return records, records["key"].is_in(changed["key"].filter(~is_written).implode())


def revise(store: Store, keys: pl.Series, *, rewrite: bool = False) -> None:
    """Apply the current rules to stored queries."""
    while not keys.is_empty():
        draft = draft_records(store, read_rules(store), store.get(QUERIES, keys))
        if rewrite:
            draft = Draft(draft.records.with_columns(changed=True), draft.rules)
        records, rejected = _commit(store, draft)
        keys = records["key"].filter(rejected)


def _write_note(store: Store, changed: pl.DataFrame) -> pl.DataFrame:
    note = changed.select(
        key=pl.lit(secrets.token_hex(8)),
        version=pl.lit(ABSENT, pl.Int64),
        written_at=pl.lit(time.time()),
        queries=pl.col("key").implode(),
        former_concepts=pl.col("former_id").drop_nulls().implode(),
    )
    return note.with_columns(store.put(NOTES, note))


def _finish(store: Store, note: pl.DataFrame) -> None:
    """Do the work of a note whose writer may be dead, or may be about to store its batch."""
    keys = note["queries"].item()
    # Rewriting a record makes a live writer's put fail, so that it starts again under a new note.
    # That cannot be done for a record that does not exist yet, so then the note must stay.
    existing = store.get(QUERIES, keys)["key"]
    revise(store, existing, rewrite=True)
    derive(store, note["former_concepts"].item())
    if len(existing) == len(keys) or time.time() - note["written_at"].item() > ABANDONED_AFTER_SECONDS:
        store.delete(NOTES, note)


def _sweep(store: Store, sweep: Sweep, rules: Rules, progress: Progress) -> None:
    done = 0
    if sweep == "block list":
        store.catch_up(CONCEPTS)
        for concepts in store.scan(CONCEPTS):
            derive(store, concepts["key"].filter(_block_list_differs(concepts, rules)))
            progress("Applying the block list", done := done + len(concepts), None)
        return
    affected = {
        "model": Where("model", "<", rules.model.number),
        "titles": Where("needs_lookup", "==", True),
        "exports": Where("has_proviso", "==", True),
        "user ids": Where("has_proviso", "==", True),
        "expiry": Where("first_day", "<", rules.cut_off),
    }
    for draft in stored_drafts(store, [affected[sweep]]):
        records, rejected = _commit(store, draft)
        revise(store, records["key"].filter(rejected))
        progress("Mining stored queries again", done := done + len(records), None)


def _block_list_differs(concepts: pl.DataFrame, rules: Rules) -> pl.Series:
    return BlockList(rules.block_list).matches(concepts["concept"]) != (concepts["reason"] == "block list")
