"""Tagging batches of an index's articles, and writing the tags that differ from those they have."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from itertools import compress

import msgspec
import polars as pl

from miner.logs.articles import EMPTY_ARTICLE, LONG_ARTICLE, MAX_ARTICLE_CHARACTERS
from miner.logs.cleaning import LONG_TITLE, MAX_TITLE_CHARACTERS
from streaming.articles import record_tags
from streaming.indexing.index import ArticleIndex, IndexTags, Written
from streaming.store import Store
from tagger.partner import tag_all
from tagger.tagging import Tagger
from tagger.tags import ArticleTags

# With more digits, each small shift in the library would rewrite many documents.
SCORE_DIGITS = 2
# How often an article that others keep editing is read again, before it is left to the next round.
MOST_ATTEMPTS = 5
KEPT_CHANGING = "it was edited again each time its tags were ready"
# Enough to keep the server busy while the next batch is tagged.
WRITES_IN_FLIGHT = 2

WHY_UNTAGGABLE = (
    pl.when(pl.col("text").str.len_chars() > MAX_ARTICLE_CHARACTERS)
    .then(pl.lit(LONG_ARTICLE))
    .when(pl.col("title").str.len_chars() > MAX_TITLE_CHARACTERS)
    .then(pl.lit(LONG_TITLE))
    .when((pl.col("title") == "") & (pl.col("text") == ""))
    .then(pl.lit(EMPTY_ARTICLE))
    .alias("cause")
)


@dataclass
class Tally:
    """What some part of the work came to."""

    examined: int = 0
    """The articles that went through the tagger."""
    written: list[pl.Series] = field(default_factory=list)
    """The ids of those whose tags were new or different."""
    rejected: dict[str, str] = field(default_factory=dict)
    """Why a write failed, by id."""
    untaggable: Counter[str] = field(default_factory=Counter)
    """By cause. They are given empty tags."""
    deleted: int = 0
    """The articles that were deleted or emptied, and so have left the hierarchy."""

    def written_ids(self) -> pl.Series:
        return pl.concat([pl.Series("id", dtype=pl.String), *self.written]).unique(maintain_order=True)


def taggable(articles: pl.DataFrame) -> pl.DataFrame:
    return articles.filter(WHY_UNTAGGABLE.is_null())


def _with_causes(articles: pl.DataFrame) -> pl.DataFrame:
    """With the `cause` for which an article is untaggable, and then without its words."""
    words = pl.when(pl.col("cause").is_null()).then(pl.col("title", "text"))
    return articles.with_columns(WHY_UNTAGGABLE).with_columns(words)


class TagWriter:
    def __init__(self, store: Store, index: ArticleIndex, tagger: Tagger, tally: Tally) -> None:
        self._store = store
        self._index = index
        self._tagger = tagger
        self._tally = tally

    def write(self, batches: Iterable[pl.DataFrame], after_batch: Callable[[int], None]) -> None:
        """`after_batch` is told how many articles each batch had."""
        in_flight: deque[Future[Written]] = deque()
        tagged = tag_all(self._tagger, map(_with_causes, filter(len, batches)))
        with closing(tagged), ThreadPoolExecutor(WRITES_IN_FLIGHT) as writers:
            for articles, tags in tagged:
                changed = self._record(articles, tags)
                if len(in_flight) == WRITES_IN_FLIGHT:
                    self._settle(in_flight.popleft().result())
                in_flight.append(writers.submit(self._index.write, changed))
                after_batch(len(articles))
            for write in in_flight:
                self._settle(write.result())

    def _settle(self, written: Written, attempt: int = 1) -> None:
        self._tally.written.append(pl.Series("id", written.ids, pl.String))
        self._tally.rejected |= written.rejected
        if attempt == MOST_ATTEMPTS:
            self._tally.rejected |= dict.fromkeys(written.edited["id"], KEPT_CHANGING)
        elif not written.edited.is_empty():
            edited = _with_causes(written.edited)
            self._settle(self._index.write(self._record(edited, self._tagger.tag(edited))), attempt + 1)

    def _record(self, articles: pl.DataFrame, tags: list[ArticleTags]) -> pl.DataFrame:
        """Store the tags, and return those articles whose field of tags must change, with the new one.

        The store comes first, since a hash in the index says that all is done.
        """
        causes = articles["cause"]
        self._tally.examined += len(articles)
        self._tally.untaggable.update(causes.drop_nulls())
        fields = [
            IndexTags(hash=digest) if cause else self._as_field(each, digest)
            for each, cause, digest in zip(tags, causes.to_list(), articles["hash"].to_list(), strict=True)
        ]
        new = pl.Series("tags", list(map(msgspec.json.encode, fields)), pl.Binary)
        record_tags(self._store, list(compress(tags, causes.is_null())))
        return articles.with_columns(new).filter(new.ne_missing(articles["tags"]))

    def _as_field(self, tags: ArticleTags, digest: str) -> IndexTags:
        ids = [*(tag.id for tag in tags.concepts), *tags.broader]
        names = self._tagger.snapshot.names
        return IndexTags(
            ids=ids,
            concepts=[names[concept_id] for concept_id in ids],
            scores=[round(tag.score, SCORE_DIGITS) for tag in tags.concepts],
            entities=[entity.name for entity in tags.entities],
            topic=tags.topic,
            hash=digest,
        )
