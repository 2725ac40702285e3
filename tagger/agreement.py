"""Whether an article agrees with a concept's name: in its head, and in each of its modifiers."""

from typing import NamedTuple

from tagger.knowledge import Knowledge
from tagger.phrases import MEASURE, Phrase, Zone, unit_of
from tagger.readings import Reading
from tagger.terms import HAS_HAN, NAME, NOUNS, PLURAL, attributes, listed


class Naming(NamedTuple):
    """How a title holds all the words of a name."""

    name: str
    is_accessory: bool
    """The title is of something for, with or of the concept's members: `Water Heater Blanket`."""
    ending: str | None
    """The noun that the title goes on to, if it does."""
    is_unclear: bool
    """An unknown word follows the name. It may be a model's name, or a part's."""
    is_reordered: bool
    """The name's head is not the last of its words: `Spray Paint` for `paint spray`."""
    gaps: int
    """How many of the name's compounds the title splits: `Ceiling Fan Light` for `ceiling light`."""
    strays: int
    """How many modifiers describe something else: `Fan with White Glass` for `white fan`."""
    is_scattered: bool
    """Its words are in different clauses."""

    @property
    def is_plain(self) -> bool:
        return not (self.is_accessory or self.is_unclear or self.is_reordered or self.strays)


def find_namings(concept: Knowledge, title: Phrase) -> list[Naming]:
    places = title.places
    return [
        _naming(concept, spelling, name, title)
        for spelling, name in zip(concept.names, concept.phrases, strict=True)
        if all(map(places.__contains__, name.terms)) and _holds_repeats(title, name)
    ]


def following_noun(title: Phrase, place: int) -> int | None:
    """The place of the noun that the words from this place on lead up to, if it is another thing."""
    if title.shapes[place].lower() == PLURAL:
        return None
    found = None
    for later in range(place + 1, len(title.terms)):
        term, shape = title.terms[later], title.shapes[later]
        if title.clauses[later] != title.clauses[place] or term in listed("heads", "about"):
            break
        if HAS_HAN.match(term):
            return later if term in listed("heads", "accessory") else None
        if shape in "vr" and found is None:
            break
        is_label = term in listed("heads", "packaging") or attributes().get(term) not in (None, "material")
        # In a title with capitals, `Control` and `Adhesive` are nouns, whatever the lexicon says.
        if (shape in NOUNS or shape in "VA") and term.isalpha() and len(term) > 2 and not is_label:
            found = later
    return found


def contradicts(reading: Reading, concept: Knowledge) -> bool:
    """Whether the title gives another size, colour or the like than the name does."""
    title = reading.phrase
    for measure in concept.measures:
        unit = unit_of(measure)
        if unit and measure not in title.places and unit in map(unit_of, [*title.terms, *title.implied]):
            return True
    for value in concept.values:
        attribute = attributes()[value]
        own = zip(title.terms, title.zones, strict=True)
        stated = [
            term for term, zone in own if attributes().get(term) == attribute and zone is not Zone.COMPANY
        ]
        # A thing may have two colours, but an `Electric Start Gas Mower` runs on what is nearest its head.
        if stated and value not in (stated[-1:] if attribute == "power" else stated):
            return True
    return False


def is_unconfirmed(reading: Reading, concept: Knowledge) -> bool:
    """Whether the article lacks a number, brand, colour or the like that the name has."""
    return not all(map(reading.holds, [*concept.measures, *concept.brands, *concept.values]))


def _naming(concept: Knowledge, spelling: str, name: Phrase, title: Phrase) -> Naming:
    places = [title.places[term] for term in name.terms]
    main = [number for number, zone in enumerate(name.zones) if zone is Zone.MAIN] or [0]
    head = places[name.head]
    last = max((places[number] for number in main if _may_be_head(title, places[number])), default=head)
    following = following_noun(title, last)
    ending = None if following is None or following in (places[n] for n in main) else title.terms[following]
    is_unclear = following is not None and title.shapes[following] == NAME.upper()
    goes_on = ending is not None and ending not in concept.endings
    is_aside = title.zones[head] is not Zone.MAIN and title.terms[title.head] not in listed("heads", "about")
    return Naming(
        name=spelling,
        is_accessory=is_aside or (goes_on and not is_unclear),
        ending=ending,
        is_unclear=goes_on and is_unclear,
        is_reordered=last != head and name.terms[name.head] not in concept.brands,
        gaps=sum(_is_split(concept, name, number, places) for number in main[:-1]),
        strays=sum(title.zones[places[number]] is Zone.COMPANY for number in main),
        is_scattered=len({title.clauses[places[n]] for n in main if title.zones[places[n]] is Zone.MAIN}) > 1,
    )


def _holds_repeats(title: Phrase, name: Phrase) -> bool:
    """A `chain saw` is no `chain saw chain`."""
    terms = name.terms
    return len(set(terms)) == len(terms) or all(
        title.terms.count(term) >= terms.count(term) for term in terms
    )


def _may_be_head(title: Phrase, place: int) -> bool:
    is_value = title.terms[place] in attributes()
    return title.zones[place] is Zone.MAIN and title.shapes[place] != MEASURE and not is_value


def _is_split(concept: Knowledge, name: Phrase, number: int, places: list[int]) -> bool:
    """A size, a colour, a brand or an adjective may stand anywhere. A noun belongs to the next word."""
    term = name.terms[number]
    is_free = term in attributes() or term in concept.brands or name.shapes[number].lower() in f"{MEASURE}ad"
    return not is_free and places[number + 1] - places[number] not in (0, 1)
