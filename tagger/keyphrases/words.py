"""A batch of documents in one language, as the arrays that every method reads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from miner.arrays import Bools, Ints, bounds_of
from miner.languages.english.phrases import in_context
from miner.languages.roles import Role, Roles, among
from miner.tokens import Tokens, tokenize
from tagger.keyphrases.keys import SpanKeys, code_points, group, in_document
from tagger.keyphrases.pieces import Pieces
from tagger.keyphrases.records import Document
from tagger.keyphrases.vocabulary import Language, Vocabulary, describe

# Ends every title and text, so that each word has a neighbour on both sides.
_END = " ."
_ADDRESS = re.compile(r"(?:https?://|www\.)[!-~]*[\w/]|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII)
# The opening of an untitled document stands in for its title, up to this many words.
LONGEST_HEADING = 20
# A line of this many characters that goes on in lower case was only wrapped.
SHORTEST_WRAPPED_LINE = 40


@dataclass(frozen=True)
class Words:
    """The words and punctuation of the documents, in order, less any hyphen or `・` inside a compound."""

    documents: Sequence[Document]
    language: Language
    vocabulary: Vocabulary
    word: Ints
    """Each word's place in the vocabulary."""
    field: Ints
    """`2 * i` in the title of document `i`, and `2 * i + 1` in its text."""
    start: Ints
    end: Ints
    role: Roles
    bound: Bools
    """Is one compound with the word before it, as in `real-time`. No phrase starts here."""
    joined: Bools
    """Has a hyphen, `・` or the like before it."""
    opens_line: Bools
    """No phrase goes on from the word before, though no punctuation says so."""

    def __len__(self) -> int:
        return len(self.word)

    @cached_property
    def document(self) -> Ints:
        return self.field // 2

    @cached_property
    def lengths(self) -> Ints:
        return np.bincount(self.document, minlength=len(self.documents))

    @cached_property
    def position(self) -> Ints:
        """How many words of its document come before each word."""
        return np.arange(len(self)) - bounds_of(self.lengths)[self.document]

    @cached_property
    def content(self) -> Bools:
        """May stand in a plain noun phrase."""
        return self.role <= Role.NUMBER

    @cached_property
    def opens_sentence(self) -> Bools:
        opens: Bools = self.opens_line | np.roll(self.role == Role.STOP, 1)
        return opens

    @cached_property
    def sentence(self) -> Ints:
        return np.cumsum(self.opens_sentence) - 1

    @cached_property
    def in_heading(self) -> Bools:
        """In the title or, where there is none, at the start of the first sentence."""
        in_title = self.field % 2 == 0
        title_size = np.bincount(self.document, in_title)[self.document]
        opening = self.sentence == self.sentence[np.arange(len(self)) - self.position] + 1
        heading: Bools = in_title | ((title_size == 1) & opening & (self.position <= LONGEST_HEADING))
        return heading

    @cached_property
    def keys(self) -> SpanKeys:
        return SpanKeys.over(self.vocabulary.key[self.word], self.vocabulary.stem_size[self.word])

    @cached_property
    def terms(self) -> tuple[Ints, Ints]:
        """A term is a stem in one document. Each word's term, and each term's first word."""
        return group(in_document(self.vocabulary.key[self.word], self.document))

    def slices(self, first: Ints, stop: Ints) -> list[str]:
        """The source text of each span of words."""
        fields = [field for document in self.documents for field in document]
        spans = zip(*(part.tolist() for part in self.offsets(first, stop)), strict=True)
        return [fields[field][start:end] for field, start, end in spans]

    def offsets(self, first: Ints, stop: Ints) -> tuple[Ints, Ints, Ints]:
        return self.field[first], self.start[first], self.end_of(stop - 1)

    def end_of(self, last: Ints) -> Ints:
        """Where a phrase ends whose last word this is: before the `'s` of `Blair's plan`."""
        owns_next = self.vocabulary.possessive[self.word[last]] & self.content.take(last + 1, mode="clip")
        return self.end[last] - len("'s") * owns_next


