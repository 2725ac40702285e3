"""The parts of a concept's name, a title or a query: its head, its modifiers and its measures."""

import re
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, cached_property, lru_cache
from itertools import pairwise

from miner.languages.english import units
from tagger.passages import Passage
from tagger.terms import (
    ADJECTIVE,
    AND,
    CLOSE,
    CONTENT,
    HAS_HAN,
    HYPHEN,
    NOUN,
    NUMBER,
    OF,
    OPEN,
    PARTICIPLE,
    PREPOSITION,
    STOP,
    Word,
    attributes,
    listed,
    root_of,
)

MEASURE = NUMBER
HEADS = CONTENT.replace(MEASURE, "")
# `24 in. W x 36 in. H`
_SIDES = frozenset("hwdl")
_TIMES = frozenset(["x", "×", "*", "by"])
# Marks that do not end a clause.
_QUIET = frozenset("\"'“”‘’#®°$%+的") | {"tm"}
# A clause of no more words before `not included` names nothing but what is lacking.
MOST_EXCLUDED = 3


class Zone(Enum):
    """What the words of a stretch say about the thing that the phrase names."""

    MAIN = "what it is"
    FINISH = "what it is like: `in White`, `(6-Pack)`"
    COMPANY = "what comes with it: `with Remote`"
    PURPOSE = "what it serves or is of: `for Ceiling Fans`"


@dataclass
class Phrase:
    terms: list[str] = field(default_factory=list)
    """Its words, less those that only link others. A measure, such as `40 gallon` or `2x4`, is one term."""
    shapes: list[str] = field(default_factory=list)
    zones: list[Zone] = field(default_factory=list)
    runs: list[int] = field(default_factory=list)
    """Terms with one number stand together, with no function word or punctuation between."""
    clauses: list[int] = field(default_factory=list)
    """The same, but `and` may come between."""
    implied: dict[str, int] = field(default_factory=dict)
    """Terms that are there in other words, as `40` is in `40 gallon`, and the place of those words."""
    units: list[str] = field(default_factory=list)
    """What its measures are in."""

    @cached_property
    def head(self) -> int:
        """The place of the word that says what kind of thing it is: `fan` in `ceiling fan with light`."""
        main = [place for place, zone in enumerate(self.zones) if zone is Zone.MAIN]
        for place in reversed(main):
            if self.shapes[place] in HEADS and not self._is_colour(place):
                return place
        return main[-1] if main else 0

    def _is_colour(self, place: int) -> bool:
        """Whether it is either word of one such as `brushed nickel`."""
        words = self.terms[place : place + 1 + (self.shapes[place].lower() in (ADJECTIVE, PARTICIPLE))]
        return "colour" in map(attributes().get, words)

    def may_be_head(self, place: int) -> bool:
        """Whether it is in the main part, and no measure, colour or the like."""
        is_main = self.zones[place] is Zone.MAIN
        return is_main and self.shapes[place] != MEASURE and self.terms[place] not in attributes()

    @cached_property
    def roots(self) -> list[str]:
        return list(map(root_of, self.terms))

    @cached_property
    def places(self) -> dict[str, int]:
        """Where each term stands, the implied ones and each two neighbours written as one included."""
        terms = self.terms
        joined = {terms[place - 1] + terms[place]: place for place in range(1, len(terms))}
        places = joined | self.implied
        # A word in the main part counts before the same word elsewhere, and a later one before an earlier.
        places.update(zip(terms, range(len(terms)), strict=True))
        if self.zones.count(Zone.MAIN) < len(terms):
            places.update((terms[place], place) for place, zone in enumerate(self.zones) if zone is Zone.MAIN)
        return places


def parse(passage: Passage) -> Phrase:
    phrase, words, links, negations = Phrase(), passage.words, _links(), _negations()
    zone = outer_zone = Zone.MAIN
    place, run, clause, negated = 0, 0, 0, False
    while place < len(words):
        term, shape = passage.terms[place], passage.shapes[place]
        place += 1
        if term in negations:
            negated = True
            continue
        if shape == NUMBER:
            term, implied, place = _read_size(words, place - 1)
            phrase.implied.update(dict.fromkeys(implied, len(phrase.terms)))
            phrase.units += filter(None, [unit_of(term)])
        elif term in links and phrase.terms and not _is_compound(passage.shapes, place - 1):
            # What is said of something that comes with the thing is not said of the thing.
            zone = zone if links[term] is Zone.FINISH and zone is not Zone.MAIN else links[term]
            run, clause = run + 1, clause + 1
            continue
        elif not shape.isalpha() or shape.lower() in (AND, OF) or term == "the":
            if shape == OPEN:
                zone, outer_zone = Zone.FINISH if zone is Zone.MAIN else zone, zone
            elif shape == CLOSE:
                zone = outer_zone
            elif shape.lower() == OF and term == "of" and phrase.terms:
                zone = Zone.PURPOSE
            if shape != HYPHEN and term not in _QUIET:
                run, clause = run + 1, clause + (shape.lower() != AND)
            continue
        elif not term.isascii() and len(term) > 2 and HAS_HAN.match(term):
            phrase.implied.update(dict.fromkeys(_parts(term), len(phrase.terms)))
        elif (
            shape not in CONTENT
            and shape != PREPOSITION.upper()
            and not _is_compound(passage.shapes, place - 1)
        ):
            run, clause = run + 1, clause + 1
        excludes = (negated and term == "included") or (
            term == "separately" and phrase.terms[-1:] == ["sold"]
        )
        if excludes and _negate_clause(phrase, clause):
            run, clause, negated = run + 1, clause + 1, False
            continue
        phrase.terms.append(f"no {term}" if negated else term)
        phrase.shapes.append(shape)
        phrase.zones.append(zone)
        phrase.runs.append(run)
        phrase.clauses.append(clause)
        negated = False
    return phrase


