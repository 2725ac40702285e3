"""The titles of the documents that clicks name by id or URL."""

from collections.abc import Iterable

import polars as pl

from miner.clicks import ClickSource, ReadReport
from miner.logs.articles import open_articles
from miner.logs.cleaning import documents
from miner.logs.formats.text import InvalidBytesError
from miner.logs.inputs import Inputs
from miner.logs.options import ReadOptions
from miner.logs.sources import LogSource
from miner.logs.urls import canonical_urls

_IS_URL = r"^(?i:https?://|www\.)"


def read_beside(
    articles: Inputs, options: ReadOptions | None = None, *, with_text: bool = True
) -> tuple[pl.DataFrame, ReadReport]:
    """The articles passed beside logs that were opened with `options`."""
    source = open_articles(articles, (options or ReadOptions()).for_articles())
    try:
        known = pl.concat(batch if with_text else batch.drop("text") for batch in source.batches())
    except InvalidBytesError as error:
        raise InvalidBytesError(error.place, error.encoding, "--articles-encoding") from error
    return known, source.report


def read_titles(
    articles: Inputs, logs: Iterable[ClickSource], options: ReadOptions | None = None
) -> tuple[pl.DataFrame, ReadReport]:
    """The `title_lookup` of the articles beside `logs`. Their texts are never all in memory."""
    known, report = read_beside(articles, options, with_text=False)
    return title_lookup(known, logs), report


def title_lookup(articles: pl.DataFrame, logs: Iterable[ClickSource] = ()) -> pl.DataFrame:
    """A `title` for each `document`: an article's id, its URL, and its path if no other has the same.

    A click with both an id and a URL goes by its id. Pass the `logs` to give such ids a title
    too, when the articles know only the URL.
    """
    titled = articles.filter(pl.col("title") != "")
    address = pl.coalesce("url", pl.when(pl.col("id").str.contains(_IS_URL)).then("id"))
    by_url = titled.select(document=address, title="title").drop_nulls()
    by_url = by_url.with_columns(canonical_urls(by_url["document"]))
    path = pl.col("document").str.replace("^[^/?]*/?", "/")
    by_path = by_url.with_columns(path).unique().filter(pl.col("document").is_unique())
    lookup = _last_of_each([by_path, by_url, titled.select(document="id", title="title")])
    aliases = [
        _ids_of_known_urls(log, lookup)
        for log in logs
        if isinstance(log, LogSource) and {"doc_id", "url"} <= log.columns.keys() and not by_url.is_empty()
    ]
    return _last_of_each([*aliases, lookup])


def _last_of_each(lookups: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(lookups).drop_nulls().unique("document", keep="last", maintain_order=True)


def _ids_of_known_urls(log: LogSource, lookup: pl.DataFrame) -> pl.DataFrame:
    found = [lookup.clear()]
    for fields in log.fields():
        if not {"doc_id", "url"} <= set(fields.columns):
            continue
        pairs = fields.select("doc_id", "url").drop_nulls().unique(maintain_order=True)
        nothing = pairs["url"].clear(pairs.height)
        both = pl.DataFrame(
            {
                "id": documents(pairs["doc_id"], nothing, log.options),
                "document": documents(nothing, pairs["url"], log.options),
            }
        )
        known = both.join(lookup, on="document", maintain_order="left")
        found.append(known.select(document="id", title="title"))
    return _last_of_each(found)
