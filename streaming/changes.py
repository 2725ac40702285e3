"""Which articles a newer snapshot may tag differently, so that only those are tagged again."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import msgspec

from streaming.snapshot import METHOD
from tagger.packing import pack, unpack
from tagger.phrases import phrase_of
from tagger.readings import KIND_MARK
from tagger.snapshot import Snapshot, TagModel

Kind = Literal["added", "changed", "renamed", "merged", "removed"]


@dataclass(frozen=True)
class ConceptChange:
    """It can affect an article that has the concept's id already, is among `documents`, or holds `words`."""

    id: str
    kind: Kind
    words: tuple[tuple[str, ...], ...]
    """Groups of lower-case words. The title and text must hold every word of at least one group, in any
    of its `tagger.terms.spellings`. Empty where the change can give no article a new tag."""
    documents: tuple[str, ...] = ()
    """The ids or canonical URLs of the articles clicked for it."""
    merged_into: str | None = None


@dataclass(frozen=True)
class Changes:
    everything: bool
    """The topic model or the statistics of words have changed, which may affect any article."""
    concepts: list[ConceptChange]


@dataclass(frozen=True)
class Summary:
    shared: bytes
    """A digest of what all concepts depend on."""
    concepts: dict[str, tuple[bytes, bytes, bytes]]
    """Digests of each concept's name, of what was learned of it, and of its clicked articles."""


def summarise(snapshot: Snapshot) -> bytes:
    """What to keep of a snapshot, in order to compare a later one with it. Some 40 bytes a concept."""
    return pack(_summary(snapshot, _Clues(snapshot.model)))


def changes(summary: bytes | None, snapshot: Snapshot) -> Changes:
    """What has changed since the snapshot of this summary. Without one, everything has."""
    if summary is None:
        return Changes(True, [])
    model, clues = snapshot.model, _Clues(snapshot.model)
    old, new = unpack(summary, Summary), _summary(snapshot, clues)
    found = [
        ConceptChange(
            id_, "merged" if id_ in model.merged else "removed", (), merged_into=model.merged.get(id_)
        )
        for id_ in sorted(old.concepts.keys() - new.concepts.keys())
    ]
    for number, id_ in enumerate(model.ids):
        (name, learned, _), earlier = new.concepts[id_], old.concepts.get(id_)
        if earlier != new.concepts[id_]:
            kind: Kind = "added" if not earlier else "renamed" if earlier[0] != name else "changed"
            words = clues.of_titles(number)
            if not earlier or earlier[1] != learned:
                words += clues.of_concept(number)
            documents = tuple(clues.documents[number])
            found.append(ConceptChange(id_, kind, tuple(dict.fromkeys(filter(None, words))), documents))
    return Changes(old.shared != new.shared, found)


class _Clues:
    """By what each concept can reach an article."""

    def __init__(self, model: TagModel) -> None:
        self._model = model
        self.documents = _by_concept(model.documents)
        self.titles = _by_concept(model.titles)
        self.members = _by_concept({member.name: member.concepts for member in model.members.values()})

    def of_titles(self, number: int) -> list[tuple[str, ...]]:
        return [_words_of(title) for title in self.titles[number]]

    def of_concept(self, number: int) -> list[tuple[str, ...]]:
        model = self._model
        keys = [*model.title_profiles.keys_of(number), *model.text_profiles.keys_of(number)]
        single = [
            (term,) for key in keys for term in model.terms.get(key.removeprefix(KIND_MARK), _words_of(key))
        ]
        return [*map(_words_of, [*model.concept(number).names, *self.members[number]]), *single]


def _words_of(text: str) -> tuple[str, ...]:
    """Without measures, which have too many spellings to search for."""
    terms = phrase_of(text).terms
    return tuple(term for term in terms if term.isalpha()) or tuple(text.lower().split())


def _by_concept(chances: Mapping[str, Mapping[int, float]]) -> defaultdict[int, dict[str, float]]:
    by_concept: defaultdict[int, dict[str, float]] = defaultdict(dict)
    for key in sorted(chances):
        for number, chance in chances[key].items():
            by_concept[number][key] = chance
    return by_concept


def _summary(snapshot: Snapshot, clues: _Clues) -> Summary:
    model = snapshot.model
    concepts = {}
    for number, id_ in enumerate(model.ids):
        profiles = model.title_profiles.of(number), model.text_profiles.of(number)
        concepts[id_] = (
            _digest(model.names[number]),
            _digest(model.knowledge[number], profiles, clues.members[number]),
            _digest(clues.documents[number], clues.titles[number]),
        )
    return Summary(_digest(METHOD, snapshot.topics_version, model.statistics.weights), concepts)


def _digest(*values: object) -> bytes:
    return hashlib.blake2s(msgspec.msgpack.encode(values), digest_size=6).digest()
