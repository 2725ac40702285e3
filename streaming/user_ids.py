"""Whether a stream's clicks have user ids. A log without them publishes sooner.

A stream's first clicks may lack ids only because they are signed-out visitors'. They are stored under a
proviso, and count as no user if an id follows soon.
"""

from dataclasses import replace

import polars as pl

from streaming.rules import Rules, update_rules
from streaming.store import Store

NO_USER_IDS = "no user ids"
# This many clicks without an id show a stream that has none. A later id must not undo its library.
TELLING_CLICKS = 300


def note_user_ids(store: Store) -> None:
    """Call it before storing clicks that have ids, and `settle` afterwards."""

    def seen(rules: Rules) -> Rules:
        changed = replace(rules, has_seen_ids=True)
        return changed.needing("user ids") if _has_failed(changed) and not rules.has_seen_ids else changed

    update_rules(store, seen)


def stream_has_users(store: Store, clicks: pl.DataFrame, stated: bool | None) -> bool | None:
    """For these clicks, unless the user has `stated` it. None if they must be stored under the proviso."""
    if clicks["user"].count():
        note_user_ids(store)
        return stated is not False
    if stated is not None:
        return stated

    def counted(rules: Rules) -> Rules:
        total = min(rules.clicks_before_ids + len(clicks), TELLING_CLICKS)
        return rules if rules.has_seen_ids else replace(rules, clicks_before_ids=total)

    rules = update_rules(store, counted)
    return rules.has_seen_ids or (None if rules.clicks_before_ids < TELLING_CLICKS else False)


def _has_failed(rules: Rules) -> bool:
    return rules.has_seen_ids and 0 < rules.clicks_before_ids < TELLING_CLICKS


def without_disproved(counts: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """The counts, and whether each `is_revised` because its proviso has failed."""
    is_revised = pl.col("proviso").eq_missing(NO_USER_IDS) & _has_failed(rules)
    return counts.with_columns(
        anonymous=pl.col("anonymous") * ~is_revised,
        proviso=pl.when(~is_revised).then("proviso"),
        is_revised=is_revised,
    )
