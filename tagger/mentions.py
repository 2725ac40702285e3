"""The names and noun phrases of an article: known entities by an automaton, new ones by their shape."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate, permutations
from typing import Literal

import ahocorasick
import msgspec

from tagger.passages import Passage
from tagger.readings import Reading
from tagger.terms import HAS_HAN, NAME, NUMBER, PLURAL, listed

Field = Literal["title", "text"]
Span = tuple[int, int]
"""A first word, and the word that it stops at."""

# New names and keyphrases are looked for in this many words. A key entity is introduced by then.
LEAD_WORDS = 200
MAX_NAME_WORDS = 8
MAX_UNIT_LETTERS = 2
# `The Times` is also written `the Times`, and must be one entity. `I` always has a capital.
_NEVER_FIRST = ("the", "i")

_CAPITALS = "[NPMGADVR]"
_NAME = re.compile(rf"(?:[FI]-)?{_CAPITALS}(?:(?<=M)m|-?{_CAPITALS}|-?9|-[a-z]|[oFI](?={_CAPITALS}))*")
# Where every word has a capital, only one that no dictionary knows shows a name.
_NAME_AMONG_CAPITALS = re.compile(r"M(?:-?[M9]|-[A-Z])*(?:[NAV](?![NPGV]))?9?")
_CHINESE_NAME = re.compile(r"M(?:-?[Mm]|(?<=M)9(?![a-z]))*|(?<=\()[^().,]{1,8}(?=\))")
_NOUN_PHRASE = re.compile(r"(?:[nmga]-?){0,2}[npm](?![npm-])")


class Mentions(msgspec.Struct):
    """All that an article says of one name or phrase. Spans are of words."""

    key: str
    name: str
    field: Field
    first: int
    stop: int
    """Its first mention."""
    is_name: bool
    is_known: bool = False
    is_subject: bool = False
    """The title is its name."""
    in_text: list[Span] = []
    score: float = 0.0

    def move_to_title(self, span: Span | None) -> None:
        if span:
            self.field, (self.first, self.stop) = "title", span


class KnownNames:
    def __init__(self, names: Iterable[tuple[str, str]]) -> None:
        """`names` has the `Passage.key` of each name, and the name as it is written."""
        self._automaton = ahocorasick.Automaton()
        for key, name in names:
            # A model that is called `110` cannot be told from the number.
            if any(map(str.isalpha, key)):
                self._automaton.add_word(key, (key, name))
        self._automaton.make_automaton()

    def find(self, passage: Passage, *, any_case: bool = False) -> Iterator[tuple[str, str, int, int]]:
        """The key, name and span of each longest match of whole words."""
        if not len(self._automaton) or not (matches := list(self._automaton.iter(passage.key()))):
            return
        starts = [0, *accumulate(map(len, passage.keys))]
        spans = sorted((end + 1 - len(key), -end - 1, key, name) for end, (key, name) in matches)
        taken = 0
        for start, negative_end, key, name in spans:
            span = _whole_words(starts, start, -negative_end)
            if not span or span[0] < taken:
                continue
            first, stop = span
            # `Rust` is a language, and `rust` is not.
            is_common = passage.shapes[first:stop].islower() and NAME not in passage.shapes[first:stop]
            if is_common and not any_case and name != name.lower() and stop - first == 1:
                continue
            taken = stop
            yield key, name, first, stop


def find_mentions(reading: Reading, known: KnownNames, *, all_phrases: bool) -> list[Mentions]:
    """In the order found: the subject, known entities, other names, then noun phrases.

    Without `all_phrases`, the noun phrases are only those that open with a word of the title.
    """
    found: dict[str, Mentions] = {}
    title, text = reading.title, reading.text
    if subject := _subject(reading):
        key = title.key(*subject)
        found[key] = Mentions(key, title.slice(*subject), "title", *subject, True, is_subject=True)
    for key, name, first, stop in known.find(title):
        found.setdefault(key, Mentions(key, name, "title", first, stop, True)).is_known = True
    if text.words:
        _add_from_text(reading, known, found, all_phrases)
    if not reading.is_product:
        _add_from_title(reading, found, all_phrases)
        return _without_parts(list(found.values()))
    return list(found.values())


def _without_parts(found: list[Mentions]) -> list[Mentions]:
    """The text may speak of `the Armada`, but that is no new name under the title `Spanish Armada`."""
    names = [each for each in found if each.field == "title" and each.is_name]
    parts = {
        part.key
        for part, whole in permutations(names, 2)
        if whole.first <= part.first and part.stop <= whole.stop and not (part.is_known or part.is_subject)
    }
    return [each for each in found if each.key not in parts]


def _add_from_text(
    reading: Reading, known: KnownNames, found: dict[str, Mentions], all_phrases: bool
) -> None:
    title, text = reading.title, reading.text
    covered = bytearray(len(text.words))
    for key, name, first, stop in known.find(text):
        mentions = found.setdefault(key, Mentions(key, name, "text", first, stop, True))
        mentions.is_known = True
        mentions.in_text.append((first, stop))
        covered[first:stop] = b"\1" * (stop - first)

    phrases: Iterable[Span] = _noun_phrases(text)
    if not all_phrases:
        phrases = [span for span in phrases if text.keys[span[0]] in title.keys]
    for is_name, spans in (True, _names(text, title)), (False, phrases):
        for first, stop in spans:
            if covered.find(1, first, stop) < 0:
                if (key := text.key(first, stop)) not in found:
                    found[key] = Mentions(key, text.slice(first, stop), "text", first, stop, is_name)
                found[key].in_text.append((first, stop))


def _whole_words(starts: list[int], start: int, end: int) -> Span | None:
    """The span of words that some characters of a `Passage.key` are, unless they cut a word."""
    first, stop = bisect_left(starts, start + 1) - 1, bisect_left(starts, end)
    return (first, stop) if (starts[first], starts[stop]) == (start, end) else None


def _subject(reading: Reading) -> Span | None:
    """The span of the title that names the article's subject, if the title is no headline."""
    title = reading.title
    if reading.is_product:
        return 0, len(title.words)
    stop = len(title.shapes.partition("(")[0])
    shapes = title.shapes[:stop]
    if not 0 < stop <= MAX_NAME_WORDS or (shapes[-1] in f"{PLURAL}P" and stop > 1 and "M" not in shapes):
        return None
    if not listed("heads", "about").isdisjoint(reading.phrase.terms):
        return None
    if title.key(0, stop) in reading.text.key():
        return 0, stop
    # `Pablo Picasso` may be `Pablo Ruiz Picasso` in the text.
    return (0, stop) if re.fullmatch(r"[A-Z9o.-]*M[A-Z9o.-]*", shapes) and stop <= 4 else None


