"""The tagged articles in the store. The hierarchy's learned edges are derived from them."""

from collections.abc import Iterator, Sequence

import polars as pl

from streaming.examples import forget_examples
from streaming.revisions import mark_changed
from streaming.store import ABSENT, Collection, Order, Store, Where, keys_of, read_all
from tagger.tags import TAGS, ArticleTags, as_frame

TAGGED = Collection(
    "articles",
    pl.Schema(
        {
            **{name: dtype for name, dtype in TAGS.items() if name != "id"},
            # The ids of its concepts and of their broader ones, with spaces between. Null if it has none.
            "concept_ids": pl.String(),
            # Its best tag's.
            "score": pl.Float64(),
        }
    ),
    listed=("concept_ids", "score", "topic"),
    index=("score", "concept_ids"),
)


def record_tags(store: Store, tags: Sequence[ArticleTags] | pl.DataFrame) -> int:
    """Store these articles' tags in place of their earlier ones. Returns how many were new or different."""
    frame = tags if isinstance(tags, pl.DataFrame) else as_frame(tags)
    concepts = pl.col("concepts")
    ids = pl.concat_list(concepts.list.eval(pl.element().struct.field("id")), "broader")
    records = frame.rename({"id": "key"}).unique("key", keep="last", maintain_order=True)
    records = records.with_columns(
        concept_ids=ids.list.join(" ").replace("", None),
        score=concepts.list.first().struct.field("score"),
    )
    changed = _changed(store, records)
    count = len(changed)
    while not changed.is_empty():
        changed = _changed(store, changed.filter(store.put(TAGGED, changed).is_null()))
    if count:
        mark_changed(store, "articles")
    return count


def forget_articles(store: Store, ids: Sequence[str]) -> int:
    """Remove these articles, and with them the edges that they stood for. Returns how many were stored."""
    stored = store.get(TAGGED, keys_of(*ids))
    count = len(stored)
    while not stored.is_empty():
        store.delete(TAGGED, stored)
        stored = store.get(TAGGED, stored["key"])
    if count:
        mark_changed(store, "articles")
    forget_examples(store, ids)
    return count


def read_tags(store: Store, ids: Sequence[str]) -> pl.DataFrame:
    """The stored ones among these articles, in the `TAGS` schema and in any order."""
    return _as_tags(store.get(TAGGED, keys_of(*ids)))


def scan_tags(store: Store) -> Iterator[pl.DataFrame]:
    """All stored articles, in batches in the `TAGS` schema."""
    store.catch_up(TAGGED)
    return map(_as_tags, store.scan(TAGGED))


def articles_of(store: Store, concept_id: str, *, limit: int, offset: int = 0) -> pl.DataFrame:
    """A page of the articles of a concept or of a narrower one, the most surely tagged first."""
    order = Order("score", descending=True)
    return _as_tags(store.page(TAGGED, _holding(concept_id), order, limit=limit, offset=offset))


def count_articles(store: Store, concept_id: str | None = None) -> int:
    """Those of a concept and of its narrower ones, or else all that are stored."""
    return store.count(TAGGED, [] if concept_id is None else _holding(concept_id))


def count_tagged(store: Store) -> int:
    """The stored articles that have a concept."""
    return store.count(TAGGED, [Where("score", ">=", 0.0)])


def article_counts(store: Store) -> pl.DataFrame:
    """`count_articles` as `articles` for each concept `id` that has any, in one pass."""
    ids = pl.col("concept_ids").str.split(" ").explode().drop_nulls().alias("id")
    pairs = read_all(store, TAGGED.only("score", "concept_ids"), [Where("score", ">=", 0.0)]).select(ids)
    return pairs.group_by("id").agg(articles=pl.len().cast(pl.Int64))


def _holding(concept_id: str) -> list[Where]:
    return [Where("concept_ids", "contains", concept_id)]


def _as_tags(records: pl.DataFrame) -> pl.DataFrame:
    return records.rename({"key": "id"}).select(TAGS.names())


def _changed(store: Store, records: pl.DataFrame) -> pl.DataFrame:
    """Those records that differ from the stored ones, with the stored versions."""
    content = pl.struct(*TAGGED.fields).struct.json_encode()
    stored = store.get(TAGGED, records["key"]).select("key", "version", stored=content)
    both = records.select("key", *TAGGED.fields).join(stored, on="key", how="left", maintain_order="left")
    if not stored.is_empty():
        both = both.filter(content.ne_missing(pl.col("stored")))
    return both.with_columns(pl.col("version").fill_null(ABSENT)).select(TAGGED.schema.names())
