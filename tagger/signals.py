"""The signals that an article belongs to a concept, and the one score that they make together.

Each signal gives a chance of its own. A tag is wrong only if all of them are, so the score is one less
the product of their doubts. A title that contradicts the name overrules them all.
"""

import math
from dataclasses import dataclass, field
from operator import mul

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


@dataclass(slots=True)
class Candidate:
    """What speaks for one concept in one article."""

    clicked: float = 0.0
    is_in_title: bool = False
    """The title holds the roots of one of its names."""
    is_guess: bool = False
    """It is judged as a text to learn the concept from, not for a tag."""
    title_cosine: float = 0.0
    text_cosine: float = 0.0
    members: list[tuple[str, float, float, bool]] = field(default_factory=list)
    """Its entities in the article: the key, p(c|e), p(e|d), and whether the title is about that one."""
    inference: Inference | None = None
    meaning: tuple[float, float] | None = None
    """The cosines of the article's sentence vector with those of the concept's articles and name."""


@dataclass(frozen=True, slots=True)
class Case:
    """An article, its row among the text vectors, and a concept that it may belong to."""

    reading: Reading
    vectors: Vectors
    row: int
    concept: Knowledge
    candidate: Candidate


def judge(case: Case) -> tuple[float, Reason, Naming | None]:
    """The score, the strongest signal, and how the title names the concept if it does."""
    reading, concept, candidate = case.reading, case.concept, case.candidate
    namings = find_namings(concept, reading.phrase) if candidate.is_in_title else []
    naming = max(namings, key=lambda naming: _name_chance(case, naming), default=None)
    chances: dict[Reason, float] = {"clicked": candidate.clicked}
    if naming and naming.is_accessory and not reading.definition:
        return 0.0, "name", None
    if naming:
        chances["name"] = _name_chance(case, naming)
    if _is_of_its_kind(reading, concept):
        indirect = _indirect_chances(case, is_named=naming is not None)
        if any(chance >= LEAST_CHANCE for chance in indirect.values()) and not is_unconfirmed(
            reading, concept
        ):
            chances |= indirect

    doubt = math.prod(1 - chance for chance in chances.values() if chance >= LEAST_CHANCE)
    if doubt == 1 or contradicts(reading, concept):
        return 0.0, "name", None
    return 1 - doubt, max(chances, key=chances.__getitem__), naming


def text_features(case: Case) -> list[float]:
    """What the weights of `weights.TEXT_FEATURES` multiply."""
    reading, concept, candidate = case.reading, case.concept, case.candidate
    name = concept.phrases[0]
    held = {root: case.vectors.weight(case.row, root) for phrase in concept.phrases for root in phrase.roots}
    named = [phrase for phrase in concept.phrases if phrase.roots[phrase.head] in reading.kinds]
    shares = [concept.kinds.get(kind, 0.0) for kind in reading.kinds]
    kind = max([*shares, NAMED_KIND_SHARE * bool(named)])
    lacking = {root: max(0.0, 1 - held[root] / usual) for root, usual in concept.in_texts.items()}
    head_lacking = lacking.pop(name.roots[name.head], 0.0)
    return [
        1.0,
        math.log(min(max(candidate.text_cosine, LEAST_COSINE), TEMPLATE_COSINE)),
        min(concept.coherence, TEMPLATE_COSINE),
        concept.is_guessed,
        math.sqrt(kind),
        bool(reading.kinds) and not kind,
        any(reading.definition_roots.issuperset(phrase.roots) for phrase in named),
        math.sqrt(max(min(held[root] for root in phrase.roots) for phrase in concept.phrases)),
        head_lacking,
        max(lacking.values(), default=0.0),
        *(candidate.meaning or ()),
    ]


def _text_chance(case: Case) -> float:
    reading, concept, candidate = case.reading, case.concept, case.candidate
    has_articles, name = concept.coherence > 0, concept.phrases[0]
    by_text = weights.for_text(has_articles=has_articles, semantic=bool(candidate.meaning))
    log_odds: float = sum(map(mul, by_text, text_features(case)))
    if has_articles:
        modifiers = concept.in_texts.keys() - {name.roots[name.head]}
        return _chance(log_odds + weights.NO_MODIFIER * any(root not in reading.counts for root in modifiers))
    is_apart = len(name.roots) > 1 and not any(map(reading.says, concept.phrases))
    is_announced = candidate.is_in_title or reading.definition_roots.issuperset(name.roots)
    log_odds += weights.MERELY_MENTIONED * (not is_announced and not candidate.is_guess)
    return _chance(log_odds + weights.APART * is_apart)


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
    if any(phrase.roots[phrase.head] in case.reading.kinds for phrase in case.concept.phrases):
        return "definition"
    meaning = case.candidate.meaning
    return "meaning" if meaning and case.candidate.text_cosine < weights.PLAINLY_NEAR else "near"


def _is_of_its_kind(reading: Reading, concept: Knowledge) -> bool:
    """A product's title says what it is. Being near drills does not make a drill bit one."""
    if not reading.is_product:
        return True
    kind = reading.kinds[0]
    return kind in concept.kinds or any(kind == phrase.roots[phrase.head] for phrase in concept.phrases)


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
