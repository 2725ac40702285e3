"""What a query means: the concepts that it names, its entities and their concepts, and its topic."""

from collections.abc import Sequence

from tagger.agreement import find_naming, name_size
from tagger.mentions import KnownNames
from tagger.passages import Passage
from tagger.phrases import Phrase, parse
from tagger.rows import Rows
from tagger.slips import Slips
from tagger.snapshot import Snapshot
from tagger.tags import ConceptTag, Entity, QueryMeaning
from tagger.terms import listed
from tagger.topics.short_texts import ShortTextClassifier
from tagger.vocabulary import Numbering

# A name that is the whole query is sure. One that is a part of it starts from this score.
PART_OF_QUERY = 0.55
# What is left of that for each flaw, such as a split compound.
FLAWED = 0.7
# A query that names a member asks for less than the whole concept.
BY_MEMBER = 0.9
# What is left of a name's score if the query has it only once a slip is corrected.
MISSPELT = 0.9
# A few thousand queries make up much of any search traffic.
REMEMBERED_QUERIES = 10_000

Named = dict[int, tuple[float, str]]
"""The score of each concept that a query names, and the wording that gives it."""


class QueryReader:
    def __init__(self, snapshot: Snapshot, known: KnownNames, min_score: float) -> None:
        self._model = snapshot.model
        self.classifier = snapshot.topics and ShortTextClassifier(snapshot.topics)
        self._known = known
        self._slips = Slips(self._model.vocabulary, self._model.knowledge.names.sharing)
        self._min_score = min_score
        self._recent: dict[str, QueryMeaning] = {}

    def explain(self, queries: Sequence[str]) -> list[QueryMeaning]:
        meanings = {query: meaning for query in queries if (meaning := self._recent.get(query))}
        if new := [query for query in dict.fromkeys(queries) if query not in meanings]:
            meanings.update(zip(new, self._read(new), strict=True))
            if len(self._recent) >= REMEMBERED_QUERIES:
                self._recent.clear()
            self._recent.update((query, meanings[query]) for query in new[:REMEMBERED_QUERIES])
        # A caller may change the lists of its answer.
        return [
            QueryMeaning(each.query, [*each.concepts], [*each.broader], [*each.entities], each.topic)
            for each in map(meanings.__getitem__, queries)
        ]

    def _read(self, queries: Sequence[str]) -> list[QueryMeaning]:
        passages = list(map(Passage, queries))
        corrected = list(map(self._slips.corrected, passages))
        changed = [row for row, query in enumerate(queries) if corrected[row] != query]
        named = self._named([*passages, *(Passage(corrected[row]) for row in changed)])
        for row, guessed in zip(changed, named[len(queries) :], strict=True):
            for number, (score, name) in guessed.items():
                # With no other word to confirm it, an unknown name is as likely as a slip.
                if " " in name and number not in named[row]:
                    named[row][number] = round(MISSPELT * score, 3), name
        return list(map(self._explain, passages, named))

    def _named(self, queries: list[Passage]) -> list[Named]:
        vocabulary, names = self._model.vocabulary, self._model.knowledge.names
        phrases = list(map(parse, queries))
        roots = Rows.of_lists(list(map(vocabulary.roots_in, phrases)), Numbering(vocabulary))
        rows, wordings = names.within(roots)
        about = listed("heads", "about")
        asked = [sum([len(term) for term in phrase.terms if term not in about]) for phrase in phrases]
        named: list[Named] = [{} for _ in queries]
        for row, wording in sorted(zip(rows.tolist(), wordings.tolist(), strict=True)):
            number, name = names.wordings.owner.item(wording), names.spellings[wording]
            score = self._name_score(number, name, phrases[row], asked[row])
            if score > named[row].get(number, (0,))[0]:
                named[row][number] = score, name
        return named

    def _explain(self, passage: Passage, named: Named) -> QueryMeaning:
        model, query = self._model, passage.text
        tags: dict[int, ConceptTag] = {}
        entities = []
        for key, name, first, stop in self._known.find(passage, any_case=True):
            chances = model.members.concepts.row(model.members.row_of(key))
            ids = tuple(sorted(model.ids[number] for number in chances))
            entities.append(Entity(name, max(chances.values()), "title", *passage.offsets(first, stop), ids))
            for number, chance in chances.items():
                score = round(BY_MEMBER * chance, 3)
                tags[number] = ConceptTag(model.ids[number], model.names[number], score, "entity", name)

        for number, (score, name) in named.items():
            if score > (tags[number].score if number in tags else 0):
                tags[number] = ConceptTag(model.ids[number], model.names[number], score, "name", name)

        kept = [number for number, tag in tags.items() if tag.score >= self._min_score]
        kept.sort(key=lambda number: (-tags[number].score, number))
        broader = {model.ids[above] for number in kept for above in model.broader.row(number)}
        concepts = [tags[number] for number in kept]
        broader.difference_update(tag.id for tag in concepts)
        return QueryMeaning(query, concepts, sorted(broader), entities, self._topic(query, kept))

    def _topic(self, query: str, concepts: list[int]) -> str | None:
        for number in concepts:
            if topic := self._model.topics.get(number):
                return topic
        return self.classifier.predict(query) if self.classifier else None

    def _name_score(self, concept: int, name: str, query: Phrase, asked: int) -> float:
        """`asked` is the number of characters in the query's words for what it wants."""
        knowledge = self._model.knowledge
        naming = find_naming(name, query, knowledge.brands, knowledge.endings.get(concept, ()))
        if not naming or naming.is_accessory:
            return 0.0
        share = min(name_size(name) / max(asked, 1), 1.0)
        flaws = naming.is_unclear + naming.is_reordered + naming.gaps + naming.strays
        return round((PART_OF_QUERY + (1 - PART_OF_QUERY) * share) * FLAWED**flaws, 3)
