"""Models that a store holds one of, such as its topic classifier: versioned, and loaded once a process."""

import base64
import secrets
from dataclasses import dataclass
from typing import Generic, TypeVar

import polars as pl

from miner.errors import ConceptMineError
from streaming.models import MODELS
from streaming.state import read_state, write_state
from streaming.store import ABSENT, Store, keys_of
from tagger.packing import pack, unpack

Model = TypeVar("Model")

# A record stays well within what a search server takes in one request.
BYTES_PER_PART = 4 << 20


@dataclass(frozen=True)
class Version:
    number: int = 0
    """Rises with each change. Zero until a model is saved."""
    parts: tuple[str, ...] = ()
    """The keys of the model's records. They are random, so no two stores share one."""


class StoredModel(Generic[Model]):
    def __init__(self, name: str, kind: type[Model]) -> None:
        self._name = name
        self._kind = kind
        self._loaded: tuple[Version, Model | None] = Version(), None

    def version(self, store: Store) -> Version:
        return read_state(store, self._name, Version())[0]

    def load(self, store: Store) -> Model | None:
        """One small read, and the same object, for as long as the model has not changed."""
        version = self.version(store)
        loaded, model = self._loaded
        while version.parts and version != loaded:
            parts = store.get(MODELS, keys_of(*version.parts)).sort("key")
            if len(parts) == len(version.parts):
                model = unpack(b"".join(parts["base64"].str.decode("base64")), self._kind)
                self._loaded = version, model
                return model
            # Another process replaced the model between the two reads.
            missing, version = version, self.version(store)
            if version == missing:
                raise ConceptMineError(f"The store is damaged: it lacks its {self._name}. Train again.")
        return model if version.parts else None

    def save(self, store: Store, model: Model | None) -> int:
        """Replace the model, or with None remove it. Readers get all of the old one or all of the new."""
        content = b"" if model is None else pack(model)
        prefix = secrets.token_hex(8)
        parts = {
            f"{prefix}-{start:012}": base64.b64encode(content[start : start + BYTES_PER_PART]).decode()
            for start in range(0, len(content), BYTES_PER_PART)
        }
        for key, part in parts.items():
            store.put(MODELS, pl.DataFrame([(key, ABSENT, part)], MODELS.schema, orient="row"))
        while True:
            old, record_version = read_state(store, self._name, Version())
            if write_state(store, self._name, Version(old.number + 1, tuple(parts)), record_version):
                store.delete(MODELS, store.get(MODELS, keys_of(*old.parts)))
                return old.number + 1