def _names(text: Passage, title: Passage) -> Iterator[Span]:
    if HAS_HAN.search(text.text, 0, 100):
        for match in _CHINESE_NAME.finditer(text.shapes, 0, LEAD_WORDS):
            if text.shapes[match.start() - 1] != "(" or text.terms[match.start() - 1] == "《":
                yield match.span()
        return
    for first, stop in _runs_of_capitals(text):
        first += _is_unit(text, first) or (text.shapes[first] == "R" and _opens_sentence(text, first))
        shapes = text.shapes[first:stop]
        if not shapes[:1].isupper() or stop - first > MAX_NAME_WORDS:
            continue
        is_plain_word = sum(map(str.isupper, shapes)) == 1 and shapes[0] != "M"
        if not (is_plain_word and (_opens_sentence(text, first) or shapes == "A")):
            yield first - _starts_sooner(text, first, stop, title), stop


def _runs_of_capitals(text: Passage) -> list[Span]:
    """A run goes on over a particle or an initial's stop: `Louis van Gaal`, `George W. Bush`."""
    runs: list[Span] = []
    for match in _NAME.finditer(text.shapes, 0, LEAD_WORDS):
        first, stop = match.span()
        if runs and _goes_on(text, *runs[-1], first):
            first, _ = runs.pop()
        runs.append((first, stop + _is_first_of_its_name(text, stop)))
    return runs


