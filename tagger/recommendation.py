"""Unread articles for a reader, from the interests that their reading shows. Nothing is kept of a reader."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple

import msgspec
import numpy as np
import polars as pl

from miner.arrays import Ints, bounds_of, ints
from tagger.interests import Kind, interests_of

Weights = np.ndarray[tuple[int], np.dtype[np.float64]]
NameOf = Callable[[str], str | None]
"""A concept's name by its id, or None for one that must not count."""

# What a perfect match of each kind adds to a score. A topic is shared by too many articles to say much.
KIND_WEIGHTS = {Kind.CONCEPT: 1.0, Kind.ENTITY: 0.5, Kind.KEYPHRASE: 0.25, Kind.TOPIC: 0.15, Kind.WORD: 0.5}
# A read counts half after this long, or, where reads have no times, after this many later ones.
HALF_LIFE_DAYS, HALF_LIFE_READS = 7, 30
# What is left of an interest each time that a chosen article serves it.
SATED = 0.5
# Variety is sought among this many of the best for each article wanted.
POOL = 50
# An interest that gives less of a score than this is not the reason for it.
LEAST_REASON_SHARE = 0.15


class Reason(msgspec.Struct, frozen=True):
    kind: Literal["concept", "entity", "keyphrase", "topic", "article"]
    name: str
    id: str | None = None
    """A concept's or an article's."""


class Recommendation(msgspec.Struct, frozen=True):
    id: str
    title: str
    score: float
    reason: str
    because: Reason


class Interest(NamedTuple):
    weight: float
    reason: Reason


class Catalogue:
    """Articles to choose from, as a unit vector for each kind of interest. Rare interests weigh more."""

    def __init__(self, tags: pl.DataFrame, background: "Catalogue | None" = None) -> None:
        """`tags` is in the `TAGS` schema. A few articles take the rarity of interests from a `background`."""
        self.tags = tags
        entries = interests_of(tags)
        self._keys = entries["key"].unique(maintain_order=True)
        self._columns = {key: column for column, key in enumerate(self._keys)}
        entries = entries.join(
            self._keys.to_frame().with_row_index("column"), on="key", maintain_order="left"
        )
        self._holders = np.bincount(ints(entries["column"]), minlength=len(self._keys))

        holders, articles = self._holders, len(tags)
        if background is not None and len(background.tags):
            holders, articles = background._holders_of(self._keys), len(background.tags)
        rarity = np.log((articles + 1) / (holders + 1)) + 1
        weight = pl.col("strength") * pl.Series(rarity[ints(entries["column"])])
        entries = entries.with_columns(weight=weight)
        length = (pl.col("weight") ** 2).sum().over("row", "kind").sqrt()
        self._entries = entries.with_columns(pl.col("weight") / length).sort("row", maintain_order=True)

        by_column = self._entries.sort("column", maintain_order=True)
        self._posted_rows, self._posted_weights = ints(by_column["row"]), by_column["weight"].to_numpy()
        self._column_bounds = bounds_of(self._holders)

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each article's row by its id."""
        return {id_: row for row, id_ in enumerate(self.tags["id"])}

    def interests(self, freshness: Sequence[float], name_of: NameOf) -> dict[str, Interest]:
        """Those of a reader who has read these very articles, each with its `freshness`."""
        weight = pl.col("weight") * pl.Series(np.array(freshness, float)[ints(self._entries["row"])])
        strongest = pl.col("weight").arg_max()
        sums = self._entries.with_columns(weight=weight).group_by("key", maintain_order=True)
        summed = sums.agg(pl.col("kind", "label", "row").get(strongest), pl.col("weight").sum())
        ids, titles, total = self.tags["id"].to_list(), self.tags["title"].to_list(), sum(freshness)
        interests = {}
        for key, kind, label, row, amount in summed.iter_rows():
            if reason := _reason(
                Kind(kind), label, name_of, Reason("article", titles[row], ids[row] or None)
            ):
                interests[key] = Interest(KIND_WEIGHTS[kind] * amount / total, reason)
        return interests

    def scores(self, interests: dict[str, Interest]) -> Weights:
        """How well each article serves these interests."""
        scores = np.zeros(len(self.tags))
        for key, interest in interests.items():
            rows, weights = self._postings(key)
            scores[rows] += interest.weight * weights
        return scores

    def choose(
        self, interests: dict[str, Interest], read: pl.DataFrame, limit: int, *, sated: float, opening: str
    ) -> list[Recommendation]:
        """One by one, each time the best for the interests that the earlier ones have served least."""
        scores = self.scores(interests)
        scores[[self.rows[id_] for id_ in read["id"] if id_ in self.rows]] = 0
        pool = _best(scores, limit * POOL)
        keys = [key for key in interests if key in self._columns]
        places, served, gains = self._gains(pool, keys, interests)
        # The same story under another id is no news.
        titles = self.tags["title"].gather(pool).str.to_lowercase()
        is_repeat = ~titles.is_first_distinct() | titles.is_in(read["title"].str.to_lowercase().implode())
        is_open = (~is_repeat | (titles == "")).fill_null(True).to_numpy().copy()

        chosen: list[Recommendation] = []
        appetite = np.ones(len(keys))
        while len(chosen) < limit and is_open.any():
            current = gains * appetite[served]
            totals = np.where(is_open, np.bincount(places, current, len(pool)), -1)
            place = int(totals.argmax())
            own = places == place
            reason = _main_reason([interests[keys[each]].reason for each in served[own]], gains[own])
            id_, title = self.tags["id"][int(pool[place])], self.tags["title"][int(pool[place])]
            score = round(float(totals[place]), 4)
            chosen.append(Recommendation(id_, title, score, _in_words(opening, reason), reason))
            is_open[place] = False
            appetite[served[own]] *= sated
        return chosen

    def _gains(
        self, pool: Ints, keys: list[str], interests: dict[str, Interest]
    ) -> tuple[Ints, Ints, Weights]:
        """For each interest that an article of the pool serves: the two's places, and what it adds."""
        place_of = np.full(len(self.tags), -1)
        place_of[pool] = np.arange(len(pool))
        places, served, gains = [np.empty(0, int)], [np.empty(0, int)], [np.empty(0)]
        for number, key in enumerate(keys):
            rows, weights = self._postings(key)
            in_pool = place_of[rows] >= 0
            places.append(place_of[rows[in_pool]])
            served.append(np.full(len(places[-1]), number))
            gains.append(weights[in_pool] * interests[key].weight)
        return np.concatenate(places), np.concatenate(served), np.concatenate(gains)

    def _postings(self, key: str) -> tuple[Ints, Weights]:
        column = self._columns.get(key)
        span = slice(0) if column is None else slice(*self._column_bounds[column : column + 2])
        return self._posted_rows[span], self._posted_weights[span]

    def _holders_of(self, keys: Collection[str] | pl.Series) -> Ints:
        return np.array(
            [self._holders[self._columns[key]] if key in self._columns else 0 for key in keys], int
        )


