"""A store to rehearse on, for a dry run: it reads like the real one, and its writes are thrown away."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from conceptmine.storage.sqlite import SqliteStore
from streaming.store import ABSENT, Collection, Order, Store, Where


class RehearsalStore:
    """A collection is copied to a temporary file when it is first written to, and is used there after."""

    def __init__(self, real: Store) -> None:
        self._real = real
        self._folder = tempfile.TemporaryDirectory(prefix="conceptmine-")
        self._scratch = SqliteStore(Path(self._folder.name) / "rehearsal.db")
        self._copied: set[str] = set()

    def get(self, collection: Collection, keys: pl.Series) -> pl.DataFrame:
        return self._holder(collection).get(collection, keys)

    def put(self, collection: Collection, records: pl.DataFrame) -> pl.Series:
        return self._scratch.put(collection, self._with_scratch_versions(collection, records))

    def delete(self, collection: Collection, records: pl.DataFrame) -> None:
        self._scratch.delete(collection, self._with_scratch_versions(collection, records))

    def page(
        self,
        collection: Collection,
        where: Sequence[Where] = (),
        order: Order | None = None,
        *,
        limit: int,
        offset: int = 0,
    ) -> pl.DataFrame:
        return self._holder(collection).page(collection, where, order, limit=limit, offset=offset)

    def scan(self, collection: Collection, where: Sequence[Where] = ()) -> Iterator[pl.DataFrame]:
        return self._holder(collection).scan(collection, where)

    def count(self, collection: Collection, where: Sequence[Where] = ()) -> int:
        return self._holder(collection).count(collection, where)

    def catch_up(self, collection: Collection) -> None:
        self._holder(collection).catch_up(collection)

    def close(self) -> None:
        self._scratch.close()
        self._folder.cleanup()

    def _holder(self, collection: Collection) -> Store:
        return self._scratch if collection.name in self._copied else self._real

    def _with_scratch_versions(self, collection: Collection, records: pl.DataFrame) -> pl.DataFrame:
        """There is one writer, so a record that was read, from either store, is still current."""
        if collection.name not in self._copied and not records.is_empty():
            self._real.catch_up(collection)
            for batch in self._real.scan(collection):
                self._scratch.put(collection, batch.with_columns(version=pl.lit(ABSENT, pl.Int64)))
            self._copied.add(collection.name)
        stored = self._scratch.get(collection, records["key"]).select("key", stored="version")
        version = pl.when(pl.col("version") != ABSENT).then("stored").fill_null(ABSENT)
        both = records.join(stored, on="key", how="left", maintain_order="left")
        return both.with_columns(version=version).drop("stored")
