"""Small typed values that a store holds one of, such as its key or its rules."""

from collections.abc import Callable
from typing import TypeVar

import msgspec
import polars as pl

from streaming.store import ABSENT, Collection, Store, keys_of

STATE = Collection("state", pl.Schema({"value": pl.String()}))

Value = TypeVar("Value")


def read_state(store: Store, name: str, default: Value) -> tuple[Value, int]:
    """The value under this name, as the type of `default`, and its version."""
    record = store.get(STATE, keys_of(name))
    if record.is_empty():
        return default, ABSENT
    return msgspec.json.decode(record["value"].item(), type=type(default)), record["version"].item()


def write_state(store: Store, name: str, value: object, version: int) -> bool:
    """False if another writer has changed the value since it had this version."""
    record = pl.DataFrame([(name, version, msgspec.json.encode(value).decode())], STATE.schema, orient="row")
    return not store.put(STATE, record).has_nulls()


def update_state(store: Store, name: str, default: Value, change: Callable[[Value], Value]) -> Value:
    """Change a value without losing another writer's change. `change` may be called more than once."""
    while True:
        value, version = read_state(store, name, default)
        changed = change(value)
        if changed == value or write_state(store, name, changed, version):
            return changed
