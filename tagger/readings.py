"""An article as tagging reads it: its title, its opening, what it says its subject is, and its words."""

import re
from collections import Counter
from functools import cache, cached_property
from itertools import chain, compress

from tagger.passages import Passage
from tagger.phrases import Phrase, parse
from tagger.terms import CONTENT, HAN, HAS_HAN, NAME, PLURAL, listed, root_of

# What an article is about is plain by then. Reading no further bounds the time that any article takes.
OPENING_CHARACTERS = 5_000

# How many more times a word counts for standing in the title, in the definition and in the lead.
TITLE_COUNTS, DEFINITION_COUNTS, LEAD_COUNTS = 2, 3, 2
LEAD_WORDS = 60
# The kind of thing that the subject is counts as a word of its own, this many times.
KIND_COUNTS = 3
KIND_MARK = "="

# A title with no more terms, whose text defines it, is a name such as `Edgar Allan Poe` and no product's.
MOST_NAME_TERMS = 4

# A definition follows a mention of the title by at most this many words, with room for dates and aliases.
SUBJECT_REACH = 50
_COPULA = re.compile(r"b[rf]?(?:t|(?=o|[a9d-]*[pN]))")
_DEFINITION = re.compile(r"[^.]{1,24}")
_CHINESE_DEFINITION = re.compile(r"[^.,]{1,24}")
_NOUN_PHRASE = re.compile(r"(?i)[tf]*(?:[adgr9-]*[npmav](?:(?=-)-[a-z9])*)+|[tf]*g")
_TO_NEXT_NOUN_PHRASE = re.compile(r",?c|,")

_HEADLINE = re.compile(rf"^[^(]*[a-zA-Z]: |\?|!$|[{HAN}]")
_LOWER_CASE = re.compile("(?<![-9])[npgadvr]")
_ARTICLE = re.compile("[^-]t[^-]")

_NO_TEXT = Passage("")
_NO_COUNTS: Counter[str] = Counter()


class Reading:
    def __init__(self, title: str, text: str = "") -> None:
        self.title = Passage(title)
        self.text = Passage(text[:OPENING_CHARACTERS]) if text else _NO_TEXT
        self.phrase = phrase = parse(self.title)
        self.title_content = dict.fromkeys(compress(phrase.roots, map(CONTENT.__contains__, phrase.shapes)))
        """The roots of its content words, each once."""
        self.definition = self._definition() if text else range(0)
        self.is_product = self._is_product()
        self.definition_roots = set(
            filter(None, self.text.roots[self.definition.start : self.definition.stop])
        )
        self.kinds = self._kinds()
        self.counts = self._counts() if self.text.words else _NO_COUNTS
        """How often each root counts. Empty for an article without text."""

    def _is_product(self) -> bool:
        """Whether the title is a catalogue's, such as `Rheem 40 Gal. Gas Water Heater`, and no headline."""
        phrase, title = self.phrase, self.title
        if (
            len(phrase.terms) < 3
            or not _headline_words().isdisjoint(phrase.terms)
            or _HEADLINE.search(title.text)
        ):
            return False
        opens_with_name = title.shapes[0] == NAME.upper()
        if self.text.words and not opens_with_name and phrase.shapes[phrase.head] == PLURAL.upper():
            return False
        plain_words = len(_LOWER_CASE.findall(title.shapes))
        if phrase.units:
            return 3 * plain_words < len(phrase.terms)
        if self.definition and len(phrase.terms) <= MOST_NAME_TERMS:
            return False
        is_catalogued = opens_with_name or not self.text.words
        return is_catalogued and 6 * plain_words < len(phrase.terms) and not _ARTICLE.search(title.shapes)

    def _definition(self) -> range:
        """The words of the text that say what the subject is: `a seabird of the tern family`."""
        roots, title = self.text.roots, {*self.phrase.roots, *self.phrase.implied}
        for copula in _COPULA.finditer(self.text.shapes):
            start = copula.start()
            if not title.isdisjoint(roots[max(start - SUBJECT_REACH, 0) : start]):
                is_chinese = HAS_HAN.match(self.text.words[start].term)
                if is_chinese and not copula.group().endswith("t"):
                    continue
                pattern = _CHINESE_DEFINITION if is_chinese else _DEFINITION
                if rest := pattern.match(self.text.shapes, start + 1):
                    return range(*rest.span())
        return range(0)

    def _kinds(self) -> list[str]:
        """The roots of what the subject is: `painter` and `sculptor`, or a product's head."""
        if self.is_product:
            return [self.phrase.roots[self.phrase.head]]
        if not self.definition:
            return []
        words, place, stop = self.text.words, self.definition.start, self.definition.stop
        if HAS_HAN.match(words[place - 1].term):
            return [word.root for word in words[place:stop] if word.root][-1:]
        shapes, kinds = self.text.shapes, []
        place += len(shapes[place:stop]) - len(shapes[place:stop].lstrip("rfo"))
        while noun_phrase := _NOUN_PHRASE.match(shapes, place, stop):
            head, place = words[noun_phrase.end() - 1], noun_phrase.end()
            if head.term in listed("heads", "transparent") and shapes[place : place + 1] == "o":
                place += 1
                continue
            kinds.append(head.root)
            if not (link := _TO_NEXT_NOUN_PHRASE.match(shapes, place, stop)):
                break
            place = link.end()
        return [kind for kind in kinds if kind]

    def _counts(self) -> Counter[str]:
        roots = self.text.roots
        emphasised = [
            self.title.roots * TITLE_COUNTS,
            list(dict.fromkeys(roots[:LEAD_WORDS])) * LEAD_COUNTS,
            roots[self.definition.start : self.definition.stop] * DEFINITION_COUNTS,
            [KIND_MARK + kind for kind in self.kinds] * KIND_COUNTS,
        ]
        return Counter(filter(None, chain(roots, *emphasised)))

    @cached_property
    def text_phrase(self) -> Phrase:
        """The text with its measures read. It is slow, and needed only for a concept that has a measure."""
        return parse(self.text)

    @cached_property
    def terms_by_root(self) -> dict[str, str]:
        return dict(zip(self.text.roots + self.title.roots, self.text.terms + self.title.terms, strict=True))

    def holds(self, term: str) -> bool:
        if term in self.phrase.places or root_of(term) in self.counts:
            return True
        return not term.isalpha() and bool(self.text.words) and term in self.text_phrase.places


@cache
def _headline_words() -> frozenset[str]:
    return listed("heads", "about") | listed("heads", "headline")
