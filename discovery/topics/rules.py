"""The rules file. Each line is `KIND SUBJECT: ITEMS`, perhaps with `(weight N)`, and becomes clauses."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from discovery.topics.clauses import Clause, Literal, Selection
from miner.errors import ConceptMineError

# In nats for each token: enough to outweigh all but the strongest evidence of the text.
DEFAULT_WEIGHT = 10.0
MOST_WEIGHT = 1_000
MOST_LINES = 10_000
# Every pair of linked words is a clause.
MOST_LINKED = 20

EVERY_TOKEN = Selection()

_LINE = re.compile(r"(?P<kind>[^\s:]+)\s*(?P<subject>[^:]*):(?P<items>.*)")
_WEIGHT = re.compile(r"\(\s*weight\b([^()]*)\)$", re.IGNORECASE)
_BIGRAM = re.compile(r"([^\[\]]*)\[([^\[\]]+)\]([^\[\]]*)")


@dataclass(frozen=True)
class Rule:
    place: str
    """Such as `rules.txt line 3`."""
    text: str
    clauses: tuple[Clause, ...]
    weight: float = DEFAULT_WEIGHT

    @property
    def literals(self) -> list[Literal]:
        return [literal for clause in self.clauses for literal in clause.literals]


@dataclass(frozen=True)
class RuleSet:
    topics: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = ()


class _WrongFormError(Exception):
    pass


def concept_rules(topic: str, phrases: Sequence[str]) -> list[Rule]:
    """A topic for one concept. It is kept to documents that name it, or it would grow into a whole field."""
    elsewhere = Clause((Literal(Selection(away_from=tuple(phrases)), topic, negated=True),))
    place = f"concept {topic!r}"
    return [
        Rule(place, f"seed {topic}: {', '.join(phrases)}", tuple(_seed(topic, phrases))),
        Rule(place, f"{topic} only in documents that name it", (elsewhere,)),
    ]


def parse_rules(lines: Iterable[str], name: str) -> RuleSet:
    declared: list[str] = []
    rules = []
    for number, line in enumerate(lines, 1):
        if number > MOST_LINES:
            raise ConceptMineError(f"{name} has over {MOST_LINES:,} lines, which is the limit for rules.")
        text = " ".join(re.sub(r"(^|\s)#.*", "", unicodedata.normalize("NFKC", line)).split())
        if listed := re.fullmatch(r"topics ?:(.*)", text, re.IGNORECASE):
            declared += _items(listed[1])
        elif text:
            rules.append(_rule(f"{name} line {number}", text))
    if not rules and not declared:
        raise ConceptMineError(f"{name} holds no rule. Write one such as: {KINDS['seed'][1]}")

    topics = {topic.casefold(): topic for topic in declared}
    for rule in rules:
        for topic in filter(None, (literal.topic for literal in rule.literals)):
            if declared and topic not in declared:
                raise ConceptMineError(
                    f"{rule.place}: {topic!r} is not among the topics: {', '.join(declared)}."
                )
            if (earlier := topics.setdefault(topic.casefold(), topic)) != topic:
                raise ConceptMineError(
                    f"{rule.place}: {topic!r} was written {earlier!r} before. Use one spelling."
                )
    return RuleSet(tuple(topics.values()), tuple(rules))


def _rule(place: str, text: str) -> Rule:
    weight = _WEIGHT.search(text)
    parts = _LINE.fullmatch(text[: weight.start()] if weight else text)
    kind = (parts["kind"] if parts else text.split()[0]).lower()
    if kind not in KINDS:
        raise ConceptMineError(
            f"{place}: {kind!r} is no kind of rule. Begin with topics, {', '.join(KINDS)}."
        )
    build, example = KINDS[kind]
    try:
        if parts is None or re.search(r"[():]", parts["items"]):
            raise _WrongFormError
        clauses = tuple(build(parts["subject"].strip(), _items(parts["items"])))
        _require(bool(clauses))
    except _WrongFormError:
        raise ConceptMineError(f"{place}: cannot read `{text}`. Write it as: {example} (weight 5)") from None
    return Rule(place, text, clauses, _weight(place, weight[1].strip()) if weight else DEFAULT_WEIGHT)


def _weight(place: str, written: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+", written) or not 0 < float(written) <= MOST_WEIGHT:
        raise ConceptMineError(
            f"{place}: a weight is above 0 and at most {MOST_WEIGHT}, such as 2.5, not {written!r}."
        )
    return float(written)


def _items(written: str) -> list[str]:
    # The comma in 1,000 parts nothing.
    items = (item.strip(' "“”') for item in re.split(r"[;、]|,(?!\d{3}\b)", written))
    return list(dict.fromkeys(filter(None, items)))


def _require(condition: bool) -> None:
    if not condition:
        raise _WrongFormError


def _seed(topic: str, phrases: Sequence[str]) -> list[Clause]:
    """W(i, word) => Z(i, topic)"""
    _require(bool(topic and phrases))
    return [Clause((Literal(Selection(tuple(phrases)), topic),))]


def _label(label: str, topics: Sequence[str]) -> list[Clause]:
    """D(i, d) and HasLabel(d, label) => Z(i, topic), or not Z(i, topic)"""
    negated = [topic.startswith("not ") for topic in topics]
    _require(bool(label) and (all(negated) or len(topics) == 1))
    tokens = Selection(label=label)
    return [Clause((Literal(tokens, topic.removeprefix("not "), all(negated)),)) for topic in topics]


def _link(apart: bool) -> Callable[[str, Sequence[str]], list[Clause]]:
    """W(i, one) and W(j, other) => not Z(i, t) or Z(j, t), with that too negated to keep them apart"""

    def clauses(subject: str, phrases: Sequence[str]) -> list[Clause]:
        _require(not subject and len(phrases) <= MOST_LINKED)
        pairs = combinations((Selection((phrase,)) for phrase in phrases), 2)
        return [Clause((Literal(one, None, True), Literal(other, None, apart))) for one, other in pairs]

    return clauses


def _bigram(topic: str, bigrams: Sequence[str]) -> list[Clause]:
    """W(i, word) and W(i + 1, after) => Z(i, topic), and likewise with the word before"""
    clauses = []
    for bigram in bigrams:
        parts = _BIGRAM.fullmatch(bigram)
        before, word, after = (part.strip() for part in parts.groups()) if parts else ("", "", "")
        _require(bool(topic and word and (before or after)))
        clauses.append(Clause((Literal(Selection((word,), before, after), topic),)))
    return clauses


def _sentence(topic: str, conditions: Sequence[str]) -> list[Clause]:
    """In a sentence, Z(i, topic) => Z(j, other) for some j, or for no j"""
    clauses = []
    for condition in conditions:
        verb, _, other = condition.partition(" ")
        _require(verb in ("needs", "excludes") and bool(topic) and other not in ("", topic))
        then = Literal(EVERY_TOKEN, other, negated=verb == "excludes", exists=verb == "needs")
        clauses.append(Clause((Literal(EVERY_TOKEN, topic, negated=True), then), within_sentence=True))
    return clauses


KINDS: dict[str, tuple[Callable[[str, Sequence[str]], list[Clause]], str]] = {
    "seed": (_seed, "seed TOPIC: WORD, WORD"),
    "label": (_label, "label LABEL: TOPIC, or label LABEL: not TOPIC, not TOPIC"),
    "cannot-link": (_link(apart=True), f"cannot-link: WORD, WORD, up to {MOST_LINKED} words"),
    "must-link": (_link(apart=False), f"must-link: WORD, WORD, up to {MOST_LINKED} words"),
    "bigram": (_bigram, "bigram TOPIC: [WORD] NEXT, or bigram TOPIC: PREVIOUS [WORD]"),
    "sentence": (_sentence, "sentence TOPIC: needs OTHER, or sentence TOPIC: excludes OTHER"),
}
