"""Articles and queries in, tags out."""

import re
from collections.abc import Sequence
from itertools import islice

import polars as pl

from tagger.agreement import Naming
from tagger.allocation import without_cycle_collection
from tagger.candidates import Gathered, gather
from tagger.membership import members_of
from tagger.mentions import KnownNames, Mentions
from tagger.packing import unpack
from tagger.queries import QueryReader
from tagger.readings import Reading
from tagger.semantic import Encoder, Meanings, Openings
from tagger.signals import Case, judge
from tagger.snapshot import Snapshot
from tagger.tags import ArticleTags, ConceptTag, Entity, QueryMeaning, Reason

# A tag is given when it is more likely right than wrong.
THRESHOLD = 0.5
# Enough to spread the cost of each array operation, few enough for the articles' words to stay in cache.
BATCH_ARTICLES = 500
SHARED_WORDS_SHOWN = 5
LATIN = re.compile(r"[\t\n -~£€‘’“”–—À-ÿ]*")
# An entity is a member when that is more likely than not, the doubt about the tag included.
LEAST_MEMBERSHIP = 0.6


class Tagger:
    """Safe to share between threads. Tags depend on the article and the snapshot, never on the batch."""

    def __init__(
        self, snapshot: Snapshot, *, min_score: float = THRESHOLD, encoder: Encoder | None = None
    ) -> None:
        """With an `encoder`, nearness in meaning counts too."""
        self.snapshot = snapshot
        self.min_score = min_score
        self._model = model = snapshot.model
        self._known = KnownNames({key: member.name for key, member in model.members.items()})
        self._queries = QueryReader(snapshot, self._known, min_score)
        self.is_semantic = encoder is not None
        self._meanings = None
        if encoder and model.ids:
            self._meanings = Meanings(model.names, unpack(model.openings, Openings), encoder)

    @without_cycle_collection()
    def tag(self, articles: pl.DataFrame) -> list[ArticleTags]:
        """The tags of each `id`, `title` and `text`, in order. A `url` and a `topic` are used if there."""
        tags: list[ArticleTags] = []
        for batch in articles.iter_slices(BATCH_ARTICLES):
            tags += map(self._decide, batch["id"].to_list(), self.gather(batch), self.topics(batch))
        return tags

    def explain(self, queries: Sequence[str]) -> list[QueryMeaning]:
        """The concepts, entities and topic of each query."""
        return [self._queries.explain(query) for query in queries]

    def gather(self, articles: pl.DataFrame) -> list[Gathered]:
        """All that speaks for each article's possible concepts, before any is judged."""
        return gather(articles, self._model, self._known, self._meanings)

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

    def _decide(self, id_: str, gathered: Gathered, topic: str | None) -> ArticleTags:
        model, reading, mentions = self._model, gathered.reading, gathered.mentions
        tags, broader = [], set()
        member_of: dict[str, list[str]] = {key: [] for key in mentions.entities}
        for number, case in gathered.cases.items():
            score, reason, naming = judge(case, self.min_score)
            if not score:
                continue
            evidence = self._evidence(number, case, reason, naming, gathered)
            tags.append(ConceptTag(model.ids[number], model.names[number], round(score, 3), reason, evidence))
            broader.update(case.concept.broader)
            for key in _members(case, gathered, score, naming):
                member_of[key].append(model.ids[number])
        return ArticleTags(
            id=id_,
            title=reading.title.text,
            concepts=sorted(tags, key=lambda tag: (-tag.score, tag.id)),
            broader=sorted(broader.difference(tag.id for tag in tags)),
            entities=[_entity(each, reading, member_of[key]) for key, each in mentions.entities.items()],
            topic=topic,
            keyphrases=[] if tags else mentions.keyphrases,
        )

    def _evidence(
        self, number: int, case: Case, reason: Reason, naming: Naming | None, gathered: Gathered
    ) -> str:
        reading, candidate, entities = case.reading, case.candidate, gathered.mentions.entities
        if reason == "name" and naming:
            return naming.name
        if reason == "definition":
            words = reading.definition
            return reading.text.slice(words.start, words.stop) if words else reading.title.text
        if reason == "entity":
            return ", ".join(entities[key].name for key, *_ in candidate.members)
        if reason == "inference" and candidate.inference:
            return entities[candidate.inference.entity].name
        if reason != "near":
            return ""
        profiles = self._model.text_profiles if candidate.text_cosine else self._model.title_profiles
        terms = reading.terms_by_root
        shared = islice(filter(terms.__contains__, profiles.roots_of(number)), SHARED_WORDS_SHOWN)
        return ", ".join(terms[root] for root in shared)


def _members(case: Case, gathered: Gathered, score: float, naming: Naming | None) -> set[str]:
    """The keys of the entities that a tag shows to belong to its concept."""
    if case.reading.is_product and not (naming and naming.is_plain):
        # Shoppers also click what is only like the thing that they asked for.
        return set()
    candidate = case.candidate
    chances = members_of(case.concept, case.reading, gathered.mentions)
    members = {key for key, chance in chances.items() if chance * score >= LEAST_MEMBERSHIP}
    members.update(key for key, belongs, *_ in candidate.members if belongs >= LEAST_MEMBERSHIP)
    if candidate.inference and candidate.inference.is_stated:
        members.add(candidate.inference.entity)
    return members


def _entity(mentions: Mentions, reading: Reading, member_of: list[str]) -> Entity:
    passage = reading.title if mentions.field == "title" else reading.text
    start, end = passage.offsets(mentions.first, mentions.stop)
    return Entity(mentions.name, mentions.score, mentions.field, start, end, tuple(sorted(member_of)))
