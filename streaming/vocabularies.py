"""The words that a topic model has found to belong with a concept."""

import polars as pl

from streaming.store import ABSENT, Collection, Store, keys_of

VOCABULARIES = Collection(
    "vocabularies", pl.Schema({"words": pl.List(pl.String()), "probabilities": pl.List(pl.Float64())})
)


def concept_vocabulary(store: Store, concept_id: str) -> dict[str, float]:
    """Each word with its probability, the most telling first. Empty if the concept was never expanded."""
    record = store.get(VOCABULARIES, keys_of(concept_id)).select("words", "probabilities")
    return dict(record.explode("words", "probabilities").drop_nulls().iter_rows())


def save_vocabulary(store: Store, concept_id: str, words: dict[str, float]) -> None:
    while True:
        version = store.get(VOCABULARIES, keys_of(concept_id))["version"].first() or ABSENT
        row = concept_id, version, list(words), list(words.values())
        if not store.put(VOCABULARIES, pl.DataFrame([row], VOCABULARIES.schema, orient="row")).has_nulls():
            return
