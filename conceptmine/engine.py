"""Answers for applications, from memory: the Python twin of the HTTP API's reading side."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, Self, TypeVar

import msgspec
import polars as pl

from conceptmine.keyphrase_store import ANSWERS, FILTERS
from conceptmine.keyphrases import load_extractor
from conceptmine.library import Library
from conceptmine.rewriting import Rewrite, Rewriter
from conceptmine.storage import StoreLocation
from miner.errors import ConceptMineError
from streaming.articles import scan_tags
from streaming.concepts import CONCEPTS
from streaming.revisions import revision_of
from streaming.rules import read_rules
from streaming.snapshot import is_current, load_snapshot
from streaming.store import Where, read_all
from tagger import recommendation
from tagger.keyphrases import Document, Extractor, Keyphrase
from tagger.recommendation import Catalogue, Recommendation
from tagger.snapshot import Snapshot
from tagger.tagging import Tagger
from tagger.tags import TAGS, ArticleTags, QueryMeaning, as_frame

Article = Mapping[str, Any]
"""`id`, `title`, `text`, `url` and `topic`, any of which may be left out."""
Tagged = TypeVar("Tagged", ArticleTags, QueryMeaning)

ARTICLE_FIELDS = ("id", "title", "text", "url", "topic")


class UnknownArticle(ConceptMineError):
    pass


class Recommendations(msgspec.Struct, frozen=True):
    articles: list[Recommendation]
    unknown: list[str]
    """The ids given that no tagged article has. They were passed over."""


class Engine:
    """Only published and approved concepts come out of it. Safe to share between threads.

    It reads the store on first use, and then only in `refresh`. Use it in a `with` block, or `close` it.
    """

    def __init__(self, store: StoreLocation = None) -> None:
        self.library = Library(store)
        self._rewriter: Rewriter | None = None
        self._tagger: Tagger | None = None
        self._blocked: frozenset[str] = frozenset()
        self._catalogue: Catalogue | None = None
        self._articles_revision = ""
        self._extractor: Extractor | None = None
        self._extractor_basis: object = None
        self._extracting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.library.close()

    def understand(self, queries: Sequence[str]) -> list[QueryMeaning]:
        """The concepts, entities and topic of each query."""
        meanings = self.tagger.explain([queries] if isinstance(queries, str) else queries)
        return list(map(self._without_blocked, meanings))

    def rewrite(self, query: str, **options: Any) -> Rewrite:
        """A search for the query that also knows its concepts. The options are `Rewriter.rewrite`'s."""
        (meaning,) = self.understand([query])
        assert self._rewriter is not None
        return self._rewriter.rewrite(meaning, **options)

    def tag(self, articles: Iterable[Article]) -> list[ArticleTags]:
        """Unlike `conceptmine.tag`, it stores nothing."""
        rows = [[_text(article.get(name)) for name in ARTICLE_FIELDS] for article in articles]
        frame = pl.DataFrame(rows, dict.fromkeys(ARTICLE_FIELDS, pl.String), orient="row")
        return list(map(self._without_blocked, self.tagger.tag(frame)))

    def keyphrases(self, articles: Iterable[Article], top: int = 10) -> list[list[Keyphrase]]:
        """Those of each article alone, best first."""
        documents = [Document(_text(each.get("title")), _text(each.get("text"))) for each in articles]
        with self._extracting:
            extractor = self._extractor or self._refresh_extractor()
            return list(extractor.extract(documents, top, together=False).keyphrases)

    def recommend(
        self,
        history: Sequence[Article],
        *,
        candidates: Sequence[Article] | None = None,
        limit: int = 10,
        concepts: bool = True,
    ) -> Recommendations:
        """Unread articles, from the `candidates` or else from all that `tag` has stored.

        Each article is known by its `id` or else tagged from its text. One that was read may have a `time`.
        """
        catalogue = self.catalogue
        read, places, unknown = self._tags_of(history, catalogue)
        choice = catalogue
        if candidates is not None:
            offered, _, unknown_offers = self._tags_of(candidates, catalogue)
            choice, unknown = Catalogue(offered, catalogue), unknown + unknown_offers
        times = [_time(history[place].get("time")) for place in places]
        name_of = self.name_of if concepts else _no_name
        chosen = recommendation.recommend(choice, Catalogue(read, catalogue), times, name_of, limit)
        return Recommendations(chosen, unknown)

    def related(self, article: Article, *, limit: int = 10, concepts: bool = True) -> list[Recommendation]:
        """The stored articles most like this one."""
        catalogue = self.catalogue
        tags, _, unknown = self._tags_of([article], catalogue)
        if unknown:
            raise UnknownArticle(f"No tagged article has the id {unknown[0]!r}. Give its title or text too.")
        name_of = self.name_of if concepts else _no_name
        return recommendation.related(catalogue, Catalogue(tags, catalogue), name_of, limit)

    def name_of(self, concept_id: str) -> str | None:
        """None for a concept that is not served."""
        return None if concept_id in self._blocked else self.tagger.snapshot.names.get(concept_id)

    @property
    def tagger(self) -> Tagger:
        return self._tagger or self.use(load_snapshot(self.library.store))

    @property
    def catalogue(self) -> Catalogue:
        return self._catalogue or self.refresh_articles()

    def refresh(self) -> None:
        """Catch up with the store."""
        self.refresh_blocked()
        if not is_current(self.library.store, self.tagger.snapshot):
            self.use(load_snapshot(self.library.store))
        self.refresh_rest()

    def use(self, snapshot: Snapshot) -> Tagger:
        if self._tagger and self._tagger.snapshot.version == snapshot.version:
            self._tagger.snapshot = snapshot
        else:
            self._rewriter, self._tagger = Rewriter(snapshot.model), Tagger(snapshot)
        return self._tagger

    def refresh_blocked(self) -> None:
        """A large library takes a while to learn again, and a block must not wait for that."""
        store, where = self.library.store, [Where("status", "==", "blocked")]
        self._blocked = frozenset(store.page(CONCEPTS, where, limit=store.count(CONCEPTS, where))["key"])

    def refresh_rest(self) -> None:
        """The articles and the keyphrase extractor, if they have been used."""
        if self._catalogue:
            self.refresh_articles()
        if self._extractor:
            self._refresh_extractor()

    def refresh_articles(self) -> Catalogue:
        revision = revision_of(self.library.store, "articles")
        if self._catalogue is None or revision != self._articles_revision:
            tags = pl.concat([pl.DataFrame(schema=TAGS), *scan_tags(self.library.store)])
            self._catalogue, self._articles_revision = Catalogue(tags.sort("id")), revision
        return self._catalogue

    def _refresh_extractor(self) -> Extractor:
        store = self.library.store
        taught = [read_all(store, each)["version"].sort().to_list() for each in (FILTERS, ANSWERS)]
        basis = self.tagger.snapshot.version, read_rules(store).model.number, taught
        if self._extractor is None or basis != self._extractor_basis:
            self._extractor, self._extractor_basis = load_extractor(store, "dictionary"), basis
        return self._extractor

    def _tags_of(
        self, articles: Sequence[Article], catalogue: Catalogue
    ) -> tuple[pl.DataFrame, list[int], list[str]]:
        """The tags of those that can be known, the place of each among the articles, and the others' ids."""
        rows, described, unknown = {}, {}, []
        for place, article in enumerate(articles):
            id_ = _text(article.get("id"))
            if id_ in catalogue.rows:
                rows[place] = catalogue.rows[id_]
            elif article.get("title") or article.get("text"):
                described[place] = article
            else:
                unknown.append(id_)
        new = as_frame(self.tag(described.values()) if described else [])
        tags = pl.concat([catalogue.tags[pl.Series(list(rows.values()), dtype=pl.UInt32)], new])
        places = pl.Series([*rows, *described], dtype=pl.UInt32)
        return tags[places.arg_sort()], places.sort().to_list(), unknown

    def _without_blocked(self, found: Tagged) -> Tagged:
        if not (blocked := self._blocked):
            return found
        replace = msgspec.structs.replace
        return replace(
            found,
            concepts=[tag for tag in found.concepts if tag.id not in blocked],
            broader=[id_ for id_ in found.broader if id_ not in blocked],
            entities=[
                replace(entity, member_of=tuple(id_ for id_ in entity.member_of if id_ not in blocked))
                for entity in found.entities
            ],
        )


def _text(value: object) -> str:
    return "" if value is None else str(value)


def _time(value: datetime | str | None) -> datetime | None:
    try:
        time = datetime.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise ConceptMineError(f"{value!r} is no time. Write one as 2026-03-01T09:30:00Z.") from None
    return time and time.replace(tzinfo=time.tzinfo or UTC)


def _no_name(concept_id: str) -> None:
    return None
