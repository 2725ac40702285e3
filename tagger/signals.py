"""The signals that an article belongs to a concept, and the one score that they make together.

Each signal gives a chance of its own. A tag is wrong only if all of them are, so the score is one less
the product of their doubts. A title that contradicts the name overrules them all.
"""

import math
from operator import mul

import msgspec

from tagger import weights
from tagger.agreement import Naming, contradicts, find_namings, is_unconfirmed
from tagger.inference import Inference
from tagger.knowledge import Knowledge
from tagger.nearness import Vectors
from tagger.readings import Reading
from tagger.tags import Reason

# Below this, a cosine is chance.
LEAST_COSINE = 0.02
# Above this, texts follow one template, and being nearer still says nothing more.
TEMPLATE_COSINE = 0.5
# A definition by the name's own head counts as if this share of the concept's articles had it.
NAMED_KIND_SHARE = 0.6
# A signal under this is noise, and many such must not add up to a tag.
LEAST_CHANCE = 0.1

_NO_TAG: tuple[float, Reason, None] = 0.0, "name", None


class Candidate(msgspec.Struct):
    """What speaks for one concept in one article."""

    clicked: float = 0.0
    is_in_title: bool = False
    """The title holds the roots of one of its names."""
    is_guess: bool = False
    """It is judged as a text to learn the concept from, not for a tag."""
    title_cosine: float = 0.0
    text_cosine: float = 0.0
    members: list[tuple[str, float, float, bool]] = []
    """Its entities in the article: the key, p(c|e), p(e|d), and whether the title is about that one."""
    inference: Inference | None = None
    meaning: tuple[float, float] | None = None
    """The cosines of the article's sentence vector with those of the concept's articles and name."""


class Case(msgspec.Struct, frozen=True):
    """An article, its row among the text vectors, and a concept that it may belong to."""

    reading: Reading
    vectors: Vectors
    row: int
    concept: Knowledge
    candidate: Candidate


def judge(case: Case, least: float = 0.0) -> tuple[float, Reason, Naming | None]:
    """The score, the strongest signal, and how the title names the concept if it does.

    A score under `least` is given as 0, which spares the checks that could only lower it.
    """
    reading, concept, candidate = case.reading, case.concept, case.candidate
    direct: dict[Reason, float] = {"clicked": candidate.clicked}
    naming = None
    if candidate.is_in_title and (namings := find_namings(concept, reading.phrase)):
        name_chances = [_name_chance(case, naming) for naming in namings]
        direct["name"] = max(name_chances)
        naming = namings[name_chances.index(direct["name"])]
        if naming.is_accessory and not reading.definition:
            return _NO_TAG

    chances = direct
    if _is_of_its_kind(reading, concept):
        chances = direct | _indirect_chances(case, is_named=naming is not None)
    score = _combined(chances)
    if score and score >= least and chances is not direct and is_unconfirmed(reading, concept):
        chances, score = direct, _combined(direct)
    if not score or score < least or contradicts(reading, concept):
        return _NO_TAG
    return score, max(chances, key=chances.__getitem__), naming


def _combined(chances: dict[Reason, float]) -> float:
    doubt = 1.0
    for chance in chances.values():
        if chance >= LEAST_CHANCE:
            doubt *= 1 - chance
    return 1 - doubt


def text_features(case: Case) -> list[float]:
    """What the weights of `weights.TEXT_FEATURES` multiply."""
    concept, candidate = case.concept, case.candidate
    cosine, coherence = candidate.text_cosine, concept.coherence
    return [
        1.0,
        math.log(LEAST_COSINE if cosine < LEAST_COSINE else min(cosine, TEMPLATE_COSINE)),
        min(coherence, TEMPLATE_COSINE),
        concept.is_guessed,
        *_kind_features(case.reading, concept),
        *_name_features(case.vectors.of(case.row), concept),
        *(candidate.meaning or ()),
    ]


def _kind_features(reading: Reading, concept: Knowledge) -> tuple[float, bool, bool]:
    """How well the subject's kind fits the concept, whether it is another, and whether it is the name."""
    if not reading.kinds:
        return 0.0, False, False
    share, is_defined = 0.0, False
    for kind in reading.kinds:
        if kind in concept.kinds:
            share = max(share, concept.kinds[kind])
        if kind in concept.heads:
            share = max(share, NAMED_KIND_SHARE)
            is_defined |= any(
                head == kind and reading.definition_roots.issuperset(phrase.roots)
                for head, phrase in zip(concept.heads, concept.phrases, strict=True)
            )
    return math.sqrt(share), not share, is_defined


def _name_features(held: dict[str, float], concept: Knowledge) -> tuple[float, float, float]:
    """The weight of the name in the text, and how much of its usual weight the head and a modifier lack."""
    weight = head_lacking = modifier_lacking = 0.0
    for phrase in concept.phrases:
        if all(map(held.__contains__, phrase.roots)):
            weight = max(weight, min(map(held.__getitem__, phrase.roots)))
    for root, usual in concept.in_texts.items():
        if (lacking := 1 - held.get(root, 0.0) / usual) > 0:
            if root == concept.heads[0]:
                head_lacking = lacking
            elif lacking > modifier_lacking:
                modifier_lacking = lacking
    return math.sqrt(weight), head_lacking, modifier_lacking


