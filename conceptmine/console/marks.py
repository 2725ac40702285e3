"""Finding the evidence for tags in the text that they were given to."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from tagger.passages import Passage
from tagger.tags import ConceptTag, Entity
from tagger.terms import Word

Kind = Literal["entity", "evidence"]


class Piece(NamedTuple):
    text: str
    kind: Kind | None = None
    """None for text that is no evidence."""
    meaning: str = ""


class _Mark(NamedTuple):
    start: int
    end: int
    kind: Kind
    meaning: str


def mark(text: str, tags: Sequence[ConceptTag], entities: Sequence[Entity]) -> list[Piece]:
    """The whole text in pieces. Where two marks overlap, the earlier and then the longer one stays."""
    passage = Passage(text)
    places: dict[str, list[int]] = {}
    for place, word in enumerate(passage.words):
        places.setdefault(_form(word), []).append(place)

    def spans(phrase: str, *, or_its_words: bool) -> Iterator[tuple[int, int]]:
        forms = [_form(word) for word in Passage(phrase).words]
        starts = [
            start
            for start in places.get(forms[0] if forms else "", [])
            if [_form(word) for word in passage.words[start : start + len(forms)]] == forms
        ]
        yield from (passage.offsets(start, start + len(forms)) for start in starts)
        if or_its_words and not starts:
            words = [word.root for word in Passage(phrase).words if word.root]
            yield from (passage.offsets(place, place + 1) for root in words for place in places.get(root, []))

    marks = [
        _Mark(*span, "entity", f"Entity: {entity.name}")
        for entity in entities
        for span in spans(entity.name, or_its_words=False)
    ]
    marks += [
        _Mark(*span, "evidence", f"Evidence for {tag.concept}")
        for tag in tags
        for phrase in [*tag.evidence.split(", "), tag.concept]
        for span in spans(phrase, or_its_words=tag.reason == "name")
    ]
    return _cut(text, marks)


def _form(word: Word) -> str:
    return word.root or word.term


def _cut(text: str, marks: list[_Mark]) -> list[Piece]:
    pieces, done = [], 0
    for start, end, kind, meaning in sorted(marks, key=lambda each: (each.start, -each.end)):
        if start >= done:
            pieces += [Piece(text[done:start]), Piece(text[start:end], kind, meaning)]
            done = end
    return [piece for piece in [*pieces, Piece(text[done:])] if piece.text]
