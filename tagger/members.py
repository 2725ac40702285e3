"""Learns the known entities: the imported ones, and those that clicked articles and titles are about."""

from collections.abc import Sequence

from miner.languages.roles import commonness
from tagger.entities import find_key_mentions
from tagger.examples import Source, title_key
from tagger.knowledge import Knowledge
from tagger.membership import AS_SUBJECT, members_of
from tagger.mentions import KnownNames
from tagger.readings import Reading
from tagger.snapshot import Member
from tagger.terms import HAS_HAN

# A name in the clicked titles of more concepts than this is a site's or a maker's.
MAX_CONCEPTS_OF_A_NAME = 8
# A name that is used once in 20,000 words, such as 中国, stands in titles on any subject.
EVERYDAY_ZIPF = 4.7
# Each further title with a name takes this much off the doubt about it. Titles tend to copy one another.
CONFIRMATION = 0.2


def learn_members(
    sources: Sequence[Source],
    concepts: Sequence[Knowledge],
    readings: Sequence[Reading],
    clicked: Sequence[Sequence[int]],
) -> dict[str, Member]:
    """`clicked` has each concept's places among the `readings`. A product is known by its clicks already."""
    rows = sorted({row for rows in clicked for row in rows if not readings[row].is_product})
    found = dict(zip(rows, find_key_mentions([readings[row] for row in rows], KnownNames({})), strict=True))
    members: dict[str, Member] = {}
    for number, concept in enumerate(concepts):
        for row in filter(found.__contains__, clicked[number]):
            for key, chance in members_of(concept, readings[row], found[row]).items():
                if chance < AS_SUBJECT and _is_everyday(key.strip()):
                    continue
                chances = members.setdefault(key, Member(found[row].entities[key].name, {})).concepts
                earlier = chances.get(number)
                confirmed = 0.0 if earlier is None else earlier + CONFIRMATION * (1 - earlier)
                chances[number] = round(max(chance, confirmed), 2)

    members = {key: each for key, each in members.items() if len(each.concepts) <= MAX_CONCEPTS_OF_A_NAME}
    for number, source in enumerate(sources):
        for name in source.entities:
            if key := title_key(name):
                members.setdefault(key, Member(name, {})).concepts[number] = 1.0
    return members


def _is_everyday(word: str) -> bool:
    return commonness("zh" if HAS_HAN.match(word) else "en").get(word, 0.0) >= EVERYDAY_ZIPF
