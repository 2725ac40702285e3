"""The signals that an article belongs to a concept, and the one score that they make together.

Each signal gives a chance of its own. A tag is wrong only if all of them are, so the score is one less
the product of their doubts. A title that contradicts the name overrules them all.
"""

from typing import NamedTuple

import numpy as np

from miner.arrays import Bools, Ints, best_of_each
from tagger import weights
from tagger.agreement import Naming, contradicts, find_naming, is_unconfirmed
from tagger.cases import Cases
from tagger.rows import Values, marked, maxima, sums
from tagger.tags import Reason
from tagger.text_signal import Kinds, find_kinds, text_log_odds

# A signal under this is noise, and many such must not add up to a tag.
LEAST_CHANCE = 0.1

SIGNALS: tuple[Reason, ...] = ("clicked", "name", "definition", "near", "meaning", "entity", "inference")
CLICKED, NAME, DEFINITION, NEAR, MEANING, ENTITY, INFERENCE = range(len(SIGNALS))


class Namings(NamedTuple):
    """For each case, the best way in which its title names its concept."""

    chance: Values
    wording: Ints
    """It is -1 where there is none."""
    is_accessory: Bools
    is_plain: Bools


class Verdicts(NamedTuple):
    score: Values
    signal: Ints
    """The strongest, by its place in `SIGNALS`."""
    namings: Namings


def judge(cases: Cases, least: float, *, is_guess: bool = False) -> Verdicts:
    """A score under `least` is given as 0. A guess is at a text to learn the concept from, not at a tag."""
    kinds = find_kinds(cases)
    namings = _namings(cases, kinds)
    chances = _indirect_chances(cases, kinds, namings, is_guess)
    # A product's title says what it is. Being near drills does not make a drill bit one.
    chances[:, cases.is_product & (kinds.share == 0)] = 0
    chances[CLICKED], chances[NAME] = cases.clicked, namings.chance
    is_defined = np.array([bool(reading.definition) for reading in cases.batch.readings], np.bool_)
    chances[:, namings.is_accessory & ~is_defined[cases.row]] = 0
    chances[chances < LEAST_CHANCE] = 0

    _check_particulars(cases, chances, chances.any(axis=0) & (_combined(chances) >= least))
    score = _combined(chances)
    return Verdicts(score * (score >= least), chances.argmax(axis=0), namings)


def _combined(chances: Values) -> Values:
    score: Values = 1 - (1 - chances).prod(axis=0)
    return score


def _check_particulars(cases: Cases, chances: Values, is_likely: Bools) -> None:
    """Take away the chances that a measure, a brand, a colour or the like of the name rules out."""
    knowledge = cases.knowledge
    checked = np.flatnonzero(is_likely & knowledge.is_particular[cases.concept])
    columns = checked, cases.row[checked], cases.name[checked], chances[DEFINITION:, checked].any(axis=0)
    for case, row, name, is_indirect in np.column_stack(columns).tolist():
        reading, spelling = cases.batch.readings[row], knowledge.names.spellings[name]
        if contradicts(reading, spelling):
            chances[:, case] = 0
        elif is_indirect and is_unconfirmed(reading, spelling, knowledge.brands):
            chances[DEFINITION:, case] = 0


def _indirect_chances(cases: Cases, kinds: Kinds, namings: Namings, is_guess: bool) -> Values:
    """A row for each signal, and a column for each case."""
    chances, every = np.zeros((len(SIGNALS), len(cases))), np.arange(len(cases))
    by_meaning = (cases.meaning is not None) & (cases.text_cosine < weights.PLAINLY_NEAR)
    text_signal = np.where(kinds.is_head, DEFINITION, np.where(by_meaning, MEANING, NEAR))
    by_text = text_log_odds(cases, kinds, is_guess)
    chances[text_signal, every] = _chance(by_text) * cases.has_text

    # A text that is unlike the concept's articles tells against the other signals: `Arctic Ocean` is near
    # `Arctic Tern` in its title alone. Only an article without a subject may still be about members.
    is_compared = cases.has_text & (cases.knowledge.coherence[cases.concept] > 0)
    doubt = weights.UNLIKE_TEXT * np.minimum(by_text, 0) * is_compared
    by_title = _chance(_title_odds(cases) + doubt) * ((namings.wording < 0) & (cases.title_cosine > 0))
    chances[NEAR] = np.maximum(chances[NEAR], by_title)
    doubt *= cases.has_subject
    chances[ENTITY] = _chance(_entity_odds(cases) + doubt)

    inferred = cases.find(cases.inferences.row, cases.inferences.concept)
    # A definition is the plainest inference, and must not count twice.
    places = np.where(kinds.is_head[inferred], DEFINITION, INFERENCE), inferred
    chances[places] = np.maximum(chances[places], _chance(_inference_odds(cases, inferred) + doubt[inferred]))
    return chances


