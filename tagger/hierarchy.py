"""Broader and narrower concepts, from their names, and the heads that several names share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations

from tagger.names import MAX_NAME_TERMS
from tagger.passages import Passage
from tagger.phrases import MEASURE, Phrase, Zone, parse
from tagger.terms import ADJECTIVE, HAS_HAN, NAME, NOUNS, attributes, listed

# A head is a concept when this many different words come before it in the names of others.
MIN_MODIFIERS = 3
# One bare word is too general to be a concept, and a longer head is a narrow concept's name.
HEAD_SIZES = (2, 3)
# As in the ConcepT paper, a concept has a topic when over this share of its articles do.
MIN_TOPIC_SHARE = 0.3
# Bounds the ways of dropping modifiers from one name.
MAX_FREE_MODIFIERS = 4


def find_ancestors(names: Sequence[Phrase], given: Sequence[tuple[int, int]] = ()) -> list[set[int]]:
    """For each concept, those whose name is its own less some modifiers, and those above them.

    The `given` pairs, narrower first, count too, and win where a cycle would close.
    """
    keys = ["".join(name.terms) for name in names]
    by_key = {key: number for number, key in enumerate(keys) if key}
    # A shortened name is shorter, so these alone make no cycle.
    by_name = (
        (number, by_key[key])
        for number, name in enumerate(names)
        for key in dict.fromkeys(_shortenings(name))
        if key in by_key and key != keys[number]
    )
    graph: list[set[int]] = [set() for _ in names]
    for child, parent in chain(given, by_name):
        if not given or (child != parent and child not in _above(graph, parent)):
            graph[child].add(parent)
    return [_above(graph, number) for number in range(len(graph))]


def find_parents(names: Sequence[Phrase], given: Sequence[tuple[int, int]] = ()) -> list[list[int]]:
    """Of each concept's ancestors, those that are not above another of them."""
    ancestors = find_ancestors(names, given)
    return [sorted(above.difference(*(ancestors[one] for one in above))) for above in ancestors]


def shared_heads(names: Iterable[str]) -> dict[str, int]:
    """The phrases in which several names end, such as `water heater`, and after how many different words."""
    modifiers: defaultdict[str, set[str]] = defaultdict(set)
    spellings: dict[str, str] = {}
    for name in names:
        passage = Passage(name)
        phrase = parse(passage)
        for size in HEAD_SIZES:
            first = phrase.head + 1 - size
            if first > 0 and (spelling := _head_phrase(passage, phrase, first)):
                key = "".join(phrase.terms[first : phrase.head + 1])
                modifiers[key].add(phrase.terms[first - 1])
                spellings[key] = min(
                    spellings.get(key, spelling), spelling, key=lambda text: (len(text), text)
                )
    return {spellings[key]: len(words) for key, words in modifiers.items() if len(words) >= MIN_MODIFIERS}


def _head_phrase(passage: Passage, phrase: Phrase, first: int) -> str | None:
    """The name's own spelling of its terms from `first` to the head, if they can stand alone."""
    terms, shapes = phrase.terms[first : phrase.head + 1], phrase.shapes[first : phrase.head + 1]
    if phrase.runs[first] != phrase.runs[phrase.head] or shapes[-1] not in NOUNS + "v":
        return None
    if any(shape not in NOUNS + ADJECTIVE + "dv" for shape in shapes) or terms[-1] in attributes():
        return None
    if terms[-1] in listed("heads", "packaging") and len(terms) == 2 and terms[0] in attributes():
        return None
    if any(len(term) < (2 if HAS_HAN.match(term) else 3) or not term.isalpha() for term in terms):
        return None
    spoken = [word.term for word in passage.words]
    starts = [start for start in range(len(spoken)) if spoken[start : start + len(terms)] == terms]
    if not starts or passage.shapes[starts[-1] - 1] == "-":
        return None
    return passage.slice(starts[-1], starts[-1] + len(terms))


def _shortenings(phrase: Phrase) -> Iterator[str]:
    """The name less its opening words, its tail, and any modifiers that may stand anywhere.

    A noun in the middle stays: a `ceiling fan light` is no `ceiling light`.
    """
    terms, head = phrase.terms, phrase.head
    if len(terms) > MAX_NAME_TERMS:
        return
    main = sum(zone is Zone.MAIN for zone in phrase.zones)
    free = [
        place
        for place, (term, shape) in enumerate(zip(terms, phrase.shapes, strict=True))
        if place != head and (shape.lower() in (MEASURE, ADJECTIVE, NAME) or term in attributes())
    ]
    free = free[:MAX_FREE_MODIFIERS]
    switches = [switched for count in range(len(free) + 1) for switched in combinations(free, count)]
    for start in range(head + 1):
        # A brand or a colour may stay while the words after it go: `moen sinks` for `moen kitchen sinks`.
        for switched in switches:
            kept = [
                term if (place >= start) != (place in switched) else "" for place, term in enumerate(terms)
            ]
            yield "".join(kept)
            if main < len(terms):
                yield "".join(kept[:main])


def _above(graph: Sequence[set[int]], number: int) -> set[int]:
    found, waiting = set(graph[number]), list(graph[number])
    while waiting:
        new = graph[waiting.pop()] - found
        found |= new
        waiting += new
    return found
