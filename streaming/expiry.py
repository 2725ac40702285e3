"""Deletes the evidence that has left the window, so that a stream's store stays bounded."""

from dataclasses import replace
from datetime import date

import polars as pl

from streaming.articles import article_counts
from streaming.concepts import CONCEPTS, derive
from streaming.decisions import DECISIONS
from streaming.ingest import Progress, no_progress, settle
from streaming.intake import LANE
from streaming.publishing import MIN_USERS
from streaming.queries import LONG_AGO, QUERIES
from streaming.rules import Rules, read_rules, update_rules
from streaming.state import read_state, update_state
from streaming.store import Store, Where, read_all
from streaming.window import TRAFFIC, WINDOW_DAYS, last_days, latest_busy_day, traffic_by_day

PURGED = "purged up to"


def expire(
    store: Store, window_days: int | None, progress: Progress = no_progress, *, keep_news: bool = False
) -> bool:
    """Returns whether there was anything to do. Cut short anywhere, it is finished by the next call.

    With `keep_news`, a concept whose removal has not been announced stays until the next day.
    Unless the user has chosen the `window_days`, it stops short of the days that came from files.
    """
    window = last_days(store, window_days or WINDOW_DAYS)
    start = window and (_spared_day(store, window_days) or window[0])
    # With no cut-off until something is old, one early message of today cannot shut out an old log.
    if start and (traffic_by_day(store)["day"] < start).any():
        _keep_those_that_tag(store, start, progress)
        update_rules(store, lambda rules: _cut_off_at(rules, start))
    cut_off = read_rules(store).cut_off
    if read_state(store, PURGED, date.min)[0] == cut_off:
        return False
    settle(store, progress)
    _purge(store, cut_off, keep_news, progress)
    update_state(store, PURGED, date.min, lambda _: cut_off)
    return True


def why_held_back(store: Store, window_days: int | None) -> str | None:
    """Only the user can choose between losing what was mined from files and a store that keeps growing."""
    if (first := _spared_day(store, window_days)) and (last := latest_busy_day(store)):
        return (
            f"The store has clicks from files back to {first}, which the usual window of {WINDOW_DAYS} days "
            f"would delete. Choose the window with --window-days or CONCEPTMINE_WINDOW_DAYS: "
            f"{(last - first).days + 1} spans all that it has now, and {WINDOW_DAYS} deletes the older days."
        )
    return None


def _spared_day(store: Store, window_days: int | None) -> date | None:
    """The first day that came from files, if it has left a window that the user has not chosen."""
    if window_days is not None or (window := last_days(store)) is None:
        return None
    # A topic's partition has an offset, and clicks that were posted are a stream too.
    files = read_all(store, TRAFFIC).filter(pl.col("offset").is_null(), ~pl.col("key").str.starts_with(LANE))
    days = files["days"].explode().struct.field("day")
    is_leaving = days.is_between(read_rules(store).cut_off, window[0], closed="left")
    return min(days.filter(is_leaving), default=None)


def _cut_off_at(rules: Rules, day: date) -> Rules:
    return replace(rules, cut_off=day).needing("expiry") if day > rules.cut_off else rules


def _keep_those_that_tag(store: Store, cut_off: date, progress: Progress) -> None:
    """Mark the published concepts that tag articles and may be left with too few users. Unmark the rest."""
    tagging = article_counts(store)["id"].implode()
    day = pl.element().struct
    is_enough = (day.field("day") >= cut_off) & (day.field("audience") >= MIN_USERS)
    is_kept = pl.col("key").is_in(tagging) & ~pl.col("days").list.eval(is_enough).list.any()
    store.catch_up(CONCEPTS)
    for affected in (Where("reason", "==", "articles"), Where("first_seen", "<", cut_off)):
        for concepts in store.scan(CONCEPTS, [Where("status", "==", "published"), affected]):
            changed = concepts.filter(is_kept != pl.col("is_kept"))
            released = changed.filter("is_kept")["key"]
            while not changed.is_empty():
                rejected = store.put(CONCEPTS, changed.with_columns(is_kept=is_kept)).is_null()
                changed = store.get(CONCEPTS, changed["key"].filter(rejected))
            derive(store, released)
            progress("Keeping concepts that tag articles", len(concepts), None)


def _purge(store: Store, cut_off: date, keep_news: bool, progress: Progress) -> None:
    """Delete the records that nothing is left of. One that has just got a click fails its version check."""
    store.catch_up(QUERIES)
    for queries in store.scan(QUERIES, [Where("first_day", "==", LONG_AGO)]):
        store.delete(QUERIES, queries.filter(pl.col("audience").is_null()))
        progress("Deleting expired queries", len(queries), None)
    store.catch_up(CONCEPTS)
    for concepts in store.scan(CONCEPTS, [Where("last_seen", "<", cut_off)]):
        decided = store.get(DECISIONS, concepts["key"])["key"].implode()
        is_wanted = pl.col("key").is_in(decided) | (pl.col("merged").list.len() > 0)
        is_due = pl.col("status").is_null() & ~(pl.col("is_news") & keep_news)
        store.delete(CONCEPTS, concepts.filter(is_due, ~is_wanted))
        progress("Deleting expired concepts", len(concepts), None)
