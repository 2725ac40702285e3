"""Numbers that change when what is known of a concept does, however roots and concepts are numbered."""

import hashlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tagger.rows import Rows, Values
from tagger.snapshot import Links, TagModel
from tagger.terms import root_of

Hashes = NDArray[np.uint64]

# Odd, and without a pattern in its bits: 2 to the 64th over the golden ratio.
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def fingerprints(model: TagModel) -> tuple[Hashes, Hashes, Hashes]:
    """For each concept, those of its name, of what was learned of it, and of its clicked articles."""
    knowledge, names, count = model.knowledge, model.knowledge.names, len(model.ids)
    roots = _hashes(model.vocabulary.roots)
    by_root = knowledge.kinds, knowledge.in_titles, knowledge.in_texts
    profiles = model.title_profiles.vectors, model.text_profiles.vectors
    is_branded = np.isin(roots, _hashes(map(root_of, knowledge.brands)))
    name_roots = names.roots.with_values(names.sharing[names.roots.items] + is_branded[names.roots.items] / 2)

    def of_links(links: Links, labels: Iterable[str]) -> Hashes:
        return _of_rows(links.concepts.transposed(count), _hashes(labels))

    learned = _mixed(
        *(_of_rows(rows, roots) for rows in (*by_root, *profiles)),
        _of_rows(names.wordings, _mixed(_hashes(names.spellings), _of_rows(name_roots, roots))),
        _of_rows(model.broader, _hashes(model.ids)),
        _hashes(" ".join(knowledge.endings.get(number, ())) for number in range(count)),
        _bits(knowledge.coherence + knowledge.is_guessed),
        of_links(model.members, model.member_names),
    )
    clicked = _mixed(*(of_links(links, links.keys) for links in (model.documents, model.titles)))
    return _hashes(model.names), learned, clicked


def _hashes(texts: Iterable[str]) -> Hashes:
    return np.frombuffer(
        b"".join(hashlib.blake2s(text.encode(), digest_size=8).digest() for text in texts), "<u8"
    )


def _bits(values: Values) -> Hashes:
    return values.astype(np.float64).view(np.uint64)


def _mixed(*columns: Hashes) -> Hashes:
    total = np.zeros_like(columns[0])
    for column in columns:
        total = (total ^ column) * MULTIPLIER
        total ^= total >> np.uint64(32)
    return total


def _of_rows(rows: Rows, labels: Hashes) -> Hashes:
    """The order of a row's items does not count."""
    total = np.zeros(len(rows), np.uint64)
    np.add.at(total, rows.owner, _mixed(labels[rows.items], _bits(rows.values)))
    return total
