"""From articles on one topic to their tags on another."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import polars as pl

from miner.logs import ARTICLES, ReadOptions, title_lookup
from miner.logs.messages import read_article_messages
from streaming.articles import forget_articles, record_tags
from streaming.documents import add_titles
from streaming.examples import study
from streaming.kafka.clicks import LETTERS, as_letters
from streaming.kafka.messages import Messages
from streaming.kafka.writing import Outgoing
from streaming.pacing import Pace
from streaming.snapshot import is_current, make_tagger
from streaming.store import Store
from tagger.tagging import Tagger

# Bounds the memory that tagging takes.
BATCH_ARTICLES = 2_000
# Under traffic the library never stops changing, and each new snapshot has to be learned.
SNAPSHOT_SECONDS = 10


@dataclass(frozen=True)
class ReadArticles:
    articles: pl.DataFrame
    """The last version of each."""
    deleted: list[str]
    dead_letters: pl.DataFrame


def read_articles(batch: Sequence[Messages], options: ReadOptions) -> ReadArticles:
    read, letters = (
        [pl.DataFrame(schema={**ARTICLES, "is_deleted": pl.Boolean()})],
        [pl.DataFrame(schema=LETTERS)],
    )
    for messages in batch:
        articles, dropped = read_article_messages(messages.keys, messages.payloads, messages.offsets, options)
        read.append(articles)
        letters.append(as_letters(messages, dropped))
        messages.keep_only_offsets()
    latest = pl.concat(read).unique("id", keep="last", maintain_order=True)
    deleted = latest.filter("is_deleted")["id"].to_list()
    return ReadArticles(latest.filter(is_deleted=False).drop("is_deleted"), deleted, pl.concat(letters))


class ArticleTagger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._tagger: Tagger | None = None
        self._pace = Pace(SNAPSHOT_SECONDS)

    def tag(self, read: ReadArticles) -> list[Outgoing]:
        """Record the articles' titles and tags in the store. Returns the messages for the topic of tags."""
        forget_articles(self._store, read.deleted)
        outgoing: list[Outgoing] = [(article.encode(), None) for article in read.deleted]
        if read.articles.is_empty():
            return outgoing
        add_titles(self._store, title_lookup(read.articles))
        study(self._store, [read.articles])
        tagger = self._recent_tagger()
        for articles in read.articles.iter_slices(BATCH_ARTICLES):
            tags = tagger.tag(articles)
            record_tags(self._store, tags)
            outgoing += [(each.id.encode(), msgspec.json.encode(each)) for each in tags]
        return outgoing

    def _recent_tagger(self) -> Tagger:
        if self._tagger is None or (
            self._pace.is_due() and not is_current(self._store, self._tagger.snapshot)
        ):
            with self._pace.running():
                self._tagger = make_tagger(self._store)
        return self._tagger
