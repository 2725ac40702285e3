"""Concepts as users of the library see them, and how to find one by its id or by any of its names."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches

import polars as pl

from miner.errors import ConceptMineError
from streaming.concepts import CONCEPTS, IS_SERVED, read_families
from streaming.identity import ID_PATTERN, concept_ids
from streaming.publishing import REASONS, Status
from streaming.store import Order, Store, Where, keys_of

# A name that is not found is compared with so many served ones for each of its longest words.
WORDS_TRIED, NAMES_TRIED, ALIKE = 3, 200, 0.85


@dataclass(frozen=True)
class Concept:
    id: str
    concept: str
    status: Status
    reason: str
    """A short code. `why` puts it in words."""
    score: float | None
    """The best among its queries. None if it has none."""
    audience: int
    """Different users, plus searches in logs without user ids. Repeating a query does not raise it."""
    clicks: int
    searches: int
    first_seen: date | None
    last_seen: date | None
    variants: list[str]
    """Its spellings, the preferred one first, without those that too few users typed."""

    @property
    def why(self) -> str:
        return REASONS[self.reason][1]


def as_rows(records: pl.DataFrame) -> pl.DataFrame:
    """Stored records with the fields of `Concept`."""
    renamed = records.with_columns(
        pl.col("status").fill_null("candidate"), id="key", variants="public_variants"
    )
    return renamed.select(*Concept.__dataclass_fields__)


def as_concepts(records: pl.DataFrame) -> list[Concept]:
    return [Concept(*row) for row in as_rows(records).iter_rows()]


def ids_of(names: Sequence[str]) -> list[str]:
    """The id that each id or phrase stands for, before any merge."""
    names = [name.strip() for name in names]
    of_phrases = iter(concept_ids(keys_of(*(name for name in names if not ID_PATTERN.fullmatch(name)))))
    return [name if ID_PATTERN.fullmatch(name) else next(of_phrases) for name in names]


def find(store: Store, names: Sequence[str]) -> pl.DataFrame:
    """The record of the concept that each id or phrase leads to, in order. All null where there is none."""
    ids = keys_of(*ids_of(names))
    families = read_families(store, ids)
    roots = ids.to_frame().join(families.ids, on="key", maintain_order="left").select(key="root")
    named = families.records.drop_nulls("concept")
    records = roots.join(named, on="key", how="left", maintain_order="left", coalesce=False)
    return records.with_columns(key="key_right").select(CONCEPTS.schema.names())


def require(store: Store, names: Sequence[str]) -> pl.DataFrame:
    records = find(store, names)
    for name, key in zip(names, records["key"], strict=True):
        if key is None:
            raise ConceptMineError(_why_missing(store, name))
    return records


def _why_missing(store: Store, name: str) -> str:
    if store.page(CONCEPTS, limit=1).is_empty():
        return f"The library has no concept {name!r}, nor any other. Is --store right?"
    words = sorted(name.lower().split(), key=len)[-WORDS_TRIED:]
    order = Order("audience", descending=True)
    pages = [
        store.page(
            CONCEPTS, [IS_SERVED, Where("search_text", "contains", word[:-1])], order, limit=NAMES_TRIED
        )
        for word in words
    ]
    names = pl.concat([CONCEPTS.empty(), *pages])["concept"].to_list()
    guess = "".join(f" Did you mean {each!r}?" for each in get_close_matches(name.lower(), names, 1, ALIKE))
    return (
        f"The library has no concept {name!r}.{guess} Look for it with "
        "`conceptmine concepts list --status all --search TEXT`, or add it with `concepts import`."
    )
