"""What tagging knows of each word: its term, its root and its shape.

Each distinct spelling is looked up once and remembered, in plain Python. A query or a single article
must not wait for the milliseconds that building and transforming columns takes.
"""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

import polars as pl
import Stemmer

from miner.languages import chinese, english
from miner.languages.english.inflection import plurals_of, singular_of
from miner.languages.roles import Role, role_table
from miner.languages.tables import word_table

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0002fa1f"
HAS_HAN = re.compile(f"[{HAN}]")
LANGUAGES = ("english", "chinese")

# Past this many spellings, the remembered ones are dropped, so that a long-running process stays small.
REMEMBERED_SPELLINGS = 500_000

# A shape is one character, so that a regular expression can match a run of words. It is in upper case
# for a word with a capital, and for a Chinese name.
NOUN, PLURAL, NAME, NUMBER = "n", "p", "m", "9"
GERUND, ADJECTIVE, PARTICIPLE, VERB, ADVERB = "g", "a", "d", "v", "r"
OF, AND, PREPOSITION, ARTICLE, COPULA, FUNCTION = "o", "c", "i", "t", "b", "f"
OPEN, CLOSE, PAUSE, STOP, HYPHEN = "(", ")", ",", ".", "-"
NOUNS = "npmgNPMG"
CONTENT = "npmgadvr9NPMGADVR"

_SHAPES = {
    **{Role.NOUN: NOUN, Role.PLURAL: PLURAL, Role.NAME: NAME, Role.GERUND: GERUND, Role.SUFFIX: NOUN},
    **{Role.ADJECTIVE: ADJECTIVE, Role.PARTICIPLE: PARTICIPLE, Role.VERB: VERB, Role.ADVERB: ADVERB},
    **{Role.OF: OF, Role.AND: AND, Role.PREPOSITION: PREPOSITION},
}
_SYMBOLS = {
    **dict.fromkeys("\n.!?。|", STOP),
    **dict.fromkeys("([{「『《〈【〔", OPEN),
    **dict.fromkeys(")]}」』》〉】〕", CLOSE),
    "&": AND,
}
_JOINERS = "-‐‑/·・"
# All pronouns for people have this root, which tells an actor's life from an article on films.
_PERSON = "he or she"
# `Asia` and `Asian` have one root.
_PEOPLE_ENDING = re.compile(r"(?<=[a-z]{3})(?:ean|an|a)$")
# `O'Driscoll` is none.
_CONTRACTION = re.compile(r"'\w{1,2}$")
_ACCENTS = re.compile("[\u0300-\u036f]")
_STEMMER, _STEMMING = Stemmer.Stemmer("english", 0), threading.Lock()


class Word(NamedTuple):
    term: str
    """In lower case and in the singular. Names of concepts are matched by it."""
    root: str
    """What the forms of a word share. Texts are compared by it. Empty if it says nothing of a subject."""
    shape: str
    size: int
    """In characters, as written."""
    width: int
    """The same with the white space before it."""
    key: str
    """The term as names are searched for: between spaces, unless its script has none. A hyphen's is empty."""


@cache
def listed(section: str, key: str) -> frozenset[str]:
    """The words under one key of `tagging.toml`, in all languages."""
    return frozenset(word for table in _tables(section) for word in table.get(key, []))


@cache
def attributes() -> dict[str, str]:
    """The attribute, such as `colour`, that each term is a value of."""
    tables = _tables("attributes")
    return {value.split("=")[0]: name for table in tables for name in table for value in table[name]}


def spellings(word: str) -> list[str]:
    """The lower-case words that count as this term."""
    forms = [word, *(other for other, term in _synonyms().items() if term == word)]
    return [spelling for form in forms for spelling in [form, *plurals_of(form)]]


@lru_cache(REMEMBERED_SPELLINGS)
def root_of(term: str) -> str:
    if not term.isalpha():
        return term
    with _STEMMING:
        return _PEOPLE_ENDING.sub("", _STEMMER.stemWord(term))


