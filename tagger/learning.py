"""Learns what tagging needs to know of each concept, from its clicked articles or its best text matches."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

import msgspec
import polars as pl

from tagger.agreement import find_namings
from tagger.examples import Example, Material, Source
from tagger.guessing import guess_articles
from tagger.hierarchy import MIN_TOPIC_SHARE, find_ancestors
from tagger.knowledge import Knowledge
from tagger.members import add_members, known_members
from tagger.names import NameIndex, wordings
from tagger.nearness import RARE_IN_TEXT, Statistics, Vectors
from tagger.packing import pack
from tagger.profiles import TEXT_PROFILE, TITLE_PROFILE, as_profiles, learn_profiles
from tagger.readings import Reading
from tagger.semantic import Openings, opening_of
from tagger.shelves import Shelf, clicked_examples, shelves
from tagger.snapshot import Member, TagModel
from tagger.terms import HAS_HAN, Word, attributes

# A concept with fewer clicked texts than this takes its best text matches too.
ENOUGH_CLICKED = 3
# A maker's name opens at least this many product titles, and stands first in this share of its uses.
MIN_BRAND_TITLES, MIN_BRAND_SHARE = 3, 0.8
# The share of a concept's clicked titles that must go on to a noun for it to be no accessory.
# One title alone is never enough.
MIN_ENDING_SHARE = 0.5


def learn(material: Material, *, guess: bool = True) -> TagModel:
    """The same material always gives the same model. With `guess`, text matches make up for few clicks."""
    sources = material.sources
    sample = [Reading(example.title, example.text) for example in material.sample]
    has_chinese = any(HAS_HAN.search(source.names[0]) for source in sources)
    statistics = Statistics.of([reading.counts or reading.title_counts for reading in sample], has_chinese)
    concepts = [Knowledge(wordings(source.names)) for source in sources]
    index = NameIndex.of(
        (number, phrase.roots) for number, concept in enumerate(concepts) for phrase in concept.phrases
    )

    clicked_texts = [
        sum(bool(each.text) for each in clicked_examples(source, material)) for source in sources
    ]
    wanting = {number for number, count in enumerate(clicked_texts) if guess and count < ENOUGH_CLICKED}
    guesses = guess_articles(sample, statistics, index, concepts, wanting)
    for number in guesses:
        concepts[number].is_guessed = not clicked_texts[number]
    lessons = _Lessons(concepts, statistics, sample)
    for shelf in shelves(material, sample, guesses):
        lessons.learn_from(shelf)
    _learn_from_names(concepts, sources, _brands(lessons.product_titles))

    knowledge = list(map(msgspec.msgpack.encode, concepts))
    # Their parsed names take more memory than the model does.
    concepts.clear()

    title_profiles = as_profiles(lessons.title_profiles, len(sources), TITLE_PROFILE)
    text_profiles = as_profiles(lessons.text_profiles, len(sources), TEXT_PROFILE)
    documents, clicked_titles = _clicks(sources)
    return TagModel(
        ids=[source.id for source in sources],
        names=[source.names[0] for source in sources],
        knowledge=knowledge,
        topics=lessons.topics | {number: each.topic for number, each in enumerate(sources) if each.topic},
        merged={old: source.id for source in sources for old in source.merged},
        index=index,
        statistics=statistics,
        title_profiles=title_profiles,
        text_profiles=text_profiles,
        terms=_terms_by_root(lessons.words, {*title_profiles.roots, *text_profiles.roots}),
        documents=documents,
        titles=clicked_titles,
        members=known_members(lessons.members, sources),
        openings=pack(Openings(list(lessons.openings), lessons.sample_openings, lessons.own_openings)),
    )


class _Lessons:
    """What is left of the shelves once each has been read."""

    def __init__(self, concepts: list[Knowledge], statistics: Statistics, sample: list[Reading]) -> None:
        self._concepts, self._statistics = concepts, statistics
        self.title_profiles: list[pl.DataFrame] = []
        self.text_profiles: list[pl.DataFrame] = []
        self.members: dict[str, Member] = {}
        self.topics: dict[int, str] = {}
        self.words: set[Word] = set()
        self.product_titles: set[tuple[str, ...]] = set()
        self.openings: dict[str, int] = {}
        self.own_openings: list[list[int]] = []
        self._note_words(sample)
        self.sample_openings = len(set(self._places_of(reading for reading in sample if reading.counts)))

    def learn_from(self, shelf: Shelf) -> None:
        readings, usual = shelf.readings, self._statistics.usual
        concepts = self._concepts[shelf.first : shelf.first + len(shelf.clicked)]
        texts = Vectors([reading.counts for reading in readings], self._statistics, RARE_IN_TEXT)
        titles = Vectors([reading.title_counts for reading in readings], self._statistics)
        names = [concept.phrases[0].roots for concept in concepts]
        self.title_profiles.append(
            learn_profiles(titles, shelf.clicked, names, {}, TITLE_PROFILE, shelf.first)
        )
        self.text_profiles.append(
            learn_profiles(texts, shelf.articles, names, usual, TEXT_PROFILE, shelf.first)
        )
        add_members(self.members, concepts, shelf)
        self._note_words(readings)

        for place, (clicked, articles) in enumerate(zip(shelf.clicked, shelf.articles, strict=True)):
            _learn_from_titles(concepts[place], [readings[row] for row in clicked])
            _learn_from_texts(concepts[place], articles, shelf, texts)
            self.own_openings.append(self._places_of(readings[row] for row in articles))
            if topic := _commonest_topic(shelf.examples[row] for row in {*clicked, *articles}):
                self.topics[shelf.first + place] = topic

    def _note_words(self, readings: list[Reading]) -> None:
        for reading in readings:
            self.words.update(reading.title.words, reading.text.words)
            if reading.is_product:
                self.product_titles.add(tuple(reading.phrase.terms))

    def _places_of(self, readings: Iterable[Reading]) -> list[int]:
        return [self.openings.setdefault(opening_of(reading), len(self.openings)) for reading in readings]


def _brands(titles: set[tuple[str, ...]]) -> frozenset[str]:
    opening, anywhere = Counter(terms[0] for terms in titles), Counter(chain.from_iterable(map(set, titles)))
    return frozenset(
        term
        for term, count in opening.items()
        if count >= max(MIN_BRAND_TITLES, MIN_BRAND_SHARE * anywhere[term])
        and term.isalpha()
        and term not in attributes()
    )


def _learn_from_names(concepts: list[Knowledge], sources: Sequence[Source], brands: frozenset[str]) -> None:
    numbers = {source.id: number for number, source in enumerate(sources)}
    imported = [(numbers[source.id], numbers[id_]) for source in sources for id_ in source.broader]
    ancestors = find_ancestors([concept.phrases[0] for concept in concepts], imported)
    holders = Counter(root for concept in concepts for root in set(concept.phrases[0].roots))
    for concept, above in zip(concepts, ancestors, strict=True):
        concept.broader = sorted(sources[number].id for number in above)
        name = concept.phrases[0]
        concept.brands = [term for term in name.terms if term in brands]
        # To a power of two, so that a new concept seldom changes what is known of the others.
        concept.sharing = [2 ** (holders[root].bit_length() - 1) for root in name.roots]


def _learn_from_titles(concept: Knowledge, readings: list[Reading]) -> None:
    if not readings:
        return
    namings = [naming for reading in readings for naming in find_namings(concept, reading.phrase)[:1]]
    endings = Counter(naming.ending for naming in namings if naming.ending)
    concept.endings = sorted(
        ending for ending, count in endings.items() if count > max(1, MIN_ENDING_SHARE * len(readings))
    )
    concept.in_titles = {
        root: round(sum(root in reading.title_roots for reading in readings) / len(readings), 2)
        for root in concept.phrases[0].roots
    }
    concept.kinds = _shares(reading.kinds for reading in readings)


def _learn_from_texts(concept: Knowledge, rows: list[int], shelf: Shelf, texts: Vectors) -> None:
    if not rows:
        return
    concept.kinds = concept.kinds | _shares(shelf.readings[row].kinds for row in rows)
    for root in concept.phrases[0].roots:
        weights = sorted(texts.of(row).get(root, 0.0) for row in rows)
        # One article in four may do without the word.
        if usual := round(weights[len(weights) // 4], 3):
            concept.in_texts[root] = usual
    concept.coherence = round(texts.coherence(rows), 3)


def _shares(kinds: Iterable[list[str]]) -> dict[str, float]:
    by_article = list(kinds)
    counts = Counter(chain.from_iterable(map(set, by_article)))
    return {kind: round(count / len(by_article), 2) for kind, count in sorted(counts.items())}


def _clicks(sources: Sequence[Source]) -> tuple[dict[str, dict[int, float]], dict[str, dict[int, float]]]:
    """Trust by document, and by title for the clicks that name no document."""
    documents: defaultdict[str, dict[int, float]] = defaultdict(dict)
    titles: defaultdict[str, dict[int, float]] = defaultdict(dict)
    for number, source in enumerate(sources):
        for click in source.clicks:
            trusts = (documents if click.document else titles)[click.key]
            trusts.setdefault(number, click.trust)
    return dict(documents), dict(titles)


def _commonest_topic(examples: Iterable[Example]) -> str | None:
    topics = sorted(example.topic for example in examples if example.topic)
    commonest = max(topics, key=topics.count, default="")
    return commonest if topics.count(commonest) > MIN_TOPIC_SHARE * len(topics) else None


def _terms_by_root(words: set[Word], roots: set[str]) -> dict[str, list[str]]:
    terms = defaultdict(list)
    for root, term in sorted({(word.root, word.term) for word in words if word.root in roots}):
        terms[root].append(term)
    return dict(terms)
