"""What goes into keyphrase extraction, and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple


class Method(StrEnum):
    COMBINED = "combined"
    TEXTRANK = "textrank"
    POSITIONRANK = "positionrank"
    TFIDF = "tfidf"
    SUBSTRINGS = "substrings"
    NEURAL = "neural"


class Segmenter(StrEnum):
    """What cuts text that is written without spaces into words."""

    DICTIONARY = "dictionary"
    SENTENCEPIECE = "sentencepiece"


class Document(NamedTuple):
    title: str
    text: str


class Keyphrase(NamedTuple):
    """`phrase` is exactly `getattr(document, field)[start:end]`."""

    phrase: str
    score: float
    field: Literal["title", "text"]
    start: int
    end: int


@dataclass(frozen=True)
class Extraction:
    keyphrases: Sequence[list[Keyphrase]]
    """For each document, best first."""
    problems: dict[int, str]
    """Why a document was passed over, by its place among the documents."""
