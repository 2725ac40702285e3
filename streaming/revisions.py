"""Marks that change whenever some part of a store does, so that a reader can tell cheaply."""

import secrets
from typing import Literal

from streaming.state import read_state, write_state
from streaming.store import Store

Part = Literal["library", "examples", "articles"]


def revision_of(store: Store, part: Part) -> str:
    """Read it before the records that it stands for."""
    return read_state(store, f"{part} revision", "")[0]


def mark_changed(store: Store, part: Part) -> None:
    """Call it after the change. Losing a race is harmless: the winner's mark is later than the change too."""
    name = f"{part} revision"
    write_state(store, name, secrets.token_hex(8), read_state(store, name, "")[1])
