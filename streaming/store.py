"""What the loops need from a store. No two records ever have to change together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal, Protocol

import polars as pl

from miner.errors import ConceptMineError

# The version of a record that does not exist. Put a record with it to create that record.
ABSENT = 0

Value = str | int | float | bool | date


class StoreUnavailable(ConceptMineError):
    """A server is unreachable or overloaded for now. Wait, and repeat the step from its first read."""


@dataclass(frozen=True, eq=False)
class Collection:
    """A kind of record. Declaring one is all it takes: a back end makes room for it on first use."""

    name: str
    fields: pl.Schema
    """Strings, numbers, booleans and dates, and lists and structs of them."""
    listed: tuple[str, ...] = ()
    """The plain fields that listings may filter and sort by, besides `key`."""
    index: tuple[str, ...] = ()
    """The listed fields of the commonest listing, for a back end that does not index them all."""

    @cached_property
    def schema(self) -> pl.Schema:
        """The columns of a batch of these records. A version means nothing but to the store."""
        return pl.Schema({"key": pl.String(), "version": pl.Int64(), **self.fields})

    def empty(self) -> pl.DataFrame:
        return self._no_records.clone()

    def only(self, *fields: str) -> "Collection":
        """For reading alone: the same records, of which the other fields need not be decoded."""
        kept = pl.Schema({name: self.fields[name] for name in fields})
        return Collection(self.name, kept, tuple(name for name in self.listed if name in fields))

    @cached_property
    def _no_records(self) -> pl.DataFrame:
        return pl.DataFrame(schema=self.schema)


@dataclass(frozen=True)
class Where:
    """A condition on a listed field. Null meets none. `contains` looks for plain text, case and all."""

    field: str
    test: Literal["==", "<", "<=", ">", ">=", "in", "contains"]
    value: Value | Sequence[Value]


@dataclass(frozen=True)
class Order:
    """Nulls come last, and ties are in order of key."""

    field: str = "key"
    descending: bool = False


class Store(Protocol):
    """Batches are frames in their collection's `schema`.

    `get` sees every finished write. The listings (`page`, `scan`, `count`) may lag until `catch_up`.
    """

    def get(self, collection: Collection, keys: pl.Series) -> pl.DataFrame:
        """The records that exist under these keys, once each, in any order."""
        ...

    def put(self, collection: Collection, records: pl.DataFrame) -> pl.Series:
        """Write each record whose `version` is still the stored one. Keys must be distinct.

        Returns each record's new version, or null where another writer came first. After an
        exception, any of the records may have been written.
        """
        ...

    def delete(self, collection: Collection, records: pl.DataFrame) -> None:
        """Remove each record whose `key` and `version` are still the stored ones."""
        ...

    def page(
        self,
        collection: Collection,
        where: Sequence[Where] = (),
        order: Order | None = None,
        *,
        limit: int,
        offset: int = 0,
    ) -> pl.DataFrame:
        """One page of the records that meet every condition."""
        ...

    def scan(self, collection: Collection, where: Sequence[Where] = ()) -> Iterator[pl.DataFrame]:
        """All records that meet every condition, in batches. The caller may write between batches."""
        ...

    def count(self, collection: Collection, where: Sequence[Where] = ()) -> int: ...

    def catch_up(self, collection: Collection) -> None:
        """Wait until listings show every finished write."""
        ...

    def close(self) -> None: ...


def keys_of(*keys: str) -> pl.Series:
    return pl.Series("key", keys, dtype=pl.String)


def read_all(store: Store, collection: Collection, where: Sequence[Where] = ()) -> pl.DataFrame:
    """An up-to-date listing as one frame."""
    store.catch_up(collection)
    return pl.concat([collection.empty(), *store.scan(collection, where)])
