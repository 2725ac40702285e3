"""What a query means: the concepts that it names, its entities and their concepts, and its topic."""

from tagger.agreement import find_namings
from tagger.knowledge import Knowledge
from tagger.mentions import KnownNames
from tagger.passages import Passage
from tagger.phrases import Phrase, parse
from tagger.snapshot import Snapshot
from tagger.tags import ConceptTag, Entity, QueryMeaning
from tagger.terms import listed, root_of
from tagger.topics.short_texts import ShortTextClassifier

# A name that is the whole query is sure. One that is a part of it starts from this score.
PART_OF_QUERY = 0.55
# What is left of that for each flaw, such as a split compound.
FLAWED = 0.7
# A query that names a member asks for less than the whole concept.
BY_MEMBER = 0.9


class QueryReader:
    def __init__(self, snapshot: Snapshot, known: KnownNames, min_score: float) -> None:
        self._model = snapshot.model
        self.classifier = snapshot.topics and ShortTextClassifier(snapshot.topics)
        self._known = known
        self._min_score = min_score

    def explain(self, query: str) -> QueryMeaning:
        model, passage = self._model, Passage(query)
        tags: dict[int, ConceptTag] = {}
        entities = []
        for key, name, first, stop in self._known.find(passage, any_case=True):
            chances = model.members[key].concepts
            ids = tuple(sorted(model.ids[number] for number in chances))
            entities.append(Entity(name, max(chances.values()), "title", *passage.offsets(first, stop), ids))
            for number, chance in chances.items():
                score = round(BY_MEMBER * chance, 3)
                tags[number] = ConceptTag(model.ids[number], model.names[number], score, "entity", name)

        phrase = parse(passage)
        for number in model.index.within(set(map(root_of, phrase.places))):
            score, name = _name_score(model.concept(number), phrase)
            if score > (tags[number].score if number in tags else 0):
                tags[number] = ConceptTag(model.ids[number], model.names[number], score, "name", name)

        kept = [number for number, tag in tags.items() if tag.score >= self._min_score]
        kept.sort(key=lambda number: (-tags[number].score, number))
        broader = {id_ for number in kept for id_ in model.concept(number).broader}
        concepts = [tags[number] for number in kept]
        broader.difference_update(tag.id for tag in concepts)
        return QueryMeaning(query, concepts, sorted(broader), entities, self._topic(query, kept))

    def _topic(self, query: str, concepts: list[int]) -> str | None:
        for number in concepts:
            if topic := self._model.topics.get(number):
                return topic
        return self.classifier.predict(query) if self.classifier else None


def _name_score(concept: Knowledge, query: Phrase) -> tuple[float, str]:
    asked = sum(len(term) for term in query.terms if term not in listed("heads", "about"))
    scores = [(0.0, "")]
    for naming in find_namings(concept, query):
        terms = concept.phrases[concept.names.index(naming.name)].terms
        share = min(sum(map(len, terms)) / max(asked, 1), 1.0)
        flaws = naming.is_unclear + naming.is_reordered + naming.gaps + naming.strays
        if not naming.is_accessory:
            scores.append(
                (round((PART_OF_QUERY + (1 - PART_OF_QUERY) * share) * FLAWED**flaws, 3), naming.name)
            )
    return max(scores)
