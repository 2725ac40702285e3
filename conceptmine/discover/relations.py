"""What is related to a word or a concept, and by what path."""

from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from conceptmine.concepts import find
from conceptmine.discover.vector_training import concept_directions, stored_vectors
from conceptmine.storage import StoreLocation, open_store
from discovery.paths import shortest_path
from discovery.space import Space, highest
from miner.arrays import Floats
from miner.errors import ConceptMineError
from miner.text import fold
from streaming.concepts import CONCEPTS
from streaming.publishing import SERVED
from streaming.store import Store
from streaming.topics import load_topic_classifier
from streaming.vectors import VECTORS, Vectors
from streaming.vocabularies import concept_vocabulary

TOP = 10
# Below this cosine, the nearest concept is merely the least unrelated.
MIN_SIMILARITY = 0.3
# More concepts are read than wanted: some are narrower ones, or were blocked or merged since training.
SPARE_CONCEPTS = 200


@dataclass(frozen=True)
class RelatedConcept:
    id: str
    concept: str
    score: float


@dataclass(frozen=True)
class Related:
    """Each word or topic with its similarity, the nearest first."""

    replacements: dict[str, float]
    companions: dict[str, float]
    topics: dict[str, float]
    """Empty unless the store has a topic classifier."""
    concepts: list[RelatedConcept]
    vocabulary: dict[str, float]
    """For a concept that `topics` has expanded, its words and their probabilities."""


@dataclass(frozen=True)
class Step:
    name: str
    id: str | None
    """None for a word."""
    similarity: float | None
    """To the step before."""


def related_concepts(store: Store, concept: str, top: int = TOP) -> list[RelatedConcept]:
    """The served concepts nearest to this id or name. Empty if it is none, or the store has no vectors.

    Those that only add words to its name are left to the hierarchy. This is cheap enough for a page,
    since the vectors are loaded once a process.
    """
    vectors, record = VECTORS.load(store), find(store, [concept]).drop_nulls("key")
    if vectors is None or record.is_empty():
        return []
    nearest = _nearest_concepts(store, vectors, _direction(store, vectors, record), top + SPARE_CONCEPTS)
    name = record["concept"].item().lower()
    return [other for other in nearest if name not in other.concept.lower()][:top]


def related(phrase: str, *, top: int = TOP, store: StoreLocation = None) -> Related:
    """What the store's vectors say of a word, a phrase, or a concept's name or id."""
    if top < 1:
        raise ConceptMineError("The top must be at least 1.")
    with open_store(store) as opened:
        vectors = stored_vectors(opened)
        record = _served(opened, phrase)
        if record.is_empty():
            direction = vectors.meanings.direction_of(phrase)
            concepts = _nearest_concepts(opened, vectors, direction, top + SPARE_CONCEPTS)[:top]
            vocabulary = {}
        else:
            id_, phrase = record.select("key", "concept").row(0)
            concepts, vocabulary = related_concepts(opened, id_, top), concept_vocabulary(opened, id_)
        classifier = load_topic_classifier(opened)
    meanings = vectors.meanings
    if not meanings.words_of(phrase):
        return Related({}, {}, {}, concepts, vocabulary)
    topics = meanings.topic_similarities(phrase, classifier.words if classifier else {})
    return Related(
        meanings.replacements(phrase, top), meanings.companions(phrase, top), topics, concepts, vocabulary
    )


def path(start: str, goal: str, *, by_words: bool = False, store: StoreLocation = None) -> list[Step]:
    """The shortest path through concepts if both ends are concepts, else or with `by_words` through words."""
    with open_store(store) as opened:
        vectors = stored_vectors(opened)
        records = [_served(opened, end) for end in (start, goal)]
        if by_words or any(record.is_empty() for record in records):
            ends = (each["concept"].first() or end for each, end in zip(records, (start, goal), strict=True))
            steps = _word_path(vectors, *map(str, ends))
        else:
            steps = _concept_path(opened, vectors, *records)
    if steps is None:
        raise ConceptMineError(f"No path of near neighbours leads from {start!r} to {goal!r}.")
    return steps


def served_names(store: Store, ids: pl.Series) -> dict[str, str]:
    """The current name of each of these concepts that is still served."""
    served = store.get(CONCEPTS, ids).filter(pl.col("status").is_in(SERVED))
    return dict(served.select("key", "concept").iter_rows())


def _served(store: Store, name: str) -> pl.DataFrame:
    return find(store, [name]).filter(pl.col("status").is_in(SERVED))


def _direction(store: Store, vectors: Vectors, record: pl.DataFrame) -> Floats:
    row = vectors.concepts.names.index_of(record["key"].item())
    if row is None:
        return concept_directions(store, vectors.meanings, record).ravel()
    return vectors.concepts.directions[row, :]


def _nearest_concepts(store: Store, vectors: Vectors, direction: Floats, most: int) -> list[RelatedConcept]:
    cosines = vectors.concepts.directions @ direction
    if not len(cosines):
        return []
    rows = highest(cosines, most)
    rows = rows[cosines[rows] >= MIN_SIMILARITY]
    ids = vectors.concepts.names.gather(rows)
    names = served_names(store, ids)
    nearest = zip(ids, cosines[rows].tolist(), strict=True)
    return [RelatedConcept(id_, names[id_], score) for id_, score in nearest if id_ in names]


def _word_path(vectors: Vectors, *ends: str) -> list[Step] | None:
    space, rows = vectors.meanings.space, []
    for end in ends:
        space, row = space.including(pl.select(fold(pl.lit(end))).item(), vectors.meanings.direction_of(end))
        rows.append(row)
    rare = set(range(space.candidates, len(space.names))) - set(rows)
    found = shortest_path(space, rows[0], rows[1], avoiding=rare)
    if found is None:
        return None
    return [Step(space.names[row], None, similarity) for row, similarity in _along(space, found)]


def _concept_path(store: Store, vectors: Vectors, *records: pl.DataFrame) -> list[Step] | None:
    space, rows = vectors.concepts, []
    for record in records:
        direction = _direction(store, vectors, record)
        if not direction.any() or space.names.is_empty():
            raise ConceptMineError(
                f"The concept {record['concept'].item()!r} has no vector. Run `conceptmine discover vectors`."
            )
        space, row = space.including(record["key"].item(), direction)
        rows.append(row)
    withdrawn: list[int] = []
    while found := shortest_path(space, rows[0], rows[1], withdrawn):
        names = served_names(store, space.names.gather(found))
        if len(names) == len(found):
            ids = space.names
            return [Step(names[ids[row]], ids[row], similarity) for row, similarity in _along(space, found)]
        withdrawn += [row for row in found if space.names[row] not in names]
    return None


def _along(space: Space, rows: list[int]) -> list[tuple[int, float | None]]:
    """Each row of a path with its similarity to the one before."""
    directions = space.directions
    return [
        (rows[0], None),
        *((row, float(directions[last] @ directions[row])) for last, row in pairwise(rows)),
    ]