def _namings(cases: Cases, kinds: Kinds) -> Namings:
    knowledge, (case, wording) = cases.knowledge, cases.titled
    readings, spellings, endings = cases.batch.readings, knowledge.names.spellings, knowledge.endings
    found = [
        find_naming(spellings[number], readings[row].phrase, knowledge.brands, endings.get(concept, ()))
        for row, concept, number in np.column_stack((cases.row[case], cases.concept[case], wording)).tolist()
    ]
    is_found = np.fromiter(map(bool, found), np.bool_)
    case, wording = case[is_found], wording[is_found]
    flaws = Naming.table(filter(None, found))

    log_odds = weights.NAMED + weights.NAMED_AND_NEAR * cases.title_cosine + _common_word_odds(cases)
    likeness = cases.is_product * kinds.learned * np.minimum(cases.title_cosine / weights.ORDERLESS_COSINE, 1)
    chance = _chance(
        log_odds[case]
        + weights.UNCLEAR * flaws["is_unclear"]
        + weights.STRAY * flaws["strays"]
        + weights.SCATTERED * flaws["is_scattered"]
        + (weights.REORDERED * flaws["is_reordered"] + weights.GAP * flaws["gaps"]) * (1 - likeness[case])
    )
    chance *= ~flaws["is_accessory"]
    best = best_of_each(case, chance) if len(case) else case
    case, flaws, best_wording = case[best], flaws[best], np.full(len(cases), -1)
    best_wording[case] = wording[best]
    is_doubtful = flaws["is_accessory"] | flaws["is_unclear"] | flaws["is_reordered"] | (flaws["strays"] > 0)
    return Namings(
        chance=maxima(case, chance[best], len(cases)),
        wording=best_wording,
        is_accessory=marked(case[flaws["is_accessory"]], len(cases)),
        is_plain=marked(case[~is_doubtful], len(cases)),
    )


def _common_word_odds(cases: Cases) -> Values:
    """A word that many texts hold may stand in a headline on anything. The text has to bear it out."""
    is_common = cases.batch.vocabulary.is_common(cases.knowledge.names.heads[cases.name])
    return weights.COMMON_WORD * (cases.has_text & ~cases.is_product & ~cases.is_long & is_common)


def _title_odds(cases: Cases) -> Values:
    """Nearness to the clicked titles, less the words of the name that they have and this article lacks."""
    batch, in_titles = cases.batch, cases.knowledge.in_titles
    case, places = in_titles.spread(cases.concept)
    is_lacking = ~batch.holds(cases.row[case], in_titles.items[places])
    lacking = sums(case, is_lacking, len(cases))
    log_odds: Values = (
        weights.TITLE
        + weights.TITLE_COSINE * cases.title_cosine
        + weights.LACKING_IN_PRODUCT * cases.is_product * np.maximum(lacking, weights.OTHER_FORM)
        + weights.HEADLINE * cases.is_headline
        + weights.LACKING_WORD * lacking
        + weights.LACKING_SHARE * sums(case, is_lacking * in_titles.values[places], len(cases))
    )
    return log_odds


def _entity_odds(cases: Cases) -> Values:
    """The paper's match: an entity of the concept, backed by nearness to the concept's clicked titles."""
    matches, count = cases.matches, len(cases)
    case = cases.find(matches.row, matches.concept)
    focus = np.where(cases.has_text, weights.IN_FOCUS_WITH_TEXT, weights.IN_FOCUS)
    log_odds: Values = (
        np.where(marked(case, count), weights.ENTITY, -np.inf)
        + weights.HEADLINE * cases.is_headline
        + focus * maxima(case, matches.belongs * matches.in_focus, count)
        + weights.MEMBER * np.minimum(sums(case, matches.belongs, count), weights.ENOUGH_MEMBERS)
        + weights.MEMBERS_SHARE * sums(case, matches.belongs * matches.share, count)
        + weights.ENTITY_AND_NEAR * np.maximum(cases.title_cosine, cases.text_cosine)
    )
    return log_odds


def _inference_odds(cases: Cases, inferred: Ints) -> Values:
    inferences, is_long = cases.inferences, cases.is_long[inferred]
    log_odds: Values = (
        weights.INFERENCE
        + weights.LOG_CHANCE * np.log(inferences.chance)
        + weights.SALIENCE * inferences.salience
        + weights.SEVERAL_WORDS * is_long
        + weights.AS_PHRASE * (is_long & inferences.is_phrase)
        + weights.STATED * inferences.is_stated
    )
    return log_odds


def _chance(log_odds: Values) -> Values:
    chance: Values = (1 + np.tanh(log_odds / 2)) / 2
    return chance
