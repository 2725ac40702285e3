"""Puts a batch's verdicts into words: each article's tags with their evidence, and its entities."""

from itertools import islice, pairwise

import numpy as np

from miner.arrays import Ints
from tagger import signals
from tagger.cases import Cases
from tagger.entities import Entities
from tagger.membership import find_members
from tagger.mentions import Mentions
from tagger.readings import Reading
from tagger.rows import Rows, distinct_pairs, pair_keys, spread
from tagger.signals import SIGNALS, Verdicts
from tagger.snapshot import TagModel
from tagger.tags import ArticleTags, ConceptTag, Entity

# The words shown for nearness are the first few that an article has among a profile's heaviest.
SHARED_WORDS_SHOWN, TELLING_ROOTS = 5, 60
# An entity is a member when that is more likely than not, the doubt about the tag included.
LEAST_MEMBERSHIP = 0.6


def report(
    cases: Cases,
    verdicts: Verdicts,
    entities: Entities,
    model: TagModel,
    ids: list[str],
    topics: list[str | None],
) -> list[ArticleTags]:
    readings, score = cases.batch.readings, verdicts.score.round(3)
    tagged = np.flatnonzero(score)
    tagged = tagged[np.lexsort((-score[tagged], cases.row[tagged]))]
    row, concept = cases.row[tagged], cases.concept[tagged]

    evidence = _evidence(cases, verdicts, entities, model)
    columns = tagged.tolist(), concept.tolist(), score[tagged].tolist(), verdicts.signal[tagged].tolist()
    tags = [
        ConceptTag(model.ids[number], model.names[number], chance, SIGNALS[signal], evidence.get(case, ""))
        for case, number, chance, signal in zip(*columns, strict=True)
    ]
    members = Rows.of(*_members(cases, verdicts, entities, tagged), len(entities.mentions)).labelled(
        model.ids
    )
    owners = map(readings.__getitem__, entities.row.tolist())
    named = list(map(_entity, entities.mentions, owners, members))

    broader = Rows.of(*_broader(model.broader, row, concept), len(readings)).labelled(model.ids)
    concepts = [tags[start:stop] for start, stop in pairwise(row.searchsorted(range(len(ids) + 1)).tolist())]
    return [
        ArticleTags(
            id=ids[number],
            title=readings[number].title.text,
            concepts=concepts[number],
            broader=broader[number],
            entities=own,
            topic=topics[number],
            keyphrases=[] if concepts[number] else entities.keyphrases(number),
        )
        for number, own in enumerate(entities.of_articles.labelled(named))
    ]


def _broader(ancestors: Rows, row: Ints, concept: Ints) -> tuple[Ints, Ints]:
    """Each row with each concept that is above its tags, and is no tag itself."""
    which, places = ancestors.spread(concept)
    above_row, above = distinct_pairs((row[which], ancestors.items[places]))
    kept = np.isin(pair_keys(above_row, above), pair_keys(row, concept), assume_unique=True, invert=True)
    return above_row[kept], above[kept]


def _members(cases: Cases, verdicts: Verdicts, entities: Entities, tagged: Ints) -> tuple[Ints, Ints]:
    """Each entity with each concept that a tag shows it to belong to."""
    # Shoppers also click what is only like the thing that they asked for.
    telling = (verdicts.score > 0) & (verdicts.namings.is_plain | ~cases.is_product)
    tagged = tagged[telling[tagged]]
    row, concept = cases.row[tagged], cases.concept[tagged]
    which, entity, chance = find_members(
        cases.batch, entities, cases.knowledge.names, row, concept, cases.is_in_title[tagged]
    )
    shown = chance * verdicts.score[tagged][which] >= LEAST_MEMBERSHIP

    matches, inferences = cases.matches, cases.inferences
    known = telling[cases.find(matches.row, matches.concept)] & (matches.belongs >= LEAST_MEMBERSHIP)
    stated = telling[cases.find(inferences.row, inferences.concept)] & inferences.is_stated
    return distinct_pairs(
        (entity[shown], concept[which][shown]),
        (matches.entity[known], matches.concept[known]),
        (inferences.entity[stated], inferences.concept[stated]),
    )


def _entity(mentions: Mentions, reading: Reading, member_of: list[str]) -> Entity:
    passage = reading.title if mentions.field == "title" else reading.text
    start, end = passage.offsets(mentions.first, mentions.stop)
    return Entity(mentions.name, mentions.score, mentions.field, start, end, tuple(member_of))


def _evidence(cases: Cases, verdicts: Verdicts, entities: Entities, model: TagModel) -> dict[int, str]:
    """The words behind each tag's strongest signal, by case."""
    signal = np.where(verdicts.score > 0, verdicts.signal, -1)
    evidence = _shared_words(cases, model, np.flatnonzero(signal == signals.NEAR))
    for case in np.flatnonzero(signal == signals.NAME).tolist():
        evidence[case] = cases.knowledge.names.spellings[verdicts.namings.wording[case]]
    for case in np.flatnonzero(signal == signals.DEFINITION).tolist():
        reading = cases.batch.readings[cases.row[case]]
        words = reading.definition
        evidence[case] = reading.text.slice(words.start, words.stop) if words else reading.title.text
    for wanted, found in (signals.ENTITY, cases.matches), (signals.INFERENCE, cases.inferences):
        numbers = cases.find(found.row, found.concept)
        for case, entity in np.column_stack((numbers, found.entity))[signal[numbers] == wanted].tolist():
            name = entities.mentions[entity].name
            evidence[case] = f"{evidence[case]}, {name}" if case in evidence else name
    return evidence


def _shared_words(cases: Cases, model: TagModel, near: Ints) -> dict[int, str]:
    batch, evidence = cases.batch, {}
    by_text = cases.text_cosine[near] > 0
    for profiles, some in (model.text_profiles, near[by_text]), (model.title_profiles, near[~by_text]):
        vectors, concepts = profiles.vectors, cases.concept[some]
        which, places = spread(vectors.bounds[concepts], np.minimum(vectors.sizes[concepts], TELLING_ROOTS))
        held = batch.holds(cases.row[some][which], vectors.items[places])
        shared = Rows.of(which[held], vectors.items[places[held]], len(some)).labelled(model.vocabulary.roots)
        for case, row, roots in zip(some.tolist(), cases.row[some].tolist(), shared, strict=True):
            terms = filter(None, map(batch.readings[row].terms_by_root.get, roots))
            evidence[case] = ", ".join(islice(terms, SHARED_WORDS_SHOWN))
    return evidence
