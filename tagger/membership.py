"""Which of an article's key entities belong to a concept: by what is known of them, or by the article."""

from typing import NamedTuple

import numpy as np

from miner.arrays import Bools, Ints, first_of_each
from tagger.batch import Batch
from tagger.entities import Entities, is_in_focus
from tagger.names import Names
from tagger.rows import Rows, Values, marked, sums
from tagger.snapshot import Links
from tagger.terms import HAS_HAN, root_of

# How often an entity belongs to its article's concept: if the title is its name, if the title is about it,
# and if the article lists the concept's members.
AS_SUBJECT, AS_FOCUS, AS_LISTED = 0.95, 0.85, 0.75
# What is left of that when there is only a title to tell a member from a maker, a place or a site.
WITHOUT_TEXT = 0.35
# An entity with more concepts than this says less of each: an article on a star is not on all her lists.
FEW_CONCEPTS = 4


class Matches(NamedTuple):
    """Each known entity that an article is about, with each of its concepts."""

    row: Ints
    concept: Ints
    entity: Ints
    belongs: Values
    """p(c|e)"""
    share: Values
    """p(e|d)"""
    in_focus: Bools
    """The title is about that one."""


_NONE = np.zeros(0, np.int64)
NO_MATCHES = Matches(_NONE, _NONE, _NONE, np.zeros(0), np.zeros(0), np.zeros(0, np.bool_))


def match(batch: Batch, entities: Entities, members: Links) -> Matches:
    # An article on Nairobi names Kenya often, and is on no country.
    counts = entities.in_title | ~entities.has_subject[entities.row]
    share = entities.score / sums(entities.row, entities.score * counts, len(batch))[entities.row]

    entity, concept, belongs = members.follow(each.key for each in entities.mentions)
    concept_counts = np.bincount(entity, minlength=len(entities.row))
    in_focus = np.zeros(len(entities.row), np.bool_)
    for known in np.flatnonzero(concept_counts * entities.in_title).tolist():
        in_focus[known] = is_in_focus(entities.mentions[known], batch.readings[entities.row[known]])

    belongs = belongs * np.minimum(1.0, np.sqrt(FEW_CONCEPTS / concept_counts[entity]))
    kept = (in_focus | ~entities.has_subject[entities.row])[entity]
    entity = entity[kept]
    return Matches(
        entities.row[entity], concept[kept], entity, belongs[kept], share[entity], in_focus[entity]
    )


def find_members(
    batch: Batch, entities: Entities, names: Names, rows: Ints, concepts: Ints, lists: Bools
) -> tuple[Ints, Ints, Values]:
    """Which of these pairs, an entity of its article, and the chance that it belongs if the article does.

    An article `lists` a concept's members if its title names the concept.
    """
    pair, entity = entities.of_articles.spread(rows)
    may_belong = entities.in_title[entity] | lists[pair]
    kept = np.where(entities.has_subject[rows[pair]], entities.is_subject[entity], may_belong)
    pair, entity = pair[kept], entity[kept]
    kept = ~_is_the_concept(batch, entities, names, entity, concepts[pair])
    pair, entity = pair[kept], entity[kept]

    is_list, has_text, is_first = (
        lists[pair],
        batch.has_text[rows[pair]],
        marked(first_of_each(pair), len(pair)),
    )
    chance = np.where(is_list, AS_LISTED, AS_FOCUS * is_first)
    # In a language with capitals, a name that opens the title is plain even without a text.
    opens = np.array(
        [each.first <= 1 and not HAS_HAN.search(each.key) for each in entities.mentions], np.bool_
    )
    by_title_alone = entities.in_title[entity] * np.where(opens[entity] & ~is_list, 1, WITHOUT_TEXT)
    chance *= np.where(has_text, entities.stands_alone[entity], by_title_alone)
    chance[entities.is_subject[entity]] = AS_SUBJECT
    return pair[chance > 0], entity[chance > 0], chance[chance > 0]


def _is_the_concept(batch: Batch, entities: Entities, names: Names, entity: Ints, concept: Ints) -> Bools:
    """Whether each entity's name says no more than the name of the concept beside it."""
    row = entities.row[entity]
    title_sizes = np.array([len(reading.phrase.terms) for reading in batch.readings], np.int64)
    says_no_more = batch.is_product[row] & (title_sizes[row] <= names.roots.sizes[names.own(concept)])

    others = np.flatnonzero(~batch.is_product[row])
    asked, number = np.unique(entity[others], return_inverse=True)
    mentions = [entities.mentions[each] for each in asked.tolist()]
    roots = Rows.of_lists([list(map(root_of, each.key.split())) for each in mentions], batch.numbers)
    which, wording = names.wordings.spread(concept[others])
    pairs = zip(number[which].tolist(), wording.tolist(), strict=True)
    is_spelt = np.array([mentions[each].name in names.spellings[other] for each, other in pairs], np.bool_)
    says_no_more[others[which[is_spelt | names.roots.holds_all(wording, roots, number[which])]]] = True
    return says_no_more
