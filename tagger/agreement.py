"""Whether an article agrees with a concept's name: in its head, and in each of its modifiers."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagger.phrases import MEASURE, Phrase, Zone, name_of, unit_of
from tagger.readings import Reading
from tagger.terms import HAS_HAN, NAME, NOUNS, PLURAL, attributes, listed

# Names are parsed when a title first holds their words. Past this many, the least used are dropped.
REMEMBERED_NAMES = 30_000


class Naming(NamedTuple):
    """How a title holds all the words of a name."""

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

    @classmethod
    def table(cls, namings: Iterable["Naming"]) -> NDArray[Any]:
        """An array with these fields."""
        kinds = [
            (field, kind if kind in (bool, int) else object) for field, kind in cls.__annotations__.items()
        ]
        return np.fromiter(namings, np.dtype(kinds))


class _Name(NamedTuple):
    """What the checks need of a wording. Its words go by their places in `terms`."""

    terms: list[str]
    head: int
    main: list[int]
    bound: list[int]
    """Nouns, which belong to the next word. A size, a colour or an adjective may stand anywhere."""
    repeated: set[str]
    measures: list[str]
    values: list[str]


@lru_cache(REMEMBERED_NAMES)
def _read(spelling: str) -> _Name:
    name = name_of(spelling)
    terms, shapes = name.terms, name.shapes
    main = [place for place, zone in enumerate(name.zones) if zone is Zone.MAIN] or [0]
    bound = [
        place
        for place in main[:-1]
        if terms[place] not in attributes() and shapes[place].lower() not in f"{MEASURE}ad"
    ]
    repeated = {term for term, count in Counter(terms).items() if count > 1}
    return _Name(terms, name.head, main, bound, repeated, *particulars_of(name))


def name_size(spelling: str) -> int:
    """The number of characters in its terms."""
    return sum(map(len, _read(spelling).terms))


def particulars_of(name: Phrase) -> tuple[list[str], list[str]]:
    """Its measures, and the colours, materials and so on among its modifiers."""
    measures = [term for term, shape in zip(name.terms, name.shapes, strict=True) if shape == MEASURE]
    values = [
        term
        for place, term in enumerate(name.terms)
        if term in attributes() and place != name.head and name.zones[place] is not Zone.COMPANY
    ]
    return measures, values


def find_naming(
    spelling: str, title: Phrase, brands: Collection[str] = (), endings: Collection[str] = ()
) -> Naming | None:
    """None if the title lacks a word of the name. It may go on to one of the `endings`."""
    name, zones = _read(spelling), title.zones
    try:
        places = list(map(title.places.__getitem__, name.terms))
    except KeyError:
        return None
    # A `chain saw` is no `chain saw chain`.
    for term in name.repeated:
        if title.terms.count(term) < name.terms.count(term):
            return None

    head, main = places[name.head], list(map(places.__getitem__, name.main))
    last = max(filter(title.may_be_head, main), default=head)
    following = following_noun(title, last)
    ending = None if following is None or following in places else title.terms[following]
    is_unclear = following is not None and title.shapes[following] == NAME.upper()
    goes_on = ending is not None and ending not in endings
    is_aside = zones[head] is not Zone.MAIN and title.terms[title.head] not in listed("heads", "about")
    gaps = 0
    for number in name.bound:
        gaps += places[number + 1] - places[number] not in (0, 1) and name.terms[number] not in brands
    return Naming(
        is_accessory=is_aside or (goes_on and not is_unclear),
        ending=ending,
        is_unclear=goes_on and is_unclear,
        is_reordered=last != head and name.terms[name.head] not in brands,
        gaps=gaps,
        strays=[zones[place] for place in main].count(Zone.COMPANY),
        is_scattered=len({title.clauses[place] for place in main if zones[place] is Zone.MAIN}) > 1,
    )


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


def contradicts(reading: Reading, spelling: str) -> bool:
    """Whether the title gives another size, colour or the like than the name does."""
    title, name = reading.phrase, _read(spelling)
    for measure in name.measures:
        unit = unit_of(measure)
        if (
            unit
            and measure not in title.places
            and (unit in title.units or unit in map(unit_of, title.implied))
        ):
            return True
    for value in name.values:
        attribute = attributes()[value]
        own = zip(title.terms, title.zones, strict=True)
        stated = [
            term for term, zone in own if attributes().get(term) == attribute and zone is not Zone.COMPANY
        ]
        # A thing may have two colours, but an `Electric Start Gas Mower` runs on what is nearest its head.
        if stated and value not in (stated[-1:] if attribute == "power" else stated):
            return True
    return False


def is_unconfirmed(reading: Reading, spelling: str, brands: frozenset[str]) -> bool:
    """Whether the article lacks a number, brand, colour or the like that the name has."""
    name = _read(spelling)
    return not all(map(reading.holds, [*name.measures, *brands.intersection(name.terms), *name.values]))
