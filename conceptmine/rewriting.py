"""Query rewriting: a query that names a concept also finds its entities and the articles tagged with it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec

from tagger.snapshot import TagModel
from tagger.tags import ConceptTag, QueryMeaning

Json = dict[str, Any]

FIELDS = ("title", "text")
TAGS_FIELD = "conceptmine"
# The share by which a tag for the whole query raises a score. More gains nothing, and harms more queries.
TAG_BOOST = 0.1
# What a match of an entity's name counts for, beside a match of the query itself.
ENTITY_BOOST = 0.2
MOST_ENTITIES = 10
# A query of many words may hold the names of many concepts. The first are the longest.
MOST_CONCEPTS = 3
# A concept with this score is the whole query, or nearly. Members of a mere part would stray from the rest.
WHOLE_QUERY = 0.9
# A longer name is a product's whole title. It needs no clause of its own, since the product has the tag.
LONGEST_ENTITY_WORDS = 6


class Rewrite(msgspec.Struct, frozen=True):
    query: str
    concepts: list[ConceptTag]
    """Those that the query names."""
    entities: list[str]
    """The members that it is expanded with."""
    elasticsearch: Json
    """The body of a search. It works on OpenSearch too."""


def fields_to_search(title_field: str | None, text_field: str | None) -> list[str]:
    """Those that the settings name, and the usual ones in place of those that they do not."""
    named = ",".join([title_field or FIELDS[0], text_field or FIELDS[1]])
    return [name.strip() for name in named.split(",") if name.strip()]


class Rewriter:
    def __init__(self, model: TagModel) -> None:
        members: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
        for concept_id, name, chance in model.memberships():
            if len(name.split()) <= LONGEST_ENTITY_WORDS:
                members[concept_id].append((-chance, name))
        self._entities = {id_: [name for _, name in sorted(found)] for id_, found in members.items()}

    def rewrite(
        self,
        meaning: QueryMeaning,
        *,
        fields: Sequence[str] = FIELDS,
        tags_field: str = TAGS_FIELD,
        tag_boost: float = TAG_BOOST,
        entity_boost: float = ENTITY_BOOST,
    ) -> Rewrite:
        """Users' text goes only into `multi_match`, which reads no operators in it."""
        named = [tag for tag in meaning.concepts if tag.reason == "name"][:MOST_CONCEPTS]
        whole = [tag for tag in named if tag.score >= WHOLE_QUERY]
        members = (name for tag in whole for name in self._entities.get(tag.id, []))
        entities = list(dict.fromkeys(members))[:MOST_ENTITIES] if entity_boost else []

        def matching(text: str, **how: object) -> Json:
            return {"multi_match": {"query": text, "fields": list(fields), **how}}

        def tagged(tag: ConceptTag) -> Json:
            return {"term": {f"{tags_field}.ids": tag.id}}

        ways = [matching(meaning.query)]
        if entities:
            phrases = [matching(name, type="phrase") for name in entities]
            ways.append({"dis_max": {"queries": phrases, "boost": entity_boost}})
        if tag_boost:
            # So that an article with the tag is found even if it has none of the words.
            ways += [{"constant_score": {"filter": tagged(tag), "boost": tag_boost}} for tag in whole]
        query = ways[0] if len(ways) == 1 else {"bool": {"should": ways}}
        if named and tag_boost:
            # A factor suits any index, whereas a fixed bonus would depend on the scale of its scores.
            factors = [
                {"filter": tagged(tag), "weight": round(1 + tag_boost * tag.score, 3)} for tag in named
            ]
            query = {"function_score": {"query": query, "functions": factors, "score_mode": "max"}}
        return Rewrite(meaning.query, named, entities, {"query": query})
