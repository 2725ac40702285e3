"""What the store keeps of the articles' texts, for the next snapshot to learn from.

That is the opening of each concept's most clicked articles, and of an even sample of all articles. The
sample is renewed only when much of it would change, so that one more article leaves all tags as they are.
"""

import hashlib
import heapq
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from streaming.revisions import mark_changed
from streaming.served import load_served
from streaming.store import ABSENT, Collection, Store, Where, keys_of, read_all
from streaming.stored_models import StoredModel
from tagger.candidates import document_keys
from tagger.examples import Example, title_key
from tagger.readings import OPENING_CHARACTERS
from tagger.snapshot import place_in

# Enough to hold a few articles of any concept that has one in 500, and to be read in two seconds.
SAMPLE_SIZE = 3_000
RENEWED_SHARE = 0.05

CLICKED_ARTICLES = Collection(
    "examples", pl.Schema(dict.fromkeys(Example.__struct_fields__, pl.String())), listed=("id",)
)


@dataclass(frozen=True)
class Sample:
    articles: dict[str, Example | None]
    """By id. None stands for an article that has been removed."""


_SAMPLE = StoredModel("article sample", Sample)
_WAITING = StoredModel("changes to the article sample", Sample)


def study(store: Store, batches: Iterable[pl.DataFrame]) -> None:
    """Keep the openings of clicked articles and of a sample of the rest. Call it before `load_snapshot`.

    Batches have `id`, `title` and `text`, and may have `url` and `topic`. Studying an article again
    changes nothing.
    """
    served = load_served(store)
    documents, titles = served.wanted_documents, served.wanted_titles
    drawn = _as_rows(pl.DataFrame(schema=CLICKED_ARTICLES.fields))
    for batch in batches:
        rows = _as_rows(batch)
        drawn = pl.concat([drawn, rows]).unique("id", keep="last").bottom_k(SAMPLE_SIZE, by="lot")
        wanted = [_among(documents, keys) for keys in document_keys(batch)]
        if titles:
            for keys, title in zip(wanted, rows["title"].to_list(), strict=True):
                keys += _among(titles, [title_key(title)])
        examples = _as_examples(rows.filter(list(map(bool, wanted))))
        clicked = zip(filter(None, wanted), examples, strict=True)
        _save_clicked(store, {key: example for keys, example in clicked for key in keys})
    _offer(store, {example.id: example for example in _as_examples(drawn)})


def forget_examples(store: Store, ids: Sequence[str]) -> None:
    clicked = read_all(store, CLICKED_ARTICLES, [Where("id", "in", list(ids))])
    if not clicked.is_empty():
        store.delete(CLICKED_ARTICLES, clicked)
        mark_changed(store, "examples")
    held = _load(store, _SAMPLE) | _load(store, _WAITING)
    _offer(store, {id_: None for id_ in ids if id_ in held})


def read_sample(store: Store) -> list[Example]:
    return [example for example in _load(store, _SAMPLE).values() if example]


def read_clicked(store: Store, keys: Sequence[str]) -> dict[str, Example]:
    records = store.get(CLICKED_ARTICLES, keys_of(*keys)).sort("key")
    return {key: Example(*fields) for key, _, *fields in records.iter_rows()}


def _among(ordered: list[str], keys: list[str]) -> list[str]:
    return [key for key in keys if place_in(ordered, key) < len(ordered)]


def _as_rows(articles: pl.DataFrame) -> pl.DataFrame:
    """The fields of an `Example`, and its `lot`."""
    text = pl.col("text").fill_null("").str.head(OPENING_CHARACTERS)
    topic = pl.col("topic") if "topic" in articles.columns else pl.lit(None).alias("topic")
    rows = articles.select("id", pl.col("title").fill_null(""), text, topic).cast(pl.String)
    return rows.with_columns(pl.Series("lot", list(map(_lot, rows["id"].to_list())), pl.Binary))


def _as_examples(rows: pl.DataFrame) -> list[Example]:
    return [Example(*row) for row in rows.drop("lot").iter_rows()]


def _lot(id_: str) -> bytes:
    """The articles with the smallest are drawn, which does not depend on the order in which they came."""
    return hashlib.blake2s(id_.encode()).digest()


def _draw(articles: Mapping[str, Example | None]) -> dict[str, Example | None]:
    present = (id_ for id_, example in articles.items() if example)
    return {id_: articles[id_] for id_ in heapq.nsmallest(SAMPLE_SIZE, present, key=_lot)}


def _load(store: Store, stored: StoredModel[Sample]) -> dict[str, Example | None]:
    sample = stored.load(store)
    return sample.articles if sample else {}


def _offer(store: Store, articles: Mapping[str, Example | None]) -> None:
    if not articles:
        return
    sample, waiting = _load(store, _SAMPLE), _load(store, _WAITING)
    renewed = _draw({**sample, **waiting, **articles})
    changes = {id_: example for id_, example in renewed.items() if sample.get(id_) != example}
    changes |= {
        id_: None for id_, example in {**waiting, **articles}.items() if not example and id_ in sample
    }
    if len(changes) > RENEWED_SHARE * len(sample):
        _SAMPLE.save(store, Sample(renewed))
        mark_changed(store, "examples")
        changes = {}
    if changes != waiting:
        _WAITING.save(store, Sample(changes))


def _save_clicked(store: Store, examples: dict[str, Example]) -> None:
    stored = store.get(CLICKED_ARTICLES, keys_of(*examples))
    known = {key: (version, Example(*fields)) for key, version, *fields in stored.iter_rows()}
    rows = []
    for key, example in examples.items():
        version, earlier = known.get(key, (ABSENT, None))
        # Of several articles with one title, the same one must win whatever their order.
        if earlier is None or (example != earlier and example.id <= earlier.id):
            rows.append((key, version, example.id, example.title, example.text, example.topic))
    if rows:
        # If another writer comes first, its reading of the article is as good.
        store.put(CLICKED_ARTICLES, pl.DataFrame(rows, CLICKED_ARTICLES.schema, orient="row"))
        mark_changed(store, "examples")
