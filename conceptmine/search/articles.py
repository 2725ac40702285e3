"""The documents of the user's index as articles."""

import hashlib
from collections.abc import Sequence

import msgspec
import polars as pl

from conceptmine.search.layout import Layout, values_at
from conceptmine.search.server import Document, Json
from miner.text import as_prose, tidy_column
from streaming.indexing.index import INDEXED, IndexTags

HASH_BYTES = 8
# Stands for something in the field of tags that we did not write.
FOREIGN = b"foreign"


def source_fields(layout: Layout, tags_field: str) -> list[str]:
    return [
        path
        for path in (layout.title, *layout.texts, layout.url, layout.topic, layout.id, tags_field)
        if path
    ]


def as_articles(documents: Sequence[Document], layout: Layout, tags_field: str) -> pl.DataFrame:
    rows = [_row(document, layout, tags_field) for document in documents]
    columns = zip(INDEXED, zip(*rows, strict=True), strict=False)
    articles = pl.DataFrame(dict(columns), INDEXED)
    return articles.with_columns(
        pl.col("url", "topic").str.strip_chars().replace("", None),
        title=tidy_column(articles["title"]),
        text=as_prose(articles["text"]),
    )


def _row(document: Document, layout: Layout, tags_field: str) -> tuple[object, ...]:
    source: Json = msgspec.json.decode(document.source)
    content = (
        next(iter(_values(source, layout.id)), document.id),
        " ".join(_values(source, layout.title)),
        "\n".join(value for path in layout.texts for value in _values(source, path)),
        next(iter(_values(source, layout.url)), None),
        next(iter(_values(source, layout.topic)), None),
    )
    digest = hashlib.blake2b(msgspec.json.encode(content), digest_size=HASH_BYTES).hexdigest()
    return *content, digest, *_present_tags(source.get(tags_field)), document.id, _handle(document)


def _values(source: Json, path: str | None) -> list[str]:
    if path is None:
        return []
    value = source.get(path)
    return [value] if isinstance(value, str) else values_at(source, path)


def _present_tags(value: object) -> tuple[str | None, bytes | None]:
    if value is None:
        return None, None
    try:
        tags = msgspec.convert(value, IndexTags)
    except msgspec.ValidationError:
        return None, FOREIGN
    return tags.hash, msgspec.json.encode(tags)


def _handle(document: Document) -> bytes:
    """The target of a bulk action that applies to this version of this document only."""
    target = {
        "_index": document.index,
        "_id": document.id,
        "if_seq_no": document.seq_no,
        "if_primary_term": document.primary_term,
    }
    return msgspec.json.encode(target if document.routing is None else target | {"routing": document.routing})
