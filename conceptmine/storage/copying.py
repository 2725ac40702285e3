"""Copying a store whole, to a file or to a search server. A copy is also a backup."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import get_args

import polars as pl

from conceptmine.search.address import Access, Address, StoreUrl
from conceptmine.storage import StoreLocation, locate_store, open_store
from conceptmine.storage.search import SearchStore
from conceptmine.storage.sqlite import SqliteStore
from conceptmine.storage.sqlite_file import check_path
from miner.errors import ConceptMineError
from streaming.concepts import CONCEPTS, derive
from streaming.decisions import DECISIONS
from streaming.ingest import Progress, no_progress, settle
from streaming.kafka.bookmarks import STORE_ID
from streaming.models import MODELS
from streaming.queries import QUERIES
from streaming.rules import Rules, Sweep, update_rules
from streaming.state import STATE
from streaming.store import ABSENT, Collection, Store, keys_of
from streaming.window import TRAFFIC

# The packages that may declare a collection.
PACKAGES = ("streaming", "conceptmine")
# A worker reads on from the offsets in the traffic, so they must be no newer than the counts.
COPIED_FIRST = TRAFFIC.name
# The state names models and revisions, so it must be no older than what was made under it.
COPIED_LAST = (STATE.name, MODELS.name)
# Concepts are derived from these, and must agree with them.
INTERDEPENDENT = (QUERIES, DECISIONS, CONCEPTS, STATE)


@dataclass(frozen=True)
class Copied:
    target: str
    records: dict[str, int]
    """By collection."""
    was_in_use: bool
    """The source changed meanwhile, so the copy's concepts were derived anew from its own queries."""


def copy_store(source: StoreLocation, target: str | Path, *, progress: Progress = no_progress) -> Copied:
    """Copy every record to a new store. The source may be in use. A failed copy leaves no usable store."""
    source = locate_store(source)
    target = _locate_target(source, target)
    with open_store(source) as original:
        collections = _collections_of(original, source)
        with _new_store(target) as copy:
            records, fingerprints = {}, {}
            for each in collections:
                records[each.name], fingerprints[each.name] = _copy_collection(original, copy, each, progress)
            was_in_use = any(
                _stored_fingerprint(original, each) != fingerprints.get(each.name, 0)
                for each in INTERDEPENDENT
            )
            copy.delete(STATE, copy.get(STATE, keys_of(STORE_ID)))
            if was_in_use:
                _reconcile(copy, progress)
    return Copied(target, records, was_in_use)


def declared_collections() -> dict[str, Collection]:
    """Every collection that a module of the product declares at its top level."""
    root = Path(__file__).parents[2]
    # The other modules are not imported: they are slow to load, and some need an extra.
    files = [
        file.relative_to(root).with_suffix("")
        for package in PACKAGES
        for file in (root / package).rglob("*.py")
        if b"Collection(" in file.read_bytes()
    ]
    modules = [import_module(".".join(file.parts).removesuffix(".__init__")) for file in files]
    values = [value for module in modules for value in vars(module).values()]
    return {value.name: value for value in values if isinstance(value, Collection)}


def _locate_target(source: str, target: str | Path) -> str:
    if isinstance(source, StoreUrl) and isinstance(target, str) and "://" in target:
        address = Address.parse(target, Access(ca_file=source.address.access.ca_file))
        return StoreUrl.of(address.borrowing_access(source.address))
    return locate_store(target)


def _collections_of(store: Store, place: str) -> list[Collection]:
    assert isinstance(store, SqliteStore | SearchStore)
    names, declared = store.collection_names(), declared_collections()
    if not names:
        raise ConceptMineError(f"There is no store at {place} to copy.")
    if unknown := sorted(set(names) - set(declared)):
        raise ConceptMineError(
            f"{place} holds records that this release does not know: {', '.join(unknown)}. "
            "Copy it with the release that wrote them."
        )
    first = sorted(set(names) - set(COPIED_LAST), key=lambda name: (name != COPIED_FIRST, name))
    return [declared[name] for name in [*first, *COPIED_LAST]]


@contextmanager
def _new_store(target: str) -> Iterator[Store]:
    if isinstance(target, StoreUrl):
        with closing(SearchStore(target.address, to_fill=True)) as store, store.filling():
            yield store
        return
    path = Path(target).expanduser()
    check_path(path)
    if path.exists():
        raise ConceptMineError(f"{path} exists already. Copy to another name.")
    with tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
        draft = Path(folder) / path.name
        with closing(SqliteStore(draft)) as file:
            yield file
        draft.rename(path)


def _copy_collection(
    original: Store, copy: Store, collection: Collection, progress: Progress
) -> tuple[int, int]:
    """Returns the number of records and their fingerprint."""
    original.catch_up(collection)
    total, done, fingerprint = original.count(collection), 0, 0
    for records in original.scan(collection):
        # A record that is deleted and made again during the scan may come twice. The first stays.
        done += copy.put(collection, records.with_columns(version=pl.lit(ABSENT, pl.Int64))).count()
        progress(f"Copying {collection.name}", done, total)
        fingerprint += _fingerprint(records)
    return done, fingerprint


def _stored_fingerprint(store: Store, collection: Collection) -> int:
    store.catch_up(collection)
    return sum(map(_fingerprint, store.scan(collection)))


def _fingerprint(records: pl.DataFrame) -> int:
    """Changes with any write to them, and adds up over batches."""
    return int(records.select("key", "version").hash_rows().cast(pl.Int128).sum())


def _reconcile(copy: Store, progress: Progress) -> None:
    """Each record was copied as it stood at a different moment. Make the concepts fit the queries."""
    progress("Deriving concepts", 0, None)
    for collection in (CONCEPTS, DECISIONS):
        copy.catch_up(collection)
        for records in copy.scan(collection):
            derive(copy, records["key"])
    copy.catch_up(QUERIES)
    for queries in copy.scan(QUERIES):
        derive(copy, queries["concept_id"], queries)
    update_rules(copy, lambda rules: reduce(Rules.needing, get_args(Sweep), rules))
    settle(copy, progress)
