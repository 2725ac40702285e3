"""What is kept of the shelves once each has been read."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
import polars as pl

from tagger.agreement import find_naming
from tagger.batch import Batch
from tagger.examples import Example
from tagger.hierarchy import MIN_TOPIC_SHARE
from tagger.members import Members
from tagger.names import Names
from tagger.profiles import (
    MEMBERS,
    TEXT_PROFILE,
    TITLE_PROFILE,
    VALUE,
    add_up,
    learn_coherence,
    learn_profiles,
)
from tagger.readings import Reading
from tagger.rows import Rows, sums
from tagger.semantic import opening_of
from tagger.shelves import Shelf
from tagger.vocabulary import PRIOR_ARTICLES

# The share of a concept's clicked titles that must go on to a noun for it to be no accessory.
# One title alone is never enough.
MIN_ENDING_SHARE = 0.5


class Lessons:
    def __init__(self, names: Names, sample: Batch) -> None:
        self._names = names
        self._usual = _usual_weights(sample)
        self.tables: defaultdict[str, list[pl.DataFrame]] = defaultdict(list)
        """Parts with a `concept`, a `root` and a `value`, by the name of the field that they become."""
        self.coherence = np.zeros(len(names.wordings))
        self.endings: dict[int, list[str]] = {}
        self.members = Members(names)
        self.topics: dict[int, str] = {}
        self.words: set[tuple[str, str]] = set()
        """Each root with each of its terms."""
        self.product_titles: set[tuple[str, ...]] = set()
        self.openings: dict[str, int] = {}
        self.own_openings: list[list[int]] = []
        self._note_words(sample)
        self.sample_openings = len(set(self._places_of(each for each in sample.readings if each.counts)))

    def learn_from(self, shelf: Shelf) -> None:
        self._learn_words(shelf)
        self._learn_endings(shelf)
        self.members.learn_from(shelf)
        self._note_words(shelf.batch)
        for number, clicked, articles in zip(shelf.concepts, shelf.clicked, shelf.articles, strict=True):
            self.own_openings.append(self._places_of(shelf.batch.readings[row] for row in articles))
            if topic := _commonest_topic(shelf.examples[row] for row in {*clicked, *articles}):
                self.topics[number] = topic

    def _learn_words(self, shelf: Shelf) -> None:
        batch, spelt = shelf.batch, pl.Series(shelf.batch.numbers.roots(), dtype=pl.String)

        def words(rows: Rows) -> pl.DataFrame:
            is_rare, values = batch.vocabulary.is_rare(rows.items), rows.values.astype(np.float64)
            return pl.DataFrame(
                {"row": rows.owner, "root": spelt[rows.items], "value": values, "is_rare": is_rare}
            )

        which, places = self._names.roots.spread(self._names.own(np.array(shelf.concepts, np.int64)))
        roots = spelt[self._names.roots.items[places]]
        names = pl.DataFrame({"concept": which + shelf.concepts.start, "root": roots}).unique()
        clicked, articles = shelf.pairs(shelf.clicked), shelf.pairs(shelf.articles)
        titles, texts = (
            add_up(clicked, words(batch.title_vectors)),
            add_up(articles, words(batch.text_vectors)),
        )
        kinds = words(batch.kinds).unique()
        learned = {
            "title_profiles": learn_profiles(titles, _of(names, clicked), pl.lit(0), TITLE_PROFILE),
            "text_profiles": learn_profiles(
                texts.join(self._usual, on="root", how="left"),
                _of(names, articles),
                pl.col("usual").fill_null(0),
                TEXT_PROFILE,
            ),
            "kinds": _kinds(add_up(clicked, kinds), add_up(articles, kinds)),
            "in_titles": _of_names(names, clicked, words(batch.title_roots), VALUE.mean().round(2)),
            # One article in four may do without the word.
            "in_texts": _of_names(
                names, articles, words(batch.text_vectors), VALUE.sort().get(pl.len() // 4).round(3)
            ).filter(VALUE > 0),
        }
        for name, table in learned.items():
            self.tables[name].append(table)
        coherence = learn_coherence(articles, texts)
        self.coherence[coherence["concept"].to_numpy()] = coherence["value"].to_numpy()

    def _learn_endings(self, shelf: Shelf) -> None:
        names, bounds = self._names, self._names.wordings.bounds
        for number, rows in zip(shelf.concepts, shelf.clicked, strict=True):
            if len(rows) < 2:
                continue
            spellings = names.spellings[bounds[number] : bounds[number + 1]]
            endings: Counter[str | None] = Counter()
            for title in (shelf.batch.readings[row].phrase for row in rows):
                if naming := next(filter(None, (find_naming(each, title) for each in spellings)), None):
                    endings[naming.ending] += 1
            least = max(1, MIN_ENDING_SHARE * len(rows))
            if usual := sorted(ending for ending, count in endings.items() if ending and count > least):
                self.endings[number] = usual

    def _note_words(self, batch: Batch) -> None:
        for reading in batch.readings:
            for passage in reading.title, reading.text:
                self.words.update(zip(passage.roots, passage.terms, strict=True))
            if reading.is_product:
                self.product_titles.add(tuple(reading.phrase.terms))

    def _places_of(self, readings: Iterable[Reading]) -> list[int]:
        return [self.openings.setdefault(opening_of(reading), len(self.openings)) for reading in readings]


def _usual_weights(sample: Batch) -> pl.DataFrame:
    """The `usual` weight in a text of each `root` that is not rare."""
    vocabulary, count = sample.vocabulary, len(sample.vocabulary.weights) - 1
    common = sample.text_vectors.only(~vocabulary.is_rare(sample.text_vectors.items))
    usual = sums(common.items, common.values, count) / (len(sample) + PRIOR_ARTICLES)
    return pl.DataFrame({"root": vocabulary.roots[:count], "usual": usual.round(5)})


def _of(names: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    return names.join(members, on="concept", how="semi")


def _of_names(
    names: pl.DataFrame, members: pl.DataFrame, words: pl.DataFrame, summary: pl.Expr
) -> pl.DataFrame:
    """A summary of the values that each root of a name has in the concept's members."""
    values = names.join(members, on="concept").join(words, on=["row", "root"], how="left").fill_null(0)
    return values.group_by("concept", "root").agg(summary).sort("concept", "root")


def _kinds(of_clicked: pl.DataFrame, of_articles: pl.DataFrame) -> pl.DataFrame:
    shares = pl.concat([of_clicked, of_articles]).select("concept", "root", (VALUE / MEMBERS).round(2))
    return shares.unique(["concept", "root"], keep="last").sort("concept", "root")


def _commonest_topic(examples: Iterable[Example]) -> str | None:
    topics = sorted(example.topic for example in examples if example.topic)
    commonest = max(topics, key=topics.count, default="")
    return commonest if topics.count(commonest) > MIN_TOPIC_SHARE * len(topics) else None
