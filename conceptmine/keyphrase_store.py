"""What keyphrase extraction keeps in the store, and what it takes from the library."""

import base64
from collections.abc import Mapping

import msgspec
import polars as pl

from streaming.concepts import CONCEPTS, IS_SERVED
from streaming.kept import KeptList
from streaming.revisions import revision_of
from streaming.store import ABSENT, Collection, Store, keys_of, read_all
from tagger.keyphrases.answers import Answer
from tagger.keyphrases.filter import Filter
from tagger.keyphrases.ranker import Ranker
from tagger.keyphrases.vocabulary import Language

# The key is the language.
FILTERS = Collection("keyphrase_filters", pl.Schema({"base64": pl.String()}))
ANSWERS = Collection("keyphrase_answers", pl.Schema({"json": pl.String()}))
_LIBRARY_PHRASES = KeptList("phrases of the library", list[str])


def load_ranker(store: Store) -> Ranker:
    """The default method, with all that `train` and `teach` have added to it."""
    saved = store.get(FILTERS, keys_of(*Language)).select("key", "base64").rows()
    answers = read_all(store, ANSWERS).sort("key")["json"]
    return Ranker(
        {Language(language): Filter.from_bytes(base64.b64decode(text)) for language, text in saved},
        [msgspec.json.decode(answer, type=Answer) for answer in answers],
    )


def save_filters(store: Store, filters: Mapping[Language, Filter]) -> None:
    for language, learned in filters.items():
        _replace(store, FILTERS, language.value, base64.b64encode(learned.to_bytes()).decode())


def save_answer(store: Store, answer: Answer) -> None:
    key = f"{answer.question.document:x}-{answer.question.cues['phrase']:x}"
    _replace(store, ANSWERS, key, msgspec.json.encode(answer).decode())


def forget(store: Store, collection: Collection) -> int:
    """Remove all records of a kind. Returns how many there were."""
    records = read_all(store, collection)
    if not records.is_empty():
        store.delete(collection, records)
    return records.height


def library_phrases(store: Store) -> list[str]:
    """The names and public variants of the published and approved concepts."""
    return _LIBRARY_PHRASES.get(store, revision_of(store, "library"), lambda: _read_phrases(store))


def _read_phrases(store: Store) -> list[str]:
    names = CONCEPTS.only("status", "concept", "public_variants")
    served = read_all(store, names, [IS_SERVED])
    spellings = pl.concat([served["concept"], served["public_variants"].explode()])
    return spellings.drop_nulls().unique(maintain_order=True).to_list()


def _replace(store: Store, collection: Collection, key: str, value: str) -> None:
    while True:
        version = next(iter(store.get(collection, keys_of(key))["version"]), ABSENT)
        record = pl.DataFrame([(key, version, value)], collection.schema, orient="row")
        if not store.put(collection, record).has_nulls():
            return
