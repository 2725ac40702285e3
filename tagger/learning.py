"""Learns what tagging needs to know of each concept, from its clicked articles or its best text matches."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import msgspec

from tagger.agreement import find_namings
from tagger.examples import Example, Material, Source
from tagger.guessing import guess_articles
from tagger.hierarchy import MIN_TOPIC_SHARE, find_ancestors
from tagger.knowledge import Knowledge
from tagger.members import learn_members
from tagger.names import NameIndex, wordings
from tagger.nearness import RARE_IN_TEXT, Statistics, Vectors
from tagger.packing import pack
from tagger.profiles import TEXT_PROFILE, TITLE_PROFILE, learn_profiles
from tagger.readings import Reading
from tagger.semantic import Openings, opening_of
from tagger.snapshot import TagModel
from tagger.terms import HAS_HAN, Word, attributes

# A concept with fewer clicked texts than this takes its best text matches too.
ENOUGH_CLICKED = 3
# A maker's name opens at least this many product titles, and stands first in this share of its uses.
MIN_BRAND_TITLES, MIN_BRAND_SHARE = 3, 0.8
# The share of a concept's clicked titles that must go on to a noun for it to be no accessory.
MIN_ENDING_SHARE = 0.5


@dataclass(frozen=True)
class Shelf:
    """Every article and title to learn from, each read once. The sample comes first."""

    examples: list[Example]
    readings: list[Reading]
    clicked: list[list[int]]
    """For each concept, the rows of its clicked articles."""

    @classmethod
    def of(cls, material: Material) -> "Shelf":
        examples = list(material.sample)
        rows = {(example.title, example.text): row for row, example in enumerate(examples)}
        clicked = []
        for source in material.sources:
            own: dict[str, int] = {}
            for example in _clicked_examples(source, material):
                row = rows.setdefault((example.title, example.text), len(examples))
                if row == len(examples):
                    examples.append(example)
                # An import names an article twice: by its id, which comes first, and by its title.
                own.setdefault(example.title or example.id, row)
            clicked.append(list(own.values()))
        return cls(examples, [Reading(example.title, example.text) for example in examples], clicked)


def learn(material: Material, *, guess: bool = True) -> TagModel:
    """The same material always gives the same model. With `guess`, text matches make up for few clicks."""
    sources, shelf = material.sources, Shelf.of(material)
    sample = shelf.readings[: len(material.sample)]
    has_chinese = any(HAS_HAN.search(source.names[0]) for source in sources)
    statistics = Statistics.of([reading.counts or reading.title_counts for reading in sample], has_chinese)
    texts = Vectors([reading.counts for reading in shelf.readings], statistics, RARE_IN_TEXT)
    titles = Vectors([reading.title_counts for reading in shelf.readings], statistics)

    concepts = [Knowledge(wordings(source.names)) for source in sources]
    index = NameIndex.of(
        (number, phrase.roots) for number, concept in enumerate(concepts) for phrase in concept.phrases
    )
    _learn_from_names(concepts, sources, _brands(shelf.readings))
    for concept, rows in zip(concepts, shelf.clicked, strict=True):
        _learn_from_titles(concept, [shelf.readings[row] for row in rows])

    articles = [[row for row in rows if shelf.readings[row].counts] for rows in shelf.clicked]
    wanting = {number for number, rows in enumerate(articles) if guess and len(rows) < ENOUGH_CLICKED}
    guesses = guess_articles(sample, texts, index, concepts, wanting)
    for number, rows in guesses.items():
        concepts[number].is_guessed = not articles[number]
        articles[number] = list(dict.fromkeys([*articles[number], *rows]))
    for concept, rows in zip(concepts, articles, strict=True):
        _learn_from_texts(concept, rows, shelf, texts)

    names = [concept.phrases[0].roots for concept in concepts]
    title_profiles = learn_profiles(titles, shelf.clicked, names, {}, TITLE_PROFILE)
    text_profiles = learn_profiles(texts, articles, names, statistics.usual, TEXT_PROFILE)
    documents, clicked_titles = _clicks(sources)
    return TagModel(
        ids=[source.id for source in sources],
        names=[source.names[0] for source in sources],
        knowledge=list(map(msgspec.msgpack.encode, concepts)),
        topics=_topics(sources, shelf, articles),
        index=index,
        statistics=statistics,
        merged={old: source.id for source in sources for old in source.merged},
        title_profiles=title_profiles,
        text_profiles=text_profiles,
        terms=_terms_by_root(shelf.readings, {*title_profiles.roots, *text_profiles.roots}),
        documents=documents,
        titles=clicked_titles,
        members=learn_members(sources, concepts, shelf.readings, shelf.clicked),
        openings=pack(_openings(shelf, articles, len(sample))),
    )


def _clicked_examples(source: Source, material: Material) -> Iterable[Example]:
    for click in source.clicks:
        if click.teaches and ((example := material.clicked.get(click.key)) or click.title):
            yield example or Example("", click.title or "", "")


def _brands(readings: Sequence[Reading]) -> frozenset[str]:
    titles = [reading.phrase.terms for reading in readings if reading.is_product]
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
    holders = Counter(
        root for concept in concepts for name in concept.phrases[:1] for root in set(name.roots)
    )
    for concept, above in zip(concepts, ancestors, strict=True):
        concept.broader = sorted(sources[number].id for number in above)
        for name in concept.phrases[:1]:
            concept.brands = [term for term in name.terms if term in brands]
            # To a power of two, so that a new concept seldom changes what is known of the others.
            concept.sharing = [1 << holders[root].bit_length() - 1 for root in name.roots]


def _learn_from_titles(concept: Knowledge, readings: list[Reading]) -> None:
    if not readings:
        return
    namings = [naming for reading in readings for naming in find_namings(concept, reading.phrase)[:1]]
    endings = Counter(naming.ending for naming in namings if naming.ending)
    concept.endings = sorted(
        ending for ending, count in endings.items() if count > MIN_ENDING_SHARE * len(readings)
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
        weights = sorted(texts.weight(row, root) for row in rows)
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


def _topics(sources: Sequence[Source], shelf: Shelf, articles: list[list[int]]) -> dict[int, str]:
    topics = {}
    for number, source in enumerate(sources):
        known = [
            topic
            for row in {*shelf.clicked[number], *articles[number]}
            if (topic := shelf.examples[row].topic)
        ]
        commonest = max(sorted(known), key=known.count, default=None)
        if topic := source.topic or (
            commonest and known.count(commonest) > MIN_TOPIC_SHARE * len(known) and commonest
        ):
            topics[number] = topic
    return topics


def _terms_by_root(readings: Sequence[Reading], roots: set[str]) -> dict[str, list[str]]:
    words: set[Word] = set()
    for reading in readings:
        words.update(reading.title.words, reading.text.words)
    terms = defaultdict(list)
    for root, term in sorted({(word.root, word.term) for word in words if word.root in roots}):
        terms[root].append(term)
    return dict(terms)


def _openings(shelf: Shelf, articles: list[list[int]], sample_size: int) -> Openings:
    with_text = [row for row in range(sample_size) if shelf.readings[row].counts]
    rows = {row: place for place, row in enumerate(dict.fromkeys(chain(with_text, *articles)))}
    texts = [opening_of(shelf.readings[row]) for row in rows]
    return Openings(texts, len(with_text), [[rows[row] for row in own] for own in articles])