def _text_chance(case: Case) -> float:
    reading, concept, candidate = case.reading, case.concept, case.candidate
    has_articles = concept.coherence > 0
    by_text = weights.for_text(has_articles=has_articles, semantic=bool(candidate.meaning))
    log_odds: float = sum(map(mul, by_text, text_features(case)))
    if has_articles:
        for root in concept.in_texts:
            if root not in reading.counts and root != concept.heads[0]:
                return _chance(log_odds + weights.NO_MODIFIER)
        return _chance(log_odds)
    name = concept.phrases[0]
    is_announced = candidate.is_in_title or reading.definition_roots.issuperset(name.roots)
    log_odds += weights.MERELY_MENTIONED * (not is_announced and not candidate.is_guess)
    if (chance := _chance(log_odds)) < LEAST_CHANCE:
        # It is noise already, so the text need not be searched.
        return chance
    is_apart = len(name.roots) > 1 and not any(map(reading.says, concept.phrases))
    return _chance(log_odds + weights.APART) if is_apart else chance


def _indirect_chances(case: Case, *, is_named: bool) -> dict[Reason, float]:
    reading, candidate = case.reading, case.candidate
    chances: dict[Reason, float] = {}
    if reading.counts:
        chances[_text_reason(case)] = _text_chance(case)
    if not is_named and candidate.title_cosine:
        chances["near"] = max(chances.get("near", 0.0), _title_chance(case))
    if candidate.members:
        chances["entity"] = _entity_chance(case)
    if candidate.inference:
        # A definition is the plainest inference, and must not count twice.
        chance = _inference_chance(case, candidate.inference)
        reason: Reason = "definition" if "definition" in chances else "inference"
        chances[reason] = max(chances.get(reason, 0.0), chance)
    return chances


def _text_reason(case: Case) -> Reason:
    kinds = case.reading.kinds
    if kinds and any(map(kinds.__contains__, case.concept.heads)):
        return "definition"
    meaning = case.candidate.meaning
    return "meaning" if meaning and case.candidate.text_cosine < weights.PLAINLY_NEAR else "near"


def _is_of_its_kind(reading: Reading, concept: Knowledge) -> bool:
    """A product's title says what it is. Being near drills does not make a drill bit one."""
    if not reading.is_product:
        return True
    kind = reading.kinds[0]
    return kind in concept.kinds or kind in concept.heads


def _name_chance(case: Case, naming: Naming) -> float:
    if naming.is_accessory:
        return 0.0
    log_odds = (
        weights.NAMED
        + weights.NAMED_AND_NEAR * case.candidate.title_cosine
        + weights.UNCLEAR * naming.is_unclear
        + weights.REORDERED * naming.is_reordered
        + weights.GAP * naming.gaps
        + weights.STRAY * naming.strays
        + weights.SCATTERED * naming.is_scattered
        + weights.COMMON_WORD * _is_common_word(case)
    )
    return _chance(log_odds)


def _is_common_word(case: Case) -> bool:
    """A word that many texts hold may stand in a headline on anything. The text has to bear it out."""
    first, *others = case.concept.phrases[0].roots
    has_text = bool(case.reading.counts) and not case.reading.is_product
    return has_text and not others and case.vectors.is_common(first)


def _title_chance(case: Case) -> float:
    """Nearness to the clicked titles, less the words of the name that they have and this article lacks."""
    reading = case.reading
    lacking = [
        share
        for root, share in case.concept.in_titles.items()
        if root not in reading.title_roots and root not in reading.counts
    ]
    log_odds = weights.TITLE + weights.TITLE_COSINE * case.candidate.title_cosine
    log_odds += weights.LACKING_IN_PRODUCT * reading.is_product * max(len(lacking), 1)
    return _chance(log_odds + weights.LACKING_WORD * len(lacking) + weights.LACKING_SHARE * sum(lacking))


def _entity_chance(case: Case) -> float:
    """The paper's match: an entity of the concept, backed by nearness to the concept's clicked titles."""
    candidate = case.candidate
    focus = weights.IN_FOCUS_WITH_TEXT if case.reading.counts else weights.IN_FOCUS
    log_odds = (
        weights.ENTITY
        + focus * max(belongs * in_focus for _, belongs, _, in_focus in candidate.members)
        + weights.MEMBER * min(sum(belongs for _, belongs, _, _ in candidate.members), weights.ENOUGH_MEMBERS)
        + weights.MEMBERS_SHARE * sum(belongs * share for _, belongs, share, _ in candidate.members)
        + weights.ENTITY_AND_NEAR * max(candidate.title_cosine, candidate.text_cosine)
    )
    return _chance(log_odds)


def _inference_chance(case: Case, inference: Inference) -> float:
    is_long = len(case.concept.phrases[0].roots) > 1
    log_odds = (
        weights.INFERENCE
        + weights.LOG_CHANCE * math.log(inference.chance)
        + weights.SALIENCE * inference.salience
        + weights.SEVERAL_WORDS * is_long
        + weights.AS_PHRASE * (is_long and inference.is_phrase)
        + weights.STATED * inference.is_stated
    )
    return _chance(log_odds)


def _chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))
