"""Learns the known entities: the imported ones, and those that clicked articles and titles are about."""

from collections.abc import Sequence

from miner.languages.roles import commonness
from tagger.entities import Entities
from tagger.examples import Source, title_key
from tagger.membership import AS_SUBJECT, find_members
from tagger.mentions import KnownNames
from tagger.names import Names
from tagger.rows import Rows
from tagger.shelves import Shelf
from tagger.snapshot import Links
from tagger.terms import HAS_HAN

# A name in the clicked titles of more concepts than this is a site's or a maker's.
MAX_CONCEPTS_OF_A_NAME = 8
# A name that is used once in 20,000 words, such as 中国, stands in titles on any subject.
EVERYDAY_ZIPF = 4.7
# Each further title with a name takes this much off the doubt about it. Titles tend to copy one another.
CONFIRMATION = 0.2


class Members:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._spellings: dict[str, str] = {}
        self._chances: dict[str, dict[int, float]] = {}

    def learn_from(self, shelf: Shelf) -> None:
        """A product is known by its clicks already."""
        batch = shelf.batch
        clicked = Rows.of_lists(shelf.clicked)
        is_product = batch.is_product[clicked.items]
        # In a catalogue, a bare title that does not look like a product's is one all the same.
        if 2 * is_product.sum() > len(is_product):
            is_product |= ~batch.has_text[clicked.items]
        clicked = clicked.only(~is_product)
        entities, concepts = Entities(batch, KnownNames([])), clicked.owner + shelf.concepts.start
        # Each is asked about once, which would not repay a table.
        titles = Rows(batch.title_roots.bounds, batch.title_roots.items, batch.title_roots.values)
        lists = self._names.is_within(titles, clicked.items, concepts)
        which, entity, chances = find_members(batch, entities, self._names, clicked.items, concepts, lists)
        for concept, number, chance in zip(concepts[which].tolist(), entity, chances.tolist(), strict=True):
            mentions = entities.mentions[number]
            if chance >= AS_SUBJECT or not _is_everyday(mentions.key.strip()):
                self._spellings.setdefault(mentions.key, mentions.name)
                known = self._chances.setdefault(mentions.key, {})
                earlier = known.get(concept)
                confirmed = 0.0 if earlier is None else earlier + CONFIRMATION * (1 - earlier)
                known[concept] = round(max(chance, confirmed), 2)

    def with_imported(self, sources: Sequence[Source]) -> tuple[Links, list[str]]:
        """The telling ones of the learned and all the imported, and how each is spelt."""
        chances = {key: each for key, each in self._chances.items() if len(each) <= MAX_CONCEPTS_OF_A_NAME}
        spellings = {key: self._spellings[key] for key in chances}
        for number, source in enumerate(sources):
            for name in source.entities:
                if key := title_key(name):
                    spellings.setdefault(key, name)
                    chances.setdefault(key, {})[number] = 1.0
        links = Links.of(chances)
        return links, [spellings[key] for key in links.keys]


def _is_everyday(word: str) -> bool:
    return commonness("zh" if HAS_HAN.match(word) else "en").get(word, 0.0) >= EVERYDAY_ZIPF
