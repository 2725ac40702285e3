"""Articles and queries in, tags out."""

import re
from collections.abc import Sequence

import polars as pl

from tagger.allocation import without_cycle_collection
from tagger.batch import Batch, slices
from tagger.candidates import document_keys, gather
from tagger.cases import Cases
from tagger.entities import Entities
from tagger.mentions import KnownNames
from tagger.packing import unpack
from tagger.queries import QueryReader
from tagger.readings import Reading
from tagger.reporting import report
from tagger.semantic import Encoder, Meanings, Openings
from tagger.signals import judge
from tagger.snapshot import Snapshot
from tagger.tags import ArticleTags, QueryMeaning

# A tag is given when it is more likely right than wrong.
THRESHOLD = 0.5
LATIN = re.compile(r"[\t\n -~£€‘’“”–—À-ÿ]*")


class Tagger:
    """Safe to share between threads. Tags depend on the article and the snapshot, never on the batch."""

    def __init__(
        self, snapshot: Snapshot, *, min_score: float = THRESHOLD, encoder: Encoder | None = None
    ) -> None:
        """With an `encoder`, nearness in meaning counts too."""
        self.snapshot = snapshot
        self.min_score = min_score
        self._model = model = snapshot.model
        self._known = KnownNames(zip(model.members.keys, model.member_names, strict=True))
        self._queries = QueryReader(snapshot, self._known, min_score)
        self.is_semantic = encoder is not None
        self._meanings = None
        if encoder and model.ids:
            self._meanings = Meanings(model.names, unpack(model.openings, Openings), encoder)

    @without_cycle_collection()
    def tag(self, articles: pl.DataFrame) -> list[ArticleTags]:
        """The tags of each `id`, `title` and `text`, in order. A `url` and a `topic` are used if there."""
        tags: list[ArticleTags] = []
        for part in slices(len(text or "") for text in articles["text"].to_list()):
            batch = articles[part]
            cases, entities = self.gather(batch)
            verdicts = judge(cases, self.min_score)
            tags += report(cases, verdicts, entities, self._model, batch["id"].to_list(), self.topics(batch))
        return tags

    def explain(self, queries: Sequence[str]) -> list[QueryMeaning]:
        """The concepts, entities and topic of each query."""
        return self._queries.explain(queries)

    def gather(self, articles: pl.DataFrame) -> tuple[Cases, Entities]:
        """All that speaks for the possible concepts of one batch of articles, before any is judged."""
        pairs = zip(articles["title"].to_list(), articles["text"].to_list(), strict=True)
        batch = Batch([Reading(title or "", text or "") for title, text in pairs], self._model.vocabulary)
        entities = Entities(batch, self._known)
        return gather(batch, entities, document_keys(articles), self._model, self._meanings), entities

    def topics(self, articles: pl.DataFrame) -> list[str | None]:
        """Each article's own topic, or else the classifier's."""
        given = articles["topic"].to_list() if "topic" in articles.columns else [None] * len(articles)
        topics: list[str | None] = [topic or None for topic in given]
        lacking = [row for row, topic in enumerate(topics) if topic is None]
        if len(articles) == len(lacking) == 1 and (classifier := self._queries.classifier):
            whole = "\n".join(articles[name].item() or "" for name in ("title", "text"))
            # The same answer several milliseconds sooner, where both cut the words alike.
            if LATIN.fullmatch(whole):
                return [classifier.predict(whole)]
        if lacking and self.snapshot.topics:
            titles, texts = (articles[name].gather(lacking).fill_null("") for name in ("title", "text"))
            for row, topic in zip(lacking, self.snapshot.topics.predict(titles, texts), strict=True):
                topics[row] = topic
        return topics
