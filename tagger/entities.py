"""An article's key entities and keyphrases: its mentions, ranked by title, position and TextRank."""

from itertools import chain, pairwise
from operator import attrgetter

import numpy as np

from miner.arrays import owners
from tagger.agreement import following_noun
from tagger.batch import Batch
from tagger.keyphrases.graph import WINDOW, pagerank
from tagger.mentions import LEAD_WORDS, KnownNames, Mentions, find_mentions
from tagger.phrases import Zone
from tagger.readings import Reading
from tagger.rows import Rows, marked, maxima, pair_keys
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


class Entities:
    """The key entities of a batch, numbered through all its articles. Each article's best comes first."""

    def __init__(self, batch: Batch, known: KnownNames) -> None:
        self._readings, self._known, self._ranks = batch.readings, known, _text_ranks(batch)
        found = [
            [each for each in self._ranked(row, all_phrases=False) if _is_entity(each, reading)][
                :MAX_ENTITIES
            ]
            for row, reading in enumerate(batch.readings)
        ]
        self.mentions = list(chain.from_iterable(found))
        self.row = owners(np.fromiter(map(len, found), np.int64))
        self.of_articles = Rows.of(self.row, np.arange(len(self.row)), len(batch))
        self.score = np.array([each.score for each in self.mentions], np.float64)
        self.in_title = np.array([each.field == "title" for each in self.mentions], np.bool_)
        self.is_subject = np.array([each.is_subject for each in self.mentions], np.bool_)
        readings = map(batch.readings.__getitem__, self.row.tolist())
        self.stands_alone = np.fromiter(map(_stands_alone, self.mentions, readings), np.bool_)
        self.has_subject = marked(self.row[self.is_subject], len(batch))
        """For each article."""

    def keyphrases(self, row: int) -> list[str]:
        ranked = self._ranked(row, all_phrases=True)
        return [each.name for each in ranked if _is_keyphrase(each, self._readings[row])][:MAX_KEYPHRASES]

    def _ranked(self, row: int, *, all_phrases: bool) -> list[Mentions]:
        found = find_mentions(self._readings[row], self._known, all_phrases=all_phrases)
        for mentions in found:
            mentions.score = _score(mentions, self._ranks[row])
        return sorted(found, key=attrgetter("score"), reverse=True)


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


def _stands_alone(mentions: Mentions, reading: Reading) -> bool:
    """Whether the text speaks of it as a thing: not of `a Windows laptop`, nor of a flight `to Paris`."""
    shapes, words = reading.text.shapes, reading.text.words
    if mentions.in_text and HAS_HAN.search(mentions.name):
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


def _text_ranks(batch: Batch) -> list[list[float]]:
    """The TextRank of each word of each lead, as a share of the lead's highest."""
    from scipy.sparse import coo_array

    if not batch.has_text.any():
        return [[]] * len(batch)
    leads = batch.words.only(batch.words.leading(LEAD_WORDS))
    places = np.flatnonzero(leads.items)
    article = leads.owner[places]
    nodes, node = np.unique(pair_keys(article, leads.items[places]), return_inverse=True)

    left, right = [], []
    for step in range(1, WINDOW + 1):
        near = (article[step:] == article[:-step]) & (places[step:] - places[:-step] <= WINDOW)
        left.append(node[:-step][near])
        right.append(node[step:][near])
    edges = np.concatenate(left + right).astype(np.int32), np.concatenate(right + left).astype(np.int32)
    graph = coo_array((np.ones(len(edges[0]), np.float32), edges), shape=(len(nodes), len(nodes)))
    rank = pagerank(graph, np.ones(len(nodes), np.float32))[node]

    shares = np.zeros(len(leads.items))
    shares[places] = rank / np.maximum(maxima(article, rank, len(batch)), 1)[article]
    flat = shares.tolist()
    return [flat[start:stop] for start, stop in pairwise(leads.bounds.tolist())]