class _Words(dict[str, Word]):
    """The word for each piece of text, which may begin with white space."""

    def __missing__(self, piece: str) -> Word:
        if len(self) >= REMEMBERED_SPELLINGS:
            self.clear()
        word = self[piece] = _describe(piece)
        return word


WORDS = _Words()


def _describe(piece: str) -> Word:
    spelling = piece.lstrip() or "\n"
    plain = unicodedata.normalize("NFKC", spelling).lower().replace("’", "'").replace("⁄", "/")
    if (spelling[0].isnumeric() and not HAS_HAN.match(spelling)) or (
        spelling[0] == "." and len(spelling) > 1
    ):
        number = re.sub(r",(?=\d{3})", "", plain)
        return Word(number, "", NUMBER, len(spelling), len(piece), f" {number} ")
    if not spelling[0].isalpha():
        shape = HYPHEN if piece in _JOINERS else _SYMBOLS.get(plain, PAUSE)
        return Word(plain, "", shape, len(spelling), len(piece), "" if shape == HYPHEN else plain)
    if HAS_HAN.match(plain):
        term = chinese.simplify_word(plain)
        shape = _grammar().get(term) or _chinese_shape(term)
    else:
        plain = plain.removesuffix("'s")
        if not plain.isascii():
            plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", plain)))
        shape = (
            _grammar().get(plain)
            or _english_shapes().get(plain)
            or (FUNCTION if _CONTRACTION.search(plain) else NAME)
        )
        term = singular_of(plain) if shape in CONTENT else plain
        if term != plain and shape in (NAME, VERB, NOUN) and _english_shapes().get(term) == NOUN:
            shape = PLURAL
        if len(spelling) > 1 and spelling.isupper() and plain in ("us", "it", "who", "led"):
            shape = NAME
        if not spelling.islower():
            shape = shape.upper()
    term = _synonyms().get(term, term)
    root = root_of(term) if shape in CONTENT else _PERSON if term in listed("grammar", "person") else ""
    return Word(term, root, shape, len(spelling), len(piece), term if HAS_HAN.match(term) else f" {term} ")


def _chinese_shape(word: str) -> str:
    import rjieba

    tag = rjieba.tag(word)[-1][1]
    shape = _shape_by_entry("chinese", "words").get(word) or _shape_by_entry("chinese", "tags").get(
        tag, FUNCTION
    )
    if shape == NAME:
        return NAME.upper() if len(word) > 1 else NOUN
    return shape


@cache
def _shape_by_entry(language: str, section: str) -> dict[str, str]:
    table = role_table(language, section)
    return {entry: _SHAPES.get(role, FUNCTION) for role, entries in table.items() for entry in entries}


@cache
def _english_shapes() -> dict[str, str]:
    """The shape of each word that is known in lower case."""
    common = english.lexicon().filter(pl.col("word") == pl.col("word").str.to_lowercase())
    shapes = common["tag"].replace_strict(_shape_by_entry("english", "tags"), default=FUNCTION)
    known = dict(zip(common["word"].to_list(), shapes.to_list(), strict=True))
    return known | _shape_by_entry("english", "words") | {"to": PREPOSITION}


@cache
def _grammar() -> dict[str, str]:
    shapes = {"copula": COPULA, "article": ARTICLE}
    return {word: shape for key, shape in shapes.items() for word in listed("grammar", key)}


@cache
def _synonyms() -> dict[str, str]:
    values = [
        value.split("=") for table in _tables("attributes") for each in table.values() for value in each
    ]
    others = {other: term for table in _tables("synonyms") for term in table for other in table[term]}
    return others | {other: term for term, *rest in values for other in rest}


@cache
def _tables(section: str) -> list[dict[str, list[str]]]:
    return [word_table(language, "tagging", section) for language in LANGUAGES]