def _is_first_of_its_name(text: Passage, place: int) -> bool:
    """Whether the word is the `I` of `World War I`, and not that of `in Paris I saw`."""
    is_last = text.shapes[place + 1 : place + 2] in ("", ".", ",", "(", ")", "i", "o", "c")
    return is_last and text.terms[place : place + 1] == ("i",) and text.shapes[place].isupper()


def _goes_on(text: Passage, start: int, end: int, place: int) -> bool:
    """Whether the name from `start` to `end` goes on at this place."""
    if listed("grammar", "particle").issuperset(text.terms[end:place]):
        return True
    initial = place - 2
    if initial > end or text.terms[place - 1] != "." or text.sizes[initial] > 1 or _is_unit(text, initial):
        return False
    # After `vitamin C.` a new sentence starts.
    return text.shapes[initial].isupper() and (initial > start or text.shapes[place] == "M")


def _opens_sentence(text: Passage, place: int) -> bool:
    return place == 0 or text.shapes[place - 1] == "."


def _is_unit(text: Passage, place: int) -> bool:
    """Whether the word is a letter or two that end a number, as in `18V` and `4GB`."""
    if text.shapes[place - 1 : place] != NUMBER or text.words[place].size > MAX_UNIT_LETTERS:
        return False
    return text.terms[place].isascii() and text.words[place].width == text.sizes[place]


def _starts_sooner(text: Passage, first: int, stop: int, title: Passage) -> bool:
    """Whether a small word before a name has a capital as part of it: `in A Quiet Place`."""
    if text.shapes[first - 1 : first] not in ("F", "T") or text.words[first - 1].term in _NEVER_FIRST:
        return False
    if text.shapes[first - 2 : first - 1].islower():
        return True
    # At the start of a sentence the capital says nothing, but the title may have it after a plain word.
    before, name, _ = title.text.partition(f" {text.slice(first - 1, stop)}")
    return bool(name) and before.rpartition(" ")[2].islower() and before[-1].isalpha()


def _noun_phrases(text: Passage) -> Iterator[Span]:
    for match in _NOUN_PHRASE.finditer(text.shapes, 0, LEAD_WORDS):
        if match.end() - match.start() > 1 or text.words[match.start()].size > 1:
            yield match.span()


def _add_from_title(reading: Reading, found: dict[str, Mentions], all_phrases: bool) -> None:
    """Note which mentions stand in the title, and add the names and phrases that only the title has."""
    title, title_key = reading.title, reading.title.key()
    starts = [0, *accumulate(map(len, title.keys))]
    covered = bytearray(len(title.words))
    for key, mentions in found.items():
        if mentions.field == "text" and (start := title_key.find(key)) >= 0:
            mentions.move_to_title(_whole_words(starts, start, start + len(key)))
        if mentions.field == "title" and mentions.is_name:
            covered[mentions.first : mentions.stop] = b"\1" * (mentions.stop - mentions.first)

    has_lower_case = HAS_HAN.search(title.text) or re.search("[npgadv]", title.shapes)
    names = (
        _names(title, title)
        if has_lower_case
        else (m.span() for m in _NAME_AMONG_CAPITALS.finditer(title.shapes))
    )
    for is_name, spans in (True, names), (False, _noun_phrases(title) if all_phrases else ()):
        for start, stop in spans:
            first = start + _is_unit(title, start)
            while stop > first and title.words[stop - 1].term in listed("heads", "about"):
                stop -= 1
            if stop > first and covered.find(1, first, stop) < 0:
                key = title.key(first, stop)
                found.setdefault(key, Mentions(key, title.slice(first, stop), "title", first, stop, is_name))