def phrase_of(text: str) -> Phrase:
    return parse(Passage(text))


def name_of(text: str) -> Phrase:
    """A concept's name always has a head, even if it is `the who`."""
    phrase = phrase_of(text)
    return phrase if phrase.terms else Phrase([text.lower()], [NOUN], [Zone.MAIN], [0], [0])


@lru_cache(100_000)
def unit_of(term: str) -> str | None:
    """What a measure is in, `x` for a size such as `2x4`, and None for any other term."""
    measure = re.fullmatch(r"[\d./ ]+?(?: (\D+)|(x)[\d./ x]+)", term)
    return measure and (measure[1] or measure[2])


def _negate_clause(phrase: Phrase, clause: int) -> bool:
    """`Faucet - Valve Not Included` says that there is no valve. False if there is no such part."""
    places = [place for place, each in enumerate(phrase.clauses) if each == clause]
    sold = [places.pop()] if places and phrase.terms[places[-1]] == "sold" else []
    if places and phrase.zones[places[0]] is Zone.MAIN and (not places[0] or len(places) > MOST_EXCLUDED):
        # The clause names the thing itself too. Only its last word, and one joined to that by `and`, lack.
        is_pair = len(places) > 2 and phrase.runs[places[-2]] != phrase.runs[places[-1]]
        places = places[1:][-1 - is_pair :]
    for place in places and places + sold:
        phrase.terms[place] = f"no {phrase.terms[place]}"
        phrase.zones[place] = Zone.COMPANY
    return bool(places)


def _is_compound(shapes: str, place: int) -> bool:
    """Whether the word is joined to a neighbour, as in `built-in`."""
    return HYPHEN in (shapes[place - 1 : place], shapes[place + 1 : place + 2])


def _parts(word: str) -> list[str]:
    """The shorter words that a long Chinese word may hold."""
    return [word[start : start + size] for size in (2, 3) for start in range(len(word) - size + 1)]


def _read_size(words: list[Word], place: int) -> tuple[str, list[str], int]:
    """The term of the measure or size that starts here, the terms that it implies, and where it stops."""
    amounts, measures = [], []
    while True:
        amount, unit, place = _read_measure(words, place)
        amounts.append(amount)
        measures.append(f"{amount} {unit}" if unit else amount)
        after = place + (_term(words, place) in _SIDES and bool(unit))
        after += _term(words, after) == "."
        if _term(words, after) not in _TIMES or _shape(words, after + 1) != NUMBER:
            break
        place = after + 1
    # `30 in. W` is a width, but `30 in. w/ Light` has a light.
    place += _term(words, place) in _SIDES and bool(unit or amounts[1:]) and _term(words, place + 1) != "/"
    if len(amounts) == 1:
        return measures[0], amounts, place
    pairs = list(pairwise(amounts))
    sizes = [f"{left}x{right}" for pair in pairs for left, right in (pair, pair[::-1])]
    return "x".join(amounts), [*amounts, *measures, *sizes], place


def _read_measure(words: list[Word], place: int) -> tuple[str, str, int]:
    amount = words[place].term
    place += 1
    following = place + (_shape(words, place) == HYPHEN)
    if _shape(words, following) == NUMBER and "/" in words[following].term and amount.isdigit():
        amount, place = f"{amount} {words[following].term}", following + 1
    unit: list[str] = []
    while not unit or unit == ["square"] or unit == ["cubic"]:
        following = place + (_shape(words, place) == HYPHEN)
        name = _units().get(_term(words, following))
        if name is None:
            break
        one = following + 1 + (_shape(words, following + 1) == HYPHEN)
        if _term(words, following) == "in" and _term(words, one) == "1":
            return amount, "in one", one + 1
        unit.append(name)
        is_abbreviated = _term(words, following + 1) == "." and name != _term(words, following)
        place = following + 1 + is_abbreviated
    return amount.removeprefix("0") if amount.startswith("0.") else amount, " ".join(unit), place


def _term(words: list[Word], place: int) -> str:
    return words[place].term if place < len(words) else ""


def _shape(words: list[Word], place: int) -> str:
    return words[place].shape if place < len(words) else STOP


@cache
def _units() -> dict[str, str]:
    return {word: word for word in listed("grammar", "counter")} | units.spellings() | {"”": "inch"}


@cache
def _negations() -> frozenset[str]:
    return listed("grammar", "negation")


@cache
def _links() -> dict[str, Zone]:
    zones = (Zone.FINISH, Zone.COMPANY, Zone.PURPOSE)
    return {word: zone for zone in zones for word in listed("grammar", zone.name.lower())}
