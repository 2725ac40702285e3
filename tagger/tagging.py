"""Articles and queries in, tags out."""

from collections.abc import Sequence

import polars as pl

from tagger.snapshot import Snapshot
from tagger.tags import ArticleTags, ConceptTag, QueryMeaning

# A tag is given when it is more likely right than wrong.
THRESHOLD = 0.5
LONGEST_NAME = 6


class Tagger:
    """Safe to share between threads. Tags depend on the article and the snapshot, never on the batch."""

    def __init__(self, snapshot: Snapshot, *, min_score: float = THRESHOLD) -> None:
        self.snapshot = snapshot
        self.min_score = min_score
        self._ids = {name.lower(): id_ for id_, name in snapshot.names.items()}

    def tag(self, articles: pl.DataFrame) -> list[ArticleTags]:
        """The tags of each `id`, `title` and `text`, in order. A `topic`, if there is one, is kept."""
        return [
            ArticleTags(row["id"], row["title"], self._named(row["title"]), [], [], row.get("topic"), [])
            for row in articles.iter_rows(named=True)
        ]

    def explain(self, queries: Sequence[str]) -> list[QueryMeaning]:
        return [QueryMeaning(query, self._named(query), [], [], None) for query in queries]

    def _named(self, text: str) -> list[ConceptTag]:
        words = text.lower().split()
        spans = (
            " ".join(words[start : start + size])
            for size in range(LONGEST_NAME, 0, -1)
            for start in range(len(words) - size + 1)
        )
        found = {self._ids[span]: span for span in spans if span in self._ids}
        return [ConceptTag(id_, self.snapshot.names[id_], 0.9, "name", span) for id_, span in found.items()]
