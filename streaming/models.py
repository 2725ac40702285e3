"""The miner's model in the store: versioned, so that every worker mines with the same one."""

import base64
import secrets
import time
from collections.abc import Callable
from dataclasses import replace

import polars as pl

from miner.errors import ConceptMineError
from miner.model import MinerModel, shipped_model
from streaming.rules import ModelVersion, Rules, read_rules, update_rules
from streaming.store import ABSENT, Collection, Store, keys_of

MODELS = Collection("models", pl.Schema({"base64": pl.String()}))

# How many trainings can be rolled back. A nightly job would otherwise fill the store with models.
EARLIER_MODELS_KEPT = 5

# The model last used by this process, by its key. Keys are random, so no two stores share one.
_loaded: dict[str, MinerModel] = {}


def current_model(store: Store) -> tuple[ModelVersion, MinerModel]:
    version = read_rules(store).model
    model = _load(store, version)
    while model is None:
        # Another process replaced the model between the two reads.
        missing, version = version, read_rules(store).model
        if version == missing:
            raise ConceptMineError(
                f"The store is damaged: it lacks model {version.number}. Restore a backup."
            )
        model = _load(store, version)
    return version, model


def install(
    store: Store, model: MinerModel, successor_of: ModelVersion, *, keep_earlier: bool = False
) -> bool:
    """Make this the model, unless `successor_of` is no longer the current one. Its sizes carry over."""

    def history(rules: Rules) -> tuple[ModelVersion, ...]:
        kept = (*rules.earlier_models, rules.model) if keep_earlier else rules.earlier_models
        return kept[-EARLIER_MODELS_KEPT:]

    return _switch(store, model, successor_of, history)


def change_model(store: Store, change: Callable[[MinerModel], MinerModel]) -> MinerModel:
    """Edit the user's own part of the model without losing another process's change."""
    while True:
        version, model = current_model(store)
        changed = change(model)
        same = (changed.user_patterns, changed.user_words) == (model.user_patterns, model.user_words)
        if same or install(store, changed, version):
            return changed


def roll_back(store: Store) -> None:
    """Restore the model that the last training replaced. The user's patterns and words stay as they are."""
    version, model = current_model(store)
    earlier_models = read_rules(store).earlier_models
    if not earlier_models:
        raise ConceptMineError("There is no earlier model to go back to: no training has replaced one.")
    earlier = _load(store, earlier_models[-1])
    if earlier is not None:
        restored = replace(earlier, user_patterns=model.user_patterns, user_words=model.user_words)
        sizes = replace(earlier_models[-1], number=version.number)
        if _switch(store, restored, sizes, lambda rules: rules.earlier_models[:-1]):
            return
    raise ConceptMineError("Another process changed the model meanwhile. Nothing was rolled back.")


def _load(store: Store, version: ModelVersion) -> MinerModel | None:
    if version.key is None:
        return shipped_model()
    if (model := _loaded.get(version.key)) is not None:
        return model
    record = store.get(MODELS, keys_of(version.key))
    if record.is_empty():
        return None
    return _remember(version.key, MinerModel.from_bytes(base64.b64decode(record["base64"].item())))


def _remember(key: str, model: MinerModel) -> MinerModel:
    _loaded.clear()
    _loaded[key] = model
    return model


def _switch(
    store: Store, model: MinerModel, base: ModelVersion, history: Callable[[Rules], tuple[ModelVersion, ...]]
) -> bool:
    key = secrets.token_hex(8)
    record = {"key": key, "version": ABSENT, "base64": base64.b64encode(model.to_bytes()).decode()}
    store.put(MODELS, pl.DataFrame([record], MODELS.schema))
    known = {key}

    def switched(rules: Rules) -> Rules:
        known.update(_keys_in(rules))
        if rules.model.number != base.number:
            return rules
        version = replace(base, number=base.number + 1, key=key)
        return replace(rules, model=version, earlier_models=history(rules), trained_at=time.time()).needing(
            "model"
        )

    rules = update_rules(store, switched)
    store.delete(MODELS, store.get(MODELS, keys_of(*known - _keys_in(rules))))
    _remember(key, model)
    return rules.model.key == key


def _keys_in(rules: Rules) -> set[str]:
    return {version.key for version in (rules.model, *rules.earlier_models) if version.key}
