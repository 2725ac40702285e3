"""Concepts for an entity that has none, from the words around it.

As in the ConcepT paper, p(c|d) = Σ p(c|e) p(e|d) over the entities e, and p(c|e) = Σ p(c|x) p(x|e) over
the words x of the entity's sentences, where p(c|x) is 1 over the number of concepts that hold x.
"""

import re
from collections import Counter
from collections.abc import Callable
from itertools import compress
from typing import NamedTuple

from tagger.entities import KeyMentions, stands_alone
from tagger.knowledge import Knowledge
from tagger.mentions import Mentions
from tagger.names import NameIndex
from tagger.readings import Reading

# The others are too far from the article's subject to give it a concept.
MAX_ENTITIES = 2
MAX_SENTENCES = 3
# A sentence may run on for pages where a table has lost its layout.
SENTENCE_REACH = 25

# The shapes between an entity and a concept's name that make the one a member of the other.
_ENTITY_FIRST = re.compile(r"(?:\([^)]*\))?(?:br?(?:f(?=o)o)?|,)t[adgrn9o-]{0,5}")
_CONCEPT_FIRST = re.compile(r",?(?:fi|i|)t?")
_LEADS_TO_EXAMPLES = frozenset(["such", "like", "including", "the", ","])


class Inference(NamedTuple):
    entity: str
    """The key of the one that adds most."""
    chance: float
    """p(c|d)"""
    salience: float
    """That entity's score."""
    is_phrase: bool
    """The name stands whole in one of its sentences."""
    is_stated: bool
    """As in `X is a ...` or `... such as X`."""


def infer(
    reading: Reading, found: KeyMentions, index: NameIndex, knowledge: Callable[[int], Knowledge]
) -> dict[int, Inference]:
    """For each concept whose words all stand around one of the article's new entities."""
    total = sum(mentions.score for mentions in found.entities.values())
    inferred: dict[int, Inference] = {}
    for key, mentions in _new_entities(reading, found):
        sentences = _sentences(reading, mentions)
        roots = reading.text.roots
        own = {root for first, stop in mentions.in_text for root in roots[first:stop]}
        context = Counter(root for start, stop in sentences for root in roots[start:stop] if root not in own)
        del context[""]
        size = context.total()
        spoken = _Spoken(reading, sentences)
        for number in index.within(set(context)):
            concept = knowledge(number)
            name = concept.phrases[0].roots
            given_entity = sum(
                context[root] / size / held for root, held in zip(name, concept.sharing, strict=True)
            )
            chance = given_entity * mentions.score / total
            if earlier := inferred.get(number):
                inferred[number] = earlier._replace(chance=earlier.chance + chance)
            elif chance:
                spans = spoken.spans_of(name)
                is_stated = bool(spans) and any(
                    _is_stated(reading, span, entity) for span in spans for entity in mentions.in_text
                )
                inferred[number] = Inference(key, chance, mentions.score, bool(spans), is_stated)
    return inferred


def _new_entities(reading: Reading, found: KeyMentions) -> list[tuple[str, Mentions]]:
    """An article that has a subject is about nothing else."""
    entities = list(found.entities.items())[: 1 if found.has_subject else MAX_ENTITIES]
    return [
        (key, mentions)
        for key, mentions in entities
        if not mentions.is_known
        and mentions.in_text
        and (mentions.is_subject or stands_alone(mentions, reading))
    ]


def _sentences(reading: Reading, mentions: Mentions) -> list[tuple[int, int]]:
    spans: dict[int, tuple[int, int]] = {}
    for first, stop in mentions.in_text[:MAX_SENTENCES]:
        start, end = reading.text.sentence_around(stop - 1)
        spans.setdefault(start, (max(start, first - SENTENCE_REACH), min(end, stop + SENTENCE_REACH)))
    return list(spans.values())


class _Spoken:
    """The roots of some sentences of a text, in order."""

    def __init__(self, reading: Reading, sentences: list[tuple[int, int]]) -> None:
        roots, self._shapes = reading.text.roots, reading.text.shapes
        self._places: list[int] = []
        self._roots: list[str] = []
        for start, stop in sentences:
            # An empty root ends each, so that no name runs on into the next.
            self._places += [*compress(range(start, stop), roots[start:stop]), stop]
            self._roots += [*filter(None, roots[start:stop]), ""]

    def spans_of(self, name: list[str]) -> list[tuple[int, int]]:
        """Where the name's roots follow one another, and no further noun does."""
        spans, at = [], -1
        for _ in range(self._roots.count(name[0])):
            at = self._roots.index(name[0], at + 1)
            if self._roots[at : at + len(name)] == name:
                first, end = self._places[at], self._places[at + len(name) - 1] + 1
                if end - first < 2 * len(name) and self._shapes[end : end + 1] not in ("n", "p"):
                    spans.append((first, end))
        return spans


def _is_stated(reading: Reading, name: tuple[int, int], entity: tuple[int, int]) -> bool:
    text = reading.text
    if entity[1] <= name[0]:
        return bool(_ENTITY_FIRST.fullmatch(text.shapes, entity[1], name[0]))
    leads_on = name[1] == entity[0] or text.words[name[1]].term in _LEADS_TO_EXAMPLES
    return leads_on and bool(_CONCEPT_FIRST.fullmatch(text.shapes, name[1], entity[0]))
