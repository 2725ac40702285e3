"""Triples, and their form as text: `<s> Aarhus <p> leader <o> Jacob Bundsgaard`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

MARKERS = ("<s>", "<p>", "<o>")
_MARKER = re.compile(f"({'|'.join(MARKERS)})")
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|_")


class Triple(NamedTuple):
    subject: str
    predicate: str
    object: str


def linearise(triples: Iterable[Triple]) -> str:
    return " ".join(
        f"{marker} {part}" for triple in triples for marker, part in zip(MARKERS, triple, strict=True)
    )


def parse(text: str) -> tuple[list[Triple], int]:
    """The distinct triples of a text, and how many pieces of it are no triple."""
    before, *pieces = text.split(MARKERS[0])
    triples, unparsed = [], int(bool(before.strip()))
    for piece in pieces:
        items = [item.strip() for item in _MARKER.split(piece)]
        if tuple(items[1::2]) == MARKERS[1:] and all(items):
            triples.append(Triple(*items[::2]))
        else:
            unparsed += 1
    return list(dict.fromkeys(triples)), unparsed


def spoken(predicate: str) -> str:
    """`cityServed` and `city_served` as `city served`, which a language model has met before."""
    return " ".join(_WORD_BREAK.sub(" ", predicate).lower().split()) or predicate
