"""Extracted names and predicates as the training data writes them, so that they join the same graph."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import Stemmer

from discovery.triples.form import Triple, spoken

# Signs that leave a name the same. A dot before a digit does not: 1.5 is not 15.
_IDLE_SIGNS = re.compile(r"[,'’\"]|\.(?!\d)")
_STEMMER = Stemmer.Stemmer("english")

Known = dict[str, list[str]]


def spellings_in(triples: Sequence[Triple], earlier: Mapping[str, list[str]]) -> Known:
    """The `names` and the `predicates`, the commonest first, and then those of an `earlier` model."""
    counts = {
        "names": Counter(name for triple in triples for name in triple[::2]),
        "predicates": Counter(triple.predicate for triple in triples),
    }
    return {
        kind: list(
            dict.fromkeys([*(spelling for spelling, _ in counted.most_common()), *earlier.get(kind, [])])
        )
        for kind, counted in counts.items()
    }


class Spellings:
    """`Chelsea FC` becomes `Chelsea F.C.`, and `city serves` becomes `cityServed`."""

    def __init__(self, known: Known) -> None:
        self.known = known
        names, predicates = (known.get(kind, [])[::-1] for kind in ("names", "predicates"))
        self._names = {_name_key(name): name for name in names} | {name: name for name in names}
        self._predicates = {key(each): each for key in (_predicate_key, spoken) for each in predicates}

    def of(self, triple: Triple) -> Triple:
        subject, object_ = (_first_in(self._names, [name, _name_key(name)]) for name in triple[::2])
        predicate = _first_in(self._predicates, [triple.predicate, _predicate_key(triple.predicate)])
        return Triple(subject, predicate, object_)


def _first_in(spellings: Mapping[str, str], keys: Sequence[str]) -> str:
    return next((spellings[key] for key in keys if key in spellings), keys[0])


def _name_key(name: str) -> str:
    return " ".join(_IDLE_SIGNS.sub("", name).casefold().split())


def _predicate_key(predicate: str) -> str:
    return " ".join(_STEMMER.stemWords(spoken(predicate).split()))
