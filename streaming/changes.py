"""Which articles a newer snapshot may tag differently, so that only those are tagged again."""

import hashlib
from dataclasses import dataclass
from typing import Literal

import msgspec

from streaming.snapshot import METHOD
from tagger.fingerprints import fingerprints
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
    concepts: dict[str, tuple[int, int, int]]
    """Digests of each concept's name, of what was learned of it, and of its clicked articles."""


def summarise(snapshot: Snapshot) -> bytes:
    """What to keep of a snapshot, in order to compare a later one with it. Some 40 bytes a concept."""
    return pack(_summary(snapshot))


def changes(summary: bytes | None, snapshot: Snapshot) -> Changes:
    """What has changed since the snapshot of this summary. Without one, everything has."""
    if summary is None:
        return Changes(True, [])
    model, clues = snapshot.model, _Clues(snapshot.model)
    old, new = unpack(summary, Summary), _summary(snapshot)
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
            documents = clues.documents(number)
            found.append(ConceptChange(id_, kind, tuple(dict.fromkeys(filter(None, words))), documents))
    return Changes(old.shared != new.shared, found)


class _Clues:
    """By what each concept can reach an article."""

    def __init__(self, model: TagModel) -> None:
        self._model = model
        count = len(model.ids)
        self._documents, self._titles, self._members = (
            links.concepts.transposed(count) for links in (model.documents, model.titles, model.members)
        )
        self._keys = [each.keys.transposed(count) for each in (model.title_profiles, model.text_profiles)]

    def documents(self, number: int) -> tuple[str, ...]:
        return tuple(sorted(self._model.documents.keys[each] for each in self._documents.row(number)))

    def of_titles(self, number: int) -> list[tuple[str, ...]]:
        return [_words_of(self._model.titles.keys[each]) for each in self._titles.row(number)]

    def of_concept(self, number: int) -> list[tuple[str, ...]]:
        model, names = self._model, self._model.knowledge.names
        spellings = [names.spellings[wording] for wording in names.wordings.row(number)]
        spellings += [model.member_names[member] for member in self._members.row(number)]
        keys = [model.vocabulary.roots[root] for keys in self._keys for root in keys.row(number)]
        single = [
            (term,) for key in keys for term in model.terms.get(key.removeprefix(KIND_MARK), _words_of(key))
        ]
        return [*map(_words_of, spellings), *single]


def _words_of(text: str) -> tuple[str, ...]:
    """Without measures, which have too many spellings to search for."""
    terms = phrase_of(text).terms
    return tuple(term for term in terms if term.isalpha()) or tuple(text.lower().split())


def _summary(snapshot: Snapshot) -> Summary:
    model, vocabulary = snapshot.model, snapshot.model.vocabulary
    columns = (each.tolist() for each in fingerprints(model))
    common = vocabulary.roots[: len(vocabulary.weights) - 1]
    shared = msgspec.msgpack.encode([METHOD, snapshot.topics_version, common, vocabulary.weights.tolist()])
    concepts = dict(zip(model.ids, zip(*columns, strict=True), strict=True))
    return Summary(hashlib.blake2s(shared).digest(), concepts)
