"""What a snapshot knows of one concept."""

from functools import cached_property

import msgspec

from tagger.phrases import MEASURE, Phrase, Zone, name_of
from tagger.terms import attributes


class Knowledge(msgspec.Struct, omit_defaults=True, dict=True):
    names: list[str]
    """Its name, then its other wordings."""
    broader: list[str] = []
    """The ids of all concepts above it."""
    sharing: list[int] = []
    """For each root of its name, about how many concepts hold that root."""
    brands: list[str] = []
    """The terms of its names that are makers' names."""
    endings: list[str] = []
    """Nouns that follow the name in many of its clicked titles, as `flooring` follows `vinyl plank`."""
    kinds: dict[str, float] = {}
    """What its articles say their subjects are, with the share that say so."""
    in_titles: dict[str, float] = {}
    """For each root of its name, the share of its clicked titles that hold it."""
    in_texts: dict[str, float] = {}
    """For each root of its name, the weight that it has in nearly all of its articles."""
    coherence: float = 0.0
    """The mean cosine between two of its articles."""
    is_guessed: bool = False
    """Whether its articles are the best matches of its name, for want of clicked ones."""

    @cached_property
    def phrases(self) -> list[Phrase]:
        return [name_of(name) for name in self.names]

    @cached_property
    def heads(self) -> tuple[str, ...]:
        """The root of the head of each of its names."""
        return tuple(phrase.roots[phrase.head] for phrase in self.phrases)

    @cached_property
    def measures(self) -> list[str]:
        name = self.phrases[0]
        return [term for term, shape in zip(name.terms, name.shapes, strict=True) if shape == MEASURE]

    @cached_property
    def values(self) -> list[str]:
        """The colours, materials and so on among its modifiers."""
        name = self.phrases[0]
        places = [place for place, zone in enumerate(name.zones) if zone is not Zone.COMPANY]
        modifiers = [name.terms[place] for place in places if place != name.head]
        return [term for term in modifiers if term in attributes()]