def read_words(
    documents: Sequence[Document], language: Language, pieces: Pieces | None, dictionary: Sequence[str]
) -> Words:
    fields = [_without_addresses(field) + _END for document in documents for field in document]
    texts = pl.Series(fields, dtype=pl.String)
    tokens = pieces.tokenize(texts) if pieces else tokenize(texts, language.segmenter(dictionary))
    vocabulary = describe(tokens.vocabulary, language, pieces)

    tight, loose = _joiners(tokens, vocabulary)
    kept = np.flatnonzero(~(tight | loose))
    word = tokens.word[kept]
    bound = tight[kept - 1]
    joined = bound | loose[kept - 1]
    opens_line = _after_line_break(tokens, fields, vocabulary) | _after_pause(tokens, vocabulary)
    opens_line = opens_line[kept] | _stutters(word)
    role = _roles(word, vocabulary, bound, language)
    _make_do_without_nouns(role, tokens.text[kept] // 2)
    start, end = tokens.start[kept], tokens.end[kept]
    return Words(
        documents, language, vocabulary, word, tokens.text[kept], start, end, role, bound, joined, opens_line
    )


def _without_addresses(text: str) -> str:
    """The text with each web or e-mail address blanked out by a pause of the same length."""
    if "://" not in text and "www." not in text and "@" not in text:
        return text
    return _ADDRESS.sub(lambda address: ",".ljust(len(address[0])), text)


def _joiners(tokens: Tokens, vocabulary: Vocabulary) -> tuple[Bools, Bools]:
    """The symbols that make one word of their neighbours, and those that only may."""
    word = tokens.word
    is_word = (vocabulary.stem_size > 0)[word]
    touches_last = tokens.start == np.roll(tokens.end, 1)
    between = touches_last & np.roll(is_word, 1) & np.roll(touches_last & is_word, -1)
    unspaced = vocabulary.unspaced[word]
    in_latin = ~np.roll(unspaced, 1) & ~np.roll(unspaced, -1)
    # `node.js` and `U.S`, but not a sentence that follows without a space.
    goes_on = np.roll((~vocabulary.capitalised | (vocabulary.stem_size == 1))[word], -1)
    hyphen = between & vocabulary.hyphen[word]
    tight = in_latin & (hyphen | (between & vocabulary.full_stop[word] & goes_on))
    # The last stop of `U.S. economy` ends no sentence.
    initial = (vocabulary.capitalised & (vocabulary.stem_size == 1))[word] & np.roll(tight, 1)
    in_sentence = np.roll(
        is_word & ~vocabulary.capitalised[word] & (tokens.text == np.roll(tokens.text, 1)), -1
    )
    abbreviates = vocabulary.full_stop[word] & touches_last & np.roll(initial, 1) & in_sentence
    return tight, ~tight & (hyphen | abbreviates | (between & vocabulary.loose_joiner[word]))


def _after_line_break(tokens: Tokens, fields: list[str], vocabulary: Vocabulary) -> Bools:
    characters = code_points("".join(fields))
    breaks = np.flatnonzero((characters == ord("\n")) | (characters == ord("\t")))
    field_starts = bounds_of(np.array([len(field) for field in fields]))
    following = np.searchsorted(tokens.start + field_starts[tokens.text], breaks)
    line_starts = np.maximum(np.append(0, breaks)[:-1], field_starts[tokens.text[following]])
    wrapped = (breaks - line_starts >= SHORTEST_WRAPPED_LINE) & (characters[breaks] == ord("\n"))
    wrapped &= ~(vocabulary.capitalised | vocabulary.unspaced)[tokens.word[following]]
    after_break = np.zeros(len(tokens.word), dtype=np.bool_)
    after_break[following[~wrapped]] = True
    return after_break


def _after_pause(tokens: Tokens, vocabulary: Vocabulary) -> Bools:
    """A space between Chinese or Japanese words is punctuation, unless the text has one after most words."""
    unspaced = vocabulary.unspaced[tokens.word]
    pairs = unspaced & np.roll(unspaced, 1)
    spaced = pairs & (tokens.start > np.roll(tokens.end, 1))
    is_prose = 2 * np.bincount(tokens.text, spaced) <= np.bincount(tokens.text, pairs)
    pauses: Bools = spaced & is_prose[tokens.text]
    return pauses


def _make_do_without_nouns(role: Roles, document: Ints) -> None:
    """In a document that has no noun, adjectives and verbs stand in."""
    has_noun = np.bincount(document, role < Role.SUFFIX) > 0
    role[~has_noun[document] & among(role, Role.ADJECTIVE, Role.PARTICIPLE, Role.VERB)] = Role.NOUN


def _stutters(word: Ints) -> Bools:
    """`Bora Bora` is a name, but a word three times running is no phrase."""
    again = word == np.roll(word, 1)
    stutters: Bools = again & (np.roll(again, 1) | np.roll(again, -1))
    return stutters


def _roles(word: Ints, vocabulary: Vocabulary, bound: Bools, language: Language) -> Roles:
    role = vocabulary.role[word]
    if language is Language.ENGLISH:
        role = in_context(role)
    # `US` and `IT` are names unless their neighbours are in capitals too.
    acronym = vocabulary.acronym[word]
    role[acronym & ~np.roll(acronym, 1) & ~np.roll(acronym, -1)] = Role.NAME
    named = vocabulary.capitalised[word] & (np.roll(role, 1) < Role.OPEN)
    role[named & among(role, Role.VERB, Role.ADJECTIVE, Role.PARTICIPLE) & ~bound] = Role.NAME
    # Any word may be part of a compound: `state-of-the-art`, `built-in`.
    content = role <= Role.NUMBER
    role[bound & ~content] = Role.NOUN
    role[np.roll(bound, -1) & ~content] = Role.ADJECTIVE
    # But `e.g.` and `i.e.` are no compounds.
    letter = ((vocabulary.stem_size == 1) & ~vocabulary.capitalised & (vocabulary.role != Role.NUMBER))[word]
    second = np.flatnonzero(bound & letter & np.roll(letter, 1))
    role[second] = role[second - 1] = Role.FUNCTION
    return role
