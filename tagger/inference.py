"""Concepts for an entity that has none, from the words around it.

As in the ConcepT paper, p(c|d) = Σ p(c|e) p(e|d) over the entities e, and p(c|e) = Σ p(c|x) p(x|e) over
the words x of the entity's sentences, where p(c|x) is 1 over the number of concepts that hold x.
"""

import re
from collections import Counter
from itertools import chain
from typing import NamedTuple

import numpy as np

from miner.arrays import Bools, Ints
from tagger.batch import Batch
from tagger.entities import Entities
from tagger.mentions import Mentions, Span
from tagger.names import Names
from tagger.passages import Passage
from tagger.rows import Bags, Values, distinct_pairs, marked, pair_keys, sums

# The others are too far from the article's subject to give it a concept.
MAX_ENTITIES = 2
MAX_SENTENCES = 3
# A sentence may run on for pages where a table has lost its layout.
SENTENCE_REACH = 25

# The shapes between an entity and a concept's name that make the one a member of the other.
_ENTITY_FIRST = re.compile(r"(?:\([^)]*\))?(?:br?(?:f(?=o)o)?|,)t[adgrn9o-]{0,5}")
_CONCEPT_FIRST = re.compile(r",?(?:fi|i|)t?")
_LEADS_TO_EXAMPLES = frozenset(["such", "like", "including", "the", ","])


class Inferences(NamedTuple):
    """One for each article and each concept whose words all stand around one of its new entities."""

    row: Ints
    concept: Ints
    chance: Values
    """p(c|d)"""
    entity: Ints
    salience: Values
    """The best of those entities, and its score."""
    is_phrase: Bools
    """The name stands whole in one of its sentences."""
    is_stated: Bools
    """As in `X is a ...` or `... such as X`."""


_NONE, _NO_VALUES, _NO_MARKS = np.zeros(0, np.int64), np.zeros(0), np.zeros(0, np.bool_)
NO_INFERENCES = Inferences(_NONE, _NONE, _NO_VALUES, _NONE, _NO_VALUES, _NO_MARKS, _NO_MARKS)


class _Context(NamedTuple):
    """An entity's surroundings."""

    text: Passage
    mentions: Mentions
    sentences: list[Span]


def infer(batch: Batch, entities: Entities, names: Names) -> Inferences:
    new = _new_entities(entities)
    if not len(new):
        return NO_INFERENCES
    contexts = [_context(batch.readings[entities.row[each]].text, entities.mentions[each]) for each in new]
    words = Bags.of_dicts(list(map(_words_of, contexts)), batch.numbers)
    context, concept = distinct_pairs(names.concepts_within(words))
    entity, name = new[context], names.own(concept)
    row = entities.row[entity]

    which, places = names.roots.spread(name)
    roots = names.roots.items[places]
    given_entity = sums(which, words.at(context[which], roots) / names.sharing[roots], len(concept))
    given_entity /= sums(words.owner, words.values, len(words))[context]
    chance = given_entity * entities.score[entity] / sums(entities.row, entities.score, len(batch))[row]

    likely = np.flatnonzero(chance)
    _, first, same = np.unique(pair_keys(row, concept)[likely], return_index=True, return_inverse=True)
    best = likely[first]
    spans = batch.find(row[best], names.roots, name[best])
    phrases, statements = _read_spans(spans, contexts, context[best], names.roots.sizes[name[best]])
    return Inferences(
        row=row[best],
        concept=concept[best],
        chance=sums(same, chance[likely], len(best)),
        entity=entity[best],
        salience=entities.score[entity[best]],
        is_phrase=marked(phrases, len(best)),
        is_stated=marked(statements, len(best)),
    )


def _new_entities(entities: Entities) -> Ints:
    """An article that has a subject is about nothing else."""
    rank = np.arange(len(entities.row)) - entities.of_articles.bounds[entities.row]
    is_leading = rank < np.where(entities.has_subject[entities.row], 1, MAX_ENTITIES)
    is_new = np.array([bool(each.in_text) and not each.is_known for each in entities.mentions], np.bool_)
    return np.flatnonzero(is_leading & is_new & (entities.is_subject | entities.stands_alone))


def _context(text: Passage, mentions: Mentions) -> _Context:
    spans: dict[int, Span] = {}
    for first, stop in mentions.in_text[:MAX_SENTENCES]:
        start, end = text.sentence_around(stop - 1)
        spans.setdefault(start, (max(start, first - SENTENCE_REACH), min(end, stop + SENTENCE_REACH)))
    return _Context(text, mentions, list(spans.values()))


def _words_of(context: _Context) -> Counter[str]:
    roots = context.text.roots
    counts = Counter(chain.from_iterable(roots[start:stop] for start, stop in context.sentences))
    for own in {""}.union(*(roots[first:stop] for first, stop in context.mentions.in_text)):
        counts.pop(own, None)
    return counts


def _read_spans(
    spans: tuple[Ints, Ints, Ints], contexts: list[_Context], context: Ints, name_sizes: Ints
) -> tuple[Ints, Ints]:
    """Which names stand in their context as a phrase of their own, and which of those are said of it."""
    which, first, stop = spans
    sentences = np.array([(each.sentences * MAX_SENTENCES)[:MAX_SENTENCES] for each in contexts])[
        context[which]
    ]
    is_inside = (sentences[..., 0] <= first[:, None]) & (stop[:, None] <= sentences[..., 1])
    kept = is_inside.any(axis=1) & (stop - first < 2 * name_sizes[which])

    phrases, statements = [], []
    for number, around, start, end in np.column_stack((which, context[which], first, stop))[kept].tolist():
        text, mentions, _ = contexts[around]
        if text.shapes[end : end + 1] not in ("n", "p"):
            phrases.append(number)
            if _is_stated(text, start, end, mentions):
                statements.append(number)
    return np.array(phrases, np.int64), np.array(statements, np.int64)


def _is_stated(text: Passage, start: int, end: int, entity: Mentions) -> bool:
    """Whether the name from `start` to `end` is said to be the entity's kind."""
    for first, stop in entity.in_text:
        if _ENTITY_FIRST.fullmatch(text.shapes, stop, start):
            return True
        leads_on = end == first or (end < first and text.terms[end] in _LEADS_TO_EXAMPLES)
        if leads_on and _CONCEPT_FIRST.fullmatch(text.shapes, end, first):
            return True
    return False
