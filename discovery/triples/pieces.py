"""Long input in pieces of the size that the model learned from: a few sentences, or a few triples."""

import math
import re
import textwrap
from collections.abc import Sequence

from discovery.triples.form import Triple

# All but one in a hundred of WebNLG's texts are shorter, and none has more triples.
PASSAGE_CHARACTERS = 300
GROUP_TRIPLES = 7

# An initial, as in `Alan B. Miller`, or a short title, as in `St. Louis`, ends no sentence.
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.) (?=[^a-z])|(?<=[。！？])")
_PARAGRAPH_END = re.compile(r"\n\s*\n")


def passages_of(text: str) -> list[str]:
    """Runs of whole sentences. Only a sentence too long for a passage is cut, between its words."""
    passages: list[str] = []
    for paragraph in _PARAGRAPH_END.split(text):
        room = 0
        for sentence in _SENTENCE_END.split(" ".join(paragraph.split())):
            for part in _parts_of(sentence):
                if len(part) < room:
                    passages[-1] += f" {part}"
                else:
                    passages.append(part)
                room = PASSAGE_CHARACTERS - len(passages[-1])
    return passages


def small_groups(triples: Sequence[Triple], most: int = GROUP_TRIPLES) -> list[list[Triple]]:
    """Groups of nearly equal size. Where there are several, a subject's triples come together."""
    if len(triples) > most:
        first_places = {triple.subject: place for place, triple in reversed(list(enumerate(triples)))}
        triples = sorted(triples, key=lambda triple: first_places[triple.subject])
    count = math.ceil(len(triples) / most)
    return [
        list(triples[number * len(triples) // count : (number + 1) * len(triples) // count])
        for number in range(count)
    ]


def _parts_of(sentence: str) -> list[str]:
    # textwrap takes quadratic time to break one endless word.
    spaced = re.sub(rf"\S{{{PASSAGE_CHARACTERS}}}", r"\g<0> ", sentence)
    return textwrap.wrap(spaced, PASSAGE_CHARACTERS, break_on_hyphens=False)