def recommend(
    catalogue: Catalogue, read: Catalogue, times: Sequence[datetime | None], name_of: NameOf, limit: int
) -> list[Recommendation]:
    interests = read.interests(freshness(times), name_of)
    return catalogue.choose(interests, read.tags, limit, sated=SATED, opening="because you read")


def related(catalogue: Catalogue, article: Catalogue, name_of: NameOf, limit: int) -> list[Recommendation]:
    """The nearest to one article, with no regard for variety."""
    return catalogue.choose(article.interests([1.0], name_of), article.tags, limit, sated=1, opening="also")


def freshness(times: Sequence[datetime | None]) -> list[float]:
    """What each read counts for, beside the latest. Without times, the last is the latest."""
    known = [time for time in times if time is not None]
    if not known:
        return [0.5 ** (later / HALF_LIFE_READS) for later in reversed(range(len(times)))]
    earliest, latest = min(known), max(known)
    return [
        0.5 ** ((latest - (time or earliest)).total_seconds() / 86_400 / HALF_LIFE_DAYS) for time in times
    ]


def _reason(kind: Kind, label: str, name_of: NameOf, article: Reason) -> Reason | None:
    match kind:
        case Kind.CONCEPT:
            name = name_of(label)
            return None if name is None else Reason("concept", name, label)
        case Kind.ENTITY:
            return Reason("entity", label)
        case Kind.KEYPHRASE:
            return Reason("keyphrase", label)
        case Kind.TOPIC:
            return Reason("topic", label)
    return article


def _main_reason(reasons: list[Reason], gains: Weights) -> Reason:
    """The strongest of the most telling kind that has a fair part in the score."""
    by_reason: dict[Reason, float] = {}
    for reason, gain in zip(reasons, gains.tolist(), strict=True):
        by_reason[reason] = by_reason.get(reason, 0.0) + gain
    for kind in (kind.name.lower() for kind in Kind if kind is not Kind.WORD):
        own = {reason: gain for reason, gain in by_reason.items() if reason.kind == kind}
        if own and sum(own.values()) >= LEAST_REASON_SHARE * gains.sum():
            return max(own, key=own.__getitem__)
    return max(by_reason, key=by_reason.__getitem__)


def _in_words(opening: str, reason: Reason) -> str:
    if reason.kind != "article":
        return f"{opening} about {reason.name}"
    return f"{'like' if opening == 'also' else opening} “{reason.name}”"


def _best(scores: Weights, most: int) -> Ints:
    """The rows of the highest scores above 0, best first."""
    rows = np.flatnonzero(scores > 0)
    if len(rows) > most:
        rows = rows[scores[rows] >= np.partition(scores[rows], -most)[-most]]
    return rows[np.argsort(-scores[rows], kind="stable")[:most]]
