"""Splits documents into batches of one language, and finds the candidates of each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from miner.arrays import Ints, first_of_each
from miner.errors import ConceptMineError
from miner.languages import japanese
from tagger.keyphrases.candidates import Candidates, find_candidates
from tagger.keyphrases.counts import CorpusCounts
from tagger.keyphrases.keys import KeySet
from tagger.keyphrases.pieces import Pieces
from tagger.keyphrases.records import Document, Segmenter
from tagger.keyphrases.vocabulary import Language, languages_of
from tagger.keyphrases.words import Words, read_words

MAX_CHARACTERS = 2_000_000
# Large enough to spread the cost of looking up each distinct word, small enough for arrays to stay in cache.
BATCH_CHARACTERS = 1_000_000
# Counting across documents takes a pass of its own. Up to this size its work is kept for the second pass.
KEPT_CHARACTERS = 12_000_000


@dataclass(frozen=True)
class Batch:
    places: Ints
    """Where its documents stand among all the documents."""
    candidates: Candidates
    counts: CorpusCounts | None

    @property
    def language(self) -> Language:
        return self.candidates.words.language


@dataclass
class Corpus:
    """The documents, sorted into those that can be read and those that cannot."""

    documents: Sequence[Document]
    segmenter: Segmenter = Segmenter.DICTIONARY
    dictionary: Sequence[str] = ()
    """Chinese words to keep whole."""
    problems: dict[int, str] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        sizes = [self._readable_size(place, document) for place, document in enumerate(self.documents)]
        self._sizes = np.array(sizes, dtype=np.int64)
        self._languages = np.full(len(sizes), "", dtype="U2")
        for part in self._split(np.flatnonzero(self._sizes)):
            texts = pl.Series(["".join(self.documents[place]) for place in part.tolist()])
            self._languages[part] = languages_of(texts).to_list()
        readable = [self.documents[place] for place in np.flatnonzero(self._sizes).tolist()]
        self._pieces = Pieces(readable) if self.segmenter is Segmenter.SENTENCEPIECE else None
        in_japanese = np.flatnonzero(self._languages == Language.JAPANESE.value)
        if len(in_japanese) and not self._pieces:
            try:
                japanese.analyser()
            except ConceptMineError as error:
                self.problems |= dict.fromkeys(in_japanese.tolist(), str(error))
                self._languages[in_japanese] = ""

    def _readable_size(self, place: int, document: Document) -> int:
        """The number of its characters, or 0 if it cannot be used."""
        try:
            text = "".join(document)
            text.encode()
        except TypeError:
            self.problems[place] = "Its title or text is not text."
        except UnicodeEncodeError:
            self.problems[place] = "It holds half of a surrogate pair, which is no character."
        else:
            if max(map(len, document)) <= MAX_CHARACTERS:
                return len(text)
            self.problems[place] = f"It is longer than {MAX_CHARACTERS:,} characters. Split it up."
        return 0

    def _split(self, places: Ints) -> list[Ints]:
        batch = np.cumsum(self._sizes[places]) // BATCH_CHARACTERS
        return np.split(places, first_of_each(batch))[1:]

    def words(self, language: Language) -> Iterator[tuple[Ints, Words]]:
        for part in self._split(np.flatnonzero(self._languages == language.value)):
            documents = [self.documents[place] for place in part.tolist()]
            yield part, read_words(documents, language, self._pieces, self.dictionary)

    def all_words(self) -> Iterator[tuple[Ints, Words]]:
        for language in Language:
            yield from self.words(language)

    def slices(self, spans: pl.DataFrame) -> list[str]:
        """The source text of each `field`, `start` and `end`."""
        rows = spans.select("field", "start", "end").iter_rows()
        return [self.documents[field // 2][field % 2][start:end] for field, start, end in rows]

    def batches(self, wanted: KeySet, *, together: bool) -> Iterator[Batch]:
        """With `together`, each batch carries the counts of all documents in its language."""
        for language in Language:
            found: Iterable[tuple[Ints, Candidates]] = self._candidates(language, wanted)
            counts = None
            if together and self._sizes.sum() <= KEPT_CHARACTERS:
                found = list(found)
                counts = CorpusCounts.of(candidates for _, candidates in found)
            elif together:
                counts = CorpusCounts.of(candidates for _, candidates in self._candidates(language, wanted))
            for places, candidates in found:
                yield Batch(places, candidates, counts)

    def _candidates(self, language: Language, wanted: KeySet) -> Iterator[tuple[Ints, Candidates]]:
        for places, words in self.words(language):
            yield places, find_candidates(words, wanted)
