"""The concept library of one store: the Python twin of the commands that list and curate it."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, Literal, Self, get_args

import polars as pl

from conceptmine import curation
from conceptmine.concepts import Concept, as_concepts, find, require
from conceptmine.explanation import DayCounts, Explanation, explain
from conceptmine.journal import JOURNAL, Decision, read_decisions
from conceptmine.review import AWAITING_VERDICT, ReviewItem, review_queue
from conceptmine.storage import StoreLocation, locate_store, open_store
from conceptmine.trends import Trend, as_trends
from miner.errors import ConceptMineError
from miner.logs import Input, ReadOptions
from miner.patterns import Pattern, check_template
from miner.text import fold
from streaming.concepts import CONCEPTS
from streaming.heads import refresh_heads
from streaming.history import counts_by_day
from streaming.ingest import settle
from streaming.models import change_model, current_model
from streaming.publishing import SERVED, Status
from streaming.rules import read_rules
from streaming.store import Order, Store, Where
from streaming.trending import RECENT_DAYS, trending
from streaming.window import last_days

# These load the tagger, which listing and curating do without.
if TYPE_CHECKING:
    from conceptmine.exchange import Imported
    from conceptmine.gaps import Gaps

Sort = Literal["audience", "clicks", "score", "concept", "first_seen", "last_seen"]
Statuses = Status | Literal["all"] | Sequence[Status]


class Library:
    """Use it in a `with` block, or `close` it. Wherever a concept is named, its id or any variant will do."""

    def __init__(self, store: StoreLocation = None) -> None:
        self.location = locate_store(store)
        with ExitStack() as resources:
            self.store: Store = resources.enter_context(open_store(self.location))
            refresh_heads(self.store, if_quick=True)
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def list_concepts(
        self,
        *,
        status: Statuses = SERVED,
        search: str | None = None,
        min_score: float | None = None,
        days: int | None = None,
        sort: Sort = "audience",
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Concept]:
        """Concepts that hold every word of `search` and were searched for in the last `days`.

        They come in alphabetical order if sorted by `concept`, else with the greatest or latest first.
        """
        if sort not in get_args(Sort):
            raise ConceptMineError(f"Cannot sort by {sort!r}. Choose from: {', '.join(get_args(Sort))}.")
        _check_page(limit, offset)
        where = self._conditions(status, search, min_score, days)
        total = self.store.count(CONCEPTS, where) if limit is None else limit
        order = Order(sort, descending=sort != "concept")
        return as_concepts(self.store.page(CONCEPTS, where, order, limit=total, offset=offset))

    def count(
        self,
        *,
        status: Statuses = SERVED,
        search: str | None = None,
        min_score: float | None = None,
        days: int | None = None,
    ) -> int:
        return self.store.count(CONCEPTS, self._conditions(status, search, min_score, days))

    def trending(
        self,
        *,
        status: Statuses = SERVED,
        search: str | None = None,
        min_score: float | None = None,
        days: int | None = None,
    ) -> list[Trend]:
        """The concepts whose share of the traffic has risen in the log's last `days`, the surest first."""
        where = self._conditions(status, search, min_score, None)
        return as_trends(trending(self.store, where, days or RECENT_DAYS))

    def counts_by_day(self, concept: str) -> list[DayCounts]:
        """Its counts on each day on which it was searched for, the earliest first."""
        days = counts_by_day(require(self.store, [concept])).drop("key")
        return [DayCounts(*row) for row in days.iter_rows()]

    def get(self, concept: str) -> Concept | None:
        found = as_concepts(find(self.store, [concept]).drop_nulls("key"))
        return found[0] if found else None

    def show(self, concept: str) -> Explanation:
        return explain(self.store, require(self.store, [concept]))

    def approve(self, *concepts: str) -> list[Concept]:
        curation.judge(self.store, concepts, "approved")
        return self._current(*concepts)

    def block(self, *concepts: str) -> list[Concept]:
        curation.judge(self.store, concepts, "blocked")
        return self._current(*concepts)

    def merge(self, concept: str | Sequence[str], into: str) -> Concept:
        """The ids and queries of one concept, or of several, lead to `into` from now on."""
        curation.merge(self.store, concept, into)
        return self._current(into)[0]

    def rename(self, concept: str, name: str) -> Concept:
        curation.rename(self.store, concept, name)
        return self._current(concept)[0]

    def reset(self, *concepts: str) -> list[Concept]:
        """Take back every decision about these concepts: approval, block, name, merge and import."""
        curation.reset(self.store, concepts)
        return self._current(*concepts)

    def review(
        self, *, status: Statuses = "all", search: str | None = None, limit: int | None = 50, offset: int = 0
    ) -> list[ReviewItem]:
        """The concepts that await a verdict, those first on which it is worth most."""
        _check_page(limit, offset)
        where = self._conditions(status, search, None, None)
        total = self.count_to_review(status=status, search=search) if limit is None else limit
        return review_queue(self.store, where, limit=total, offset=offset)

    def count_to_review(self, *, status: Statuses = "all", search: str | None = None) -> int:
        return self.store.count(CONCEPTS, [*AWAITING_VERDICT, *self._conditions(status, search, None, None)])

    def decisions(
        self, concept: str | None = None, *, limit: int | None = None, offset: int = 0
    ) -> list[Decision]:
        """The history of people's decisions, or of those about one concept, the latest first."""
        _check_page(limit, offset)
        key = None if concept is None else require(self.store, [concept])["key"].item()
        total = self.store.count(JOURNAL) if limit is None else limit
        return read_decisions(self.store, key, limit=total, offset=offset)

    def undo(self, number: int | None = None) -> Decision:
        """Take back a decision of the history, by default the latest that still stands."""
        return curation.undo(self.store, number)

    def gaps(self, *, status: Statuses = (*SERVED, "candidate"), limit: int | None = None) -> "Gaps":
        """Concepts with many searches, a low click rate and few articles. It reads all tagged articles."""
        _check_page(limit, 0)
        from conceptmine.gaps import find_gaps

        return find_gaps(self.store, self._conditions(status, None, None, None), limit)

    def import_concepts(self, rows: Input, options: ReadOptions | None = None) -> "Imported":
        """Add each `{concept, titles?, doc_ids?}` as approved."""
        from conceptmine.exchange import import_concepts

        return import_concepts(self.store, rows, options or ReadOptions())

    def export(self, status: Statuses = "all") -> pl.DataFrame:
        """Every concept, the greatest audience first. Candidates hold text that few users typed."""
        from conceptmine.exchange import export_concepts

        return export_concepts(self.store, self._conditions(status, None, None, None))

    def block_list(self) -> list[str]:
        return list(read_rules(self.store).block_list)

    def add_to_block_list(self, *entries: str) -> None:
        """Block every concept that holds one of these words or patterns, in which `*` stands for any text."""
        curation.change_block_list(self.store, lambda old: _added(old, _folded(entries)))

    def remove_from_block_list(self, *entries: str) -> None:
        curation.change_block_list(self.store, lambda old: _removed(old, _folded(entries), "the block list"))

    def patterns(self) -> list[Pattern]:
        return current_model(self.store)[1].patterns()

    def add_patterns(self, *templates: str) -> None:
        """Teach the miner patterns such as `best {} to buy`, and mine the stored queries again."""
        new = [check_template(template) for template in templates]
        change_model(self.store, lambda model: replace(model, user_patterns=_added(model.user_patterns, new)))
        settle(self.store)

    def remove_patterns(self, *templates: str) -> None:
        old = [check_template(template) for template in templates]
        change_model(
            self.store,
            lambda model: replace(
                model, user_patterns=_removed(model.user_patterns, old, "your own patterns")
            ),
        )
        settle(self.store)

    def dictionary(self) -> list[str]:
        return list(current_model(self.store)[1].user_words)

    def add_to_dictionary(self, *words: str) -> None:
        """Keep these words whole, and mine the stored queries again."""
        new = _folded(words)
        change_model(self.store, lambda model: replace(model, user_words=_added(model.user_words, new)))
        settle(self.store)

    def remove_from_dictionary(self, *words: str) -> None:
        old = _folded(words)
        change_model(
            self.store,
            lambda model: replace(model, user_words=_removed(model.user_words, old, "the dictionary")),
        )
        settle(self.store)

    def _current(self, *concepts: str) -> list[Concept]:
        return as_concepts(require(self.store, concepts).unique("key", maintain_order=True))

    def _conditions(
        self, status: Statuses, search: str | None, min_score: float | None, days: int | None
    ) -> list[Where]:
        statuses = get_args(Status) if status == "all" else [status] if isinstance(status, str) else status
        if unknown := set(statuses) - set(get_args(Status)):
            raise ConceptMineError(
                f"{min(unknown)!r} is no status. Choose from: {', '.join(get_args(Status))}."
            )
        where = [Where("status", "in", list(statuses))]
        where += [Where("search_text", "contains", word) for word in _folded((search or "").split())]
        if min_score is not None:
            where.append(Where("score", ">=", min_score))
        if days is not None:
            first, last = last_days(self.store, days) or (date.max, date.min)
            where += [Where("last_seen", ">=", first), Where("first_seen", "<=", last)]
        return where


def _check_page(limit: int | None, offset: int) -> None:
    if (limit or 0) < 0 or offset < 0:
        raise ConceptMineError("The limit and the offset cannot be negative.")


def _folded(texts: Iterable[str]) -> list[str]:
    folded = pl.select(fold(pl.lit(pl.Series(list(texts), dtype=pl.String)))).to_series()
    return [text for text in folded if text]


def _added(entries: Sequence[str], new: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted({*entries, *new}))


def _removed(entries: Sequence[str], old: Sequence[str], place: str) -> tuple[str, ...]:
    if missing := set(old) - set(entries):
        raise ConceptMineError(f"{min(missing)!r} is not in {place}. Nothing was removed.")
    return tuple(sorted(set(entries) - set(old)))
