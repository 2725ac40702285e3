"""Whether a stream's clicks have user ids, which only the first id can prove.

A log without ids publishes sooner. Until the store sees an id, a stream counts as such a log under a
proviso. Then its earlier clicks turn out to be signed-out visitors', and count as no user.
"""

from dataclasses import replace

import polars as pl

from streaming.rules import Rules, update_rules
from streaming.store import Store

NO_USER_IDS = "no user ids"


def note_user_ids(store: Store) -> None:
    """Call it before storing clicks that have ids, and `settle` afterwards."""

    def seen(rules: Rules) -> Rules:
        changed = replace(rules, user_ids="seen")
        return changed.needing("user ids") if rules.user_ids == "none so far" else changed

    update_rules(store, seen)


def stream_has_users(store: Store, clicks: pl.DataFrame) -> bool | None:
    """For these clicks of a stream: True, or None if they must be stored under the proviso."""
    if clicks["user"].count():
        note_user_ids(store)
        return True
    rules = update_rules(store, lambda rules: replace(rules, user_ids=rules.user_ids or "none so far"))
    return rules.user_ids == "seen" or None


def without_disproved(counts: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """The counts, and whether each `is_revised` because its proviso has failed."""
    is_revised = pl.col("proviso").eq_missing(NO_USER_IDS) & (rules.user_ids == "seen")
    return counts.with_columns(
        anonymous=pl.col("anonymous") * ~is_revised,
        proviso=pl.when(~is_revised).then("proviso"),
        is_revised=is_revised,
    )
