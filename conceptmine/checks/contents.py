"""What a store of either kind holds."""

from conceptmine.checks.check import Check, Checks
from conceptmine.settings import Settings
from streaming.concepts import CONCEPTS
from streaming.expiry import why_held_back
from streaming.learning import why_train
from streaming.store import Store


def check_contents(store: Store, settings: Settings, *, is_streamed: bool) -> Checks:
    yield Check("store", "ok", f"{settings.store} can be read. Concepts in it: {store.count(CONCEPTS):,}.")
    if is_streamed and (cause := why_held_back(store, settings.window_days)):
        yield Check("window", "fix", cause)
    if cause := why_train(store):
        yield Check("model", "note", cause)
