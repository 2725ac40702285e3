"""Learns what tagging needs to know of each concept, from its clicked articles or its best text matches."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from miner.arrays import Bools, ints
from tagger.agreement import particulars_of
from tagger.batch import Batch
from tagger.examples import Material, Source
from tagger.guessing import guess_articles
from tagger.hierarchy import find_ancestors
from tagger.knowledge import Knowledge
from tagger.lessons import Lessons
from tagger.names import Names, wordings
from tagger.nearness import Profiles
from tagger.packing import pack
from tagger.profiles import TEXT_PROFILE, TITLE_PROFILE
from tagger.readings import Reading
from tagger.rows import Rows, marked
from tagger.semantic import Openings
from tagger.shelves import clicked_examples, shelves
from tagger.snapshot import Links, TagModel
from tagger.terms import HAS_HAN, attributes, root_of
from tagger.vocabulary import Vocabulary

# A concept with fewer clicked texts than this takes its best text matches too.
ENOUGH_CLICKED = 3
# A maker's name opens at least this many product titles, and stands first in this share of its uses.
MIN_BRAND_TITLES, MIN_BRAND_SHARE = 3, 0.8


def learn(material: Material, *, guess: bool = True) -> TagModel:
    """The same material always gives the same model. With `guess`, text matches make up for few clicks."""
    sources = material.sources
    sample = [Reading(example.title, example.text) for example in material.sample]
    has_chinese = any(HAS_HAN.search(source.names[0]) for source in sources)
    vocabulary = Vocabulary.of([reading.counts or reading.title_content for reading in sample], has_chinese)
    vocabulary, by_name, broader = _read_names(sources, vocabulary)

    taught = [clicked_examples(source, material) for source in sources]
    clicked_texts = np.array([sum(bool(each.text) for each in examples) for examples in taught])
    places = guess_articles(sample, vocabulary, by_name, (clicked_texts < ENOUGH_CLICKED) & guess)
    guesses = {number: [material.sample[place] for place in found] for number, found in places.items()}
    lessons = Lessons(by_name.names, Batch(sample, vocabulary))
    for shelf in shelves(taught, guesses, dict(zip(material.sample, sample, strict=True)), vocabulary):
        lessons.learn_from(shelf)

    vocabulary, tables = _number_roots(lessons.tables, vocabulary, len(sources))
    brands = _brands(lessons.product_titles)
    knowledge = replace(
        by_name,
        brands=brands,
        is_particular=by_name.is_particular | _has_brand(by_name.names, brands, vocabulary),
        endings=lessons.endings,
        kinds=tables["kinds"],
        in_titles=tables["in_titles"],
        in_texts=tables["in_texts"],
        coherence=lessons.coherence,
        is_guessed=marked(np.fromiter(guesses, np.int64), len(sources)) & (clicked_texts == 0),
    )
    documents, titles = _clicks(sources)
    members, member_names = lessons.members.with_imported(sources)
    return TagModel(
        ids=[source.id for source in sources],
        broader=broader,
        topics=lessons.topics | {number: each.topic for number, each in enumerate(sources) if each.topic},
        merged={old: source.id for source in sources for old in source.merged},
        vocabulary=vocabulary,
        knowledge=knowledge,
        title_profiles=Profiles.of(tables["title_profiles"], TITLE_PROFILE.keys, len(vocabulary.roots)),
        text_profiles=Profiles.of(tables["text_profiles"], TEXT_PROFILE.keys, len(vocabulary.roots)),
        terms=_terms_by_root(lessons.words, vocabulary),
        documents=documents,
        titles=titles,
        members=members,
        member_names=member_names,
        openings=pack(Openings(list(lessons.openings), lessons.sample_openings, lessons.own_openings)),
    )


def _read_names(sources: Sequence[Source], vocabulary: Vocabulary) -> tuple[Vocabulary, Knowledge, Rows]:
    """The vocabulary with the names' roots, what the names alone tell, and the concepts above each."""
    concepts = [wordings(source.names) for source in sources]
    vocabulary = vocabulary.with_names(
        term for each in concepts for name in each.values() for term in name.terms
    )
    own = [next(iter(concept.values())) for concept in concepts]
    is_particular = np.array([any(particulars_of(name)) for name in own], np.bool_)

    numbers = {source.id: number for number, source in enumerate(sources)}
    imported = [(numbers[source.id], numbers[id_]) for source in sources for id_ in source.broader]
    broader = Rows.of_lists(list(map(sorted, find_ancestors(own, imported))))
    return vocabulary, Knowledge.of_names(Names.of(concepts, vocabulary.numbers), is_particular), broader


def _number_roots(
    parts: dict[str, list[pl.DataFrame]], vocabulary: Vocabulary, count: int
) -> tuple[Vocabulary, dict[str, Rows]]:
    tables = {name: pl.concat(each) for name, each in parts.items()}
    vocabulary = vocabulary.extended(chain.from_iterable(table["root"].unique() for table in tables.values()))
    numbered = pl.Enum(vocabulary.roots)
    return vocabulary, {
        name: Rows.of(ints(concept), ints(root.cast(numbered).to_physical()), count, value.to_numpy())
        for name, (concept, root, value) in tables.items()
    }


def _brands(titles: set[tuple[str, ...]]) -> frozenset[str]:
    opening, anywhere = Counter(terms[0] for terms in titles), Counter(chain.from_iterable(map(set, titles)))
    return frozenset(
        term
        for term, count in opening.items()
        if count >= max(MIN_BRAND_TITLES, MIN_BRAND_SHARE * anywhere[term])
        and term.isalpha()
        and term not in attributes()
    )


def _has_brand(names: Names, brands: frozenset[str], vocabulary: Vocabulary) -> Bools:
    is_brand = np.isin(names.roots.items, [vocabulary.numbers.get(root_of(brand), -1) for brand in brands])
    return marked(names.wordings.owner[names.roots.owner[is_brand]], len(names.wordings))


def _clicks(sources: Sequence[Source]) -> tuple[Links, Links]:
    """Trust by document, and by title for the clicks that name no document."""
    documents: defaultdict[str, dict[int, float]] = defaultdict(dict)
    titles: defaultdict[str, dict[int, float]] = defaultdict(dict)
    for number, source in enumerate(sources):
        for click in source.clicks:
            if key := click.key:
                (documents if click.document else titles)[key].setdefault(number, click.trust)
    return Links.of(documents), Links.of(titles)


def _terms_by_root(words: set[tuple[str, str]], vocabulary: Vocabulary) -> dict[str, list[str]]:
    terms = defaultdict(list)
    for root, term in sorted(word for word in words if vocabulary.numbers.get(word[0])):
        terms[root].append(term)
    return dict(terms)
