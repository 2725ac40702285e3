"""An article's key entities and keyphrases: its mentions, ranked by title, position and TextRank."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise

import numpy as np

from miner.arrays import bounds_of, owners
from tagger.agreement import following_noun
from tagger.keyphrases.graph import WINDOW, pagerank
from tagger.mentions import LEAD_WORDS, KnownNames, Mentions, find_mentions
from tagger.phrases import Zone
from tagger.readings import Reading
from tagger.terms import HAS_HAN, PLURAL, listed

# As in the ConcepT paper.
MAX_ENTITIES = 10
MAX_KEYPHRASES = 5
# What a place in the title, the first place in the text and the top rank each add to a score.
TITLE_PART, POSITION_PART, RANK_PART = 0.4, 0.25, 0.35
# A mention this many words into the text has half the position's part.
HALF_POSITION = 40
# A name below this is mentioned in passing.
LEAST_ENTITY_SCORE = 0.2


@dataclass(frozen=True)
class KeyMentions:
    entities: dict[str, Mentions]
    """By key, best first."""
    keyphrases: list[str]

    @cached_property
    def in_title(self) -> dict[str, Mentions]:
        return {key: mentions for key, mentions in self.entities.items() if mentions.field == "title"}

    @cached_property
    def has_subject(self) -> bool:
        return any(mentions.is_subject for mentions in self.entities.values())


def find_key_mentions(readings: Sequence[Reading], known: KnownNames) -> list[KeyMentions]:
    found = []
    for reading, ranks in zip(readings, _text_ranks(readings), strict=True):
        all_mentions = find_mentions(reading, known)
        for mentions in all_mentions.values():
            mentions.score = _score(mentions, ranks)
        ranked = sorted(all_mentions.items(), key=lambda item: -item[1].score)
        entities = [(key, mentions) for key, mentions in ranked if _is_entity(mentions, reading)]
        phrases = [mentions.name for _, mentions in ranked if _is_keyphrase(mentions, reading)]
        found.append(KeyMentions(dict(entities[:MAX_ENTITIES]), phrases[:MAX_KEYPHRASES]))
    return found


def is_in_focus(mentions: Mentions, reading: Reading) -> bool:
    """Whether the title is about this entity, and not about something for it: `Honda Civic Floor Mats`."""
    if mentions.is_subject:
        return True
    if mentions.field != "title":
        return False
    title = reading.phrase
    place = title.places.get(reading.title.words[mentions.stop - 1].term)
    if place is None or not reading.is_product:
        return True
    return title.zones[place] is Zone.MAIN and following_noun(title, place) is None


def stands_alone(mentions: Mentions, reading: Reading) -> bool:
    """Whether the text speaks of it as a thing: not of `a Windows laptop`, nor of a flight `to Paris`."""
    shapes, words = reading.text.shapes, reading.text.words
    if HAS_HAN.search(mentions.name):
        # Chinese has no capitals, and its dictionary takes many plain nouns for names.
        return any(
            first == 0
            or shapes[first - 1] in "(.c"
            or "、" in [word.term for word in words[first - 1 : stop + 1]]
            or shapes[stop : stop + 1] == "c"
            for first, stop in mentions.in_text
        )
    return any(
        shapes[max(first - 1, 0) : first] not in ("i", "I", "o", "-")
        and shapes[stop : stop + 1] not in ("n", "-")
        and (stop - first > 1 or shapes[first] == "M")
        for first, stop in mentions.in_text
    )


def _score(mentions: Mentions, ranks: list[float]) -> float:
    if mentions.is_subject:
        return 1.0
    score = TITLE_PART * (mentions.field == "title")
    first, stop = mentions.in_text[0] if mentions.in_text else (mentions.first, mentions.first)
    rank = max(ranks[first:stop], default=0.0)
    return round(score + POSITION_PART / (1 + first / HALF_POSITION) + RANK_PART * rank, 3)


def _is_entity(mentions: Mentions, reading: Reading) -> bool:
    """A keyphrase of several words that both title and text have, such as `snake plant`, is one too.

    In the plural, as `ski resorts`, it is a kind of thing.
    """
    if mentions.is_name:
        return mentions.is_known or mentions.score >= LEAST_ENTITY_SCORE
    is_repeated = mentions.field == "title" and bool(mentions.in_text)
    if not is_repeated or mentions.first > 0 or mentions.stop < 2:
        return False
    return reading.title.shapes[mentions.stop - 1].lower() != PLURAL


def _is_keyphrase(mentions: Mentions, reading: Reading) -> bool:
    if mentions.is_subject and reading.is_product:
        return False
    is_phrase = mentions.is_name or mentions.stop - mentions.first > 1 or len(mentions.in_text) > 1
    return (is_phrase or mentions.field == "title") and mentions.name.lower() not in listed("heads", "about")


def _text_ranks(readings: Sequence[Reading]) -> list[list[float]]:
    """The TextRank of each word of each lead, as a share of the lead's highest."""
    from scipy.sparse import coo_array

    leads = [reading.text.roots[:LEAD_WORDS] for reading in readings]
    if not any(leads):
        return [[] for _ in leads]
    nodes: list[int] = []
    for lead in leads:
        # A root's node is numbered by one of its places. Words without a root have none.
        numbers = dict(zip(lead, count(len(nodes)), strict=False)) | {"": -1}
        nodes += map(numbers.__getitem__, lead)
    node = np.array(nodes)
    sizes = np.fromiter(map(len, leads), np.int64, len(leads))
    article = owners(sizes)

    left, right = [], []
    for step in range(1, WINDOW + 1):
        near = (article[step:] == article[:-step]) & (node[step:] >= 0) & (node[:-step] >= 0)
        left.append(node[:-step][near])
        right.append(node[step:][near])
    edges = np.concatenate(left + right).astype(np.int32), np.concatenate(right + left).astype(np.int32)
    graph = coo_array((np.ones(len(edges[0]), np.float32), edges), shape=(len(node), len(node)))
    rank = np.where(node >= 0, pagerank(graph, np.ones(len(node), np.float32))[node], 0)

    highest = np.ones(len(leads))
    np.maximum.at(highest, article, rank)
    shares, bounds = (rank / highest[article]).tolist(), bounds_of(sizes).tolist()
    return [shares[start:stop] for start, stop in pairwise(bounds)]
