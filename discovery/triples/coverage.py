"""Which triples a text states, judged by whether it names their subject and object."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from discovery.triples.form import Triple
from discovery.triples.stand_ins import UNSPACED, without_accents

# `Rock (geology)` is called rock, and `1955-03-02` is spelled out in many ways, all with the year.
_UNSAID = re.compile(r"(?<=\S)\s*\([^()]*\)|(?<=\b\d{4})-\d\d-\d\d\b")
_WORD = re.compile(rf"\d+(?:\.\d+)?|[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")
_DOT_IN_INITIALS = re.compile(r"(?<=\b[A-Z])\.(?=[A-Z]\b)")
# Countries that go by words which share no stem with their names.
_ALIASES = {
    "usa": "united states",
    "american": "united states",
    "british": "united kingdom",
    "dutch": "netherlands",
    "french": "france",
    "spanish": "spain",
    "swiss": "switzerland",
    "danish": "denmark",
    "irish": "ireland",
    "polish": "poland",
}
_MINOR_WORDS = frozenset(["a", "an", "the", "of", "and", "in", "at", "for", "s"])
# Words are one if they start with this many of the same letters (Italy, Italian), or are spelled this alike.
STEM_LETTERS, MIN_LIKENESS = 4, 80
# A name is there if this share of its words are.
MIN_NAMED_SHARE = 0.5


def left_out(triples: Sequence[Triple], text: str) -> list[Triple]:
    """The triples whose subject or object the text does not name. Predicates are not checked."""
    said = set(_words(text))
    said |= {word for alias in said & _ALIASES.keys() for word in _ALIASES[alias].split()}
    names = {name: set(_words(_UNSAID.sub("", name))) for triple in triples for name in triple[::2]}
    unnamed = set()
    for name, words in names.items():
        # `Honda` does not show that the text names Honda Civic, if Honda Accord is among the names.
        own = words.difference(*(other for other in names.values() if not words <= other))
        if not (_are_said(words, said) and _are_said(own, said)) and _initials(name) not in said:
            unnamed.add(name)
    return [triple for triple in triples if not unnamed.isdisjoint(triple[::2])]


def _words(text: str) -> list[str]:
    plain = without_accents(_DOT_IN_INITIALS.sub("", text)).lower()
    words = _WORD.findall(_THOUSANDS.sub("", plain))
    # 25.0 is 25.
    words = [word.rstrip("0").rstrip(".") if "." in word else word for word in words]
    return [word for word in words if word not in _MINOR_WORDS] or words


def _initials(name: str) -> str | None:
    words = _words(name)
    return "".join(word[0] for word in words) if len(words) > 1 else None


def _are_said(words: set[str], said: set[str]) -> bool:
    found = sum(word in said or any(_are_alike(word, other) for other in said) for word in words)
    return found >= MIN_NAMED_SHARE * len(words)


def _are_alike(word: str, other: str) -> bool:
    if not (word.isalpha() and other.isalpha()):
        return False
    return word[:STEM_LETTERS] == other[:STEM_LETTERS] or fuzz.ratio(word, other) >= MIN_LIKENESS
