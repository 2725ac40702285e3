"""Learns the known entities: the imported ones, and those that clicked articles and titles are about."""

from collections.abc import Sequence

from miner.languages.roles import commonness
from tagger.entities import find_key_mentions
from tagger.examples import Source, title_key
from tagger.knowledge import Knowledge
from tagger.membership import AS_SUBJECT, members_of
from tagger.mentions import KnownNames
from tagger.shelves import Shelf
from tagger.snapshot import Member
from tagger.terms import HAS_HAN

# A name in the clicked titles of more concepts than this is a site's or a maker's.
MAX_CONCEPTS_OF_A_NAME = 8
# A name that is used once in 20,000 words, such as 中国, stands in titles on any subject.
EVERYDAY_ZIPF = 4.7
# Each further title with a name takes this much off the doubt about it. Titles tend to copy one another.
CONFIRMATION = 0.2


def add_members(members: dict[str, Member], concepts: Sequence[Knowledge], shelf: Shelf) -> None:
    """Add those of a shelf and its concepts. A product is known by its clicks already."""
    readings = shelf.readings
    rows = sorted({row for rows in shelf.clicked for row in rows if not readings[row].is_product})
    found = dict(zip(rows, find_key_mentions([readings[row] for row in rows], KnownNames({})), strict=True))
    for number, (concept, clicked) in enumerate(zip(concepts, shelf.clicked, strict=True), shelf.first):
        for row in clicked:
            if row not in found or not found[row].entities:
                continue
            for key, chance in members_of(concept, readings[row], found[row]).items():
                if chance >= AS_SUBJECT or not _is_everyday(key.strip()):
                    chances = members.setdefault(key, Member(found[row].entities[key].name, {})).concepts
                    earlier = chances.get(number)
                    confirmed = 0.0 if earlier is None else earlier + CONFIRMATION * (1 - earlier)
                    chances[number] = round(max(chance, confirmed), 2)


def known_members(learned: dict[str, Member], sources: Sequence[Source]) -> dict[str, Member]:
    """The telling ones of the learned, and the imported."""
    members = {key: each for key, each in learned.items() if len(each.concepts) <= MAX_CONCEPTS_OF_A_NAME}
    for number, source in enumerate(sources):
        for name in source.entities:
            if key := title_key(name):
                members.setdefault(key, Member(name, {})).concepts[number] = 1.0
    return members


def _is_everyday(word: str) -> bool:
    return commonness("zh" if HAS_HAN.match(word) else "en").get(word, 0.0) >= EVERYDAY_ZIPF
