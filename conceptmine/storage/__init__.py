"""The back ends of `streaming.store.Store`."""

import os
from contextlib import closing
from pathlib import Path

from conceptmine.search.address import StoreUrl
from miner.errors import ConceptMineError
from streaming.store import Store

# Raise it with any change that an older release would misread.
FORMAT_VERSION = 1

StoreLocation = str | os.PathLike[str] | None
"""Where a store is. None stands for the `store` setting."""


def locate_store(location: StoreLocation = None) -> str:
    """A path, or a `StoreUrl`. Either is safe to print."""
    place = None if location is None else os.fspath(location)
    if isinstance(place, StoreUrl) or (place is not None and "://" not in place):
        return place
    from conceptmine.settings import load_settings

    return load_settings(store=place).store


def open_store(location: StoreLocation = None) -> closing[Store]:
    """Use as `with open_store(path_or_url) as store`. A new store comes into being with its first record."""
    place = locate_store(location)
    if isinstance(place, StoreUrl):
        from conceptmine.storage.search import SearchStore

        return closing(SearchStore(place.address))
    from conceptmine.storage.sqlite import SqliteStore

    return closing(SqliteStore(Path(place).expanduser()))


def check_format(version: int, place: object) -> None:
    if version > FORMAT_VERSION:
        raise ConceptMineError(
            f"The store {place} was written by a newer conceptmine: its format is {version}, "
            f"and this release reads up to {FORMAT_VERSION}. Upgrade conceptmine."
        )
