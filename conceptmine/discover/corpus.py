"""The text that discovery reads: articles, lines of plain text, or the store's own queries and titles."""

import os
from functools import partial
from pathlib import Path
from typing import Literal

import polars as pl

from discovery.words import find_words
from miner.errors import ConceptMineError
from miner.languages import chinese
from miner.logs import Input, Inputs, ReadOptions, read_articles
from miner.logs.articles import MAX_ARTICLE_BYTES
from miner.logs.formats.text import blocks_of, utf8_chunks
from miner.logs.inputs import File, each_input, resolve
from miner.text import tidy
from miner.tokens import Segmenter
from streaming.counts import add_up, unpack, with_audience
from streaming.documents import DOCUMENTS
from streaming.models import current_model
from streaming.publishing import IS_PUBLIC
from streaming.queries import QUERIES
from streaming.store import Store, read_all
from tagger.word_sequences import whole_texts

CORPUS = pl.Schema({"id": pl.String(), "title": pl.String(), "text": pl.String(), "topic": pl.String()})

SegmenterName = Literal["dictionary", "corpus"]


def read_corpus(corpus: Inputs | None, store: Store, options: ReadOptions | None) -> pl.DataFrame:
    """Documents in the `CORPUS` schema, with title and text also together as `whole`."""
    if corpus is None:
        parts = [_stored_texts(store)]
    else:
        parts = [_read(given, options or ReadOptions()) for given in each_input(corpus)]
    documents = pl.concat([pl.DataFrame(schema=CORPUS), *parts], how="diagonal").select(CORPUS.names())
    return documents.with_columns(whole=whole_texts(documents["title"], documents["text"]))


def segmenter_for(name: SegmenterName, texts: pl.Series, store: Store) -> Segmenter:
    if name == "corpus":
        return find_words(texts).lexicon.segment
    if name != "dictionary":
        raise ConceptMineError(f"The segmenter is dictionary or corpus, not {name!r}.")
    return partial(chinese.segment, whole=current_model(store)[1].user_words)


def _read(given: Input, options: ReadOptions) -> pl.DataFrame:
    if isinstance(given, str | os.PathLike) and ".txt" in Path(str(given).lower()).suffixes[-2:]:
        found = resolve(given)
        if len(found) == 1 and isinstance(file := found[0], File) and file.folder is None:
            lines = lines_of(file, options.encoding)
            # Excel's "Unicode text" is a table with the name of a text.
            if not lines.head(1).str.contains(r"\S\t+\S").any():
                return _as_documents(lines, file.name)
    return read_articles(given, options)


def lines_of(file: File, encoding: str) -> pl.Series:
    lines = [pl.Series(dtype=pl.String)]
    for block in blocks_of(file.name, utf8_chunks(file, encoding), MAX_ARTICLE_BYTES):
        for fault in block.faults:
            raise ConceptMineError(f"{file.name} line {fault.line}: {fault.cause}. Mend or remove that line.")
        lines.append(block.lines)
    return pl.concat(lines)


def _as_documents(lines: pl.Series, name: str) -> pl.DataFrame:
    rows = lines.to_frame("text").with_row_index("line", offset=1)
    documents = rows.select(id=pl.format("{}:{}", pl.lit(name), "line"), text=tidy(pl.col("text")))
    documents = documents.filter(pl.col("text") != "")
    if documents.is_empty():
        raise ConceptMineError(f"{name} holds no text.")
    return documents


def _stored_texts(store: Store) -> pl.DataFrame:
    """Each distinct title, and each query that enough users typed for it to be shown."""
    texts = [read_all(store, DOCUMENTS)["title"]]
    store.catch_up(QUERIES)
    for records in store.scan(QUERIES):
        counts = unpack(records, "counts")
        public = with_audience(add_up(counts, ["key"])).filter(IS_PUBLIC)
        texts += [records.join(public, on="key", how="semi")["query"], counts["title"].unique()]
    distinct = pl.concat([each.alias("title") for each in texts]).drop_nulls().unique().sort()
    if distinct.is_empty():
        raise ConceptMineError(
            "The store has no queries or titles to learn from. Name a corpus, or mine a log."
        )
    return distinct.to_frame().with_columns(id="title")
