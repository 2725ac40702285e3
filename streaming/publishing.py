"""The publishing rule: a concept's status, and the reason for it."""

from typing import Literal

import polars as pl

from miner.blocklist import BlockList
from miner.mining import THRESHOLD
from miner.sensitive import is_sensitive

Status = Literal["candidate", "published", "approved", "blocked"]
SERVED: tuple[Status, ...] = ("published", "approved")

# With fewer users, a published phrase could point at one person.
MIN_USERS = 3

# Each reason, the status that it gives, and what it means.
REASONS: dict[str, tuple[Status, str]] = {
    "approved": ("approved", "approved or imported by a person"),
    "blocked": ("blocked", "blocked by a person"),
    "block list": ("blocked", "on the block list"),
    "users": ("published", f"searched for by at least {MIN_USERS} users"),
    "searches": ("published", f"searched for at least {MIN_USERS} times"),
    "titles": ("published", "all its words stand in titles clicked for it"),
    "articles": ("published", "its searches have left the window, but it still tags articles"),
    "head": ("published", "the names of several other concepts end in it"),
    "sensitive": ("candidate", "holds a sensitive term, so it waits for approval"),
    "low score": ("candidate", f"scored under {THRESHOLD:g}"),
    "few users": ("candidate", f"searched for by fewer than {MIN_USERS} users"),
    "few searches": ("candidate", f"searched for under {MIN_USERS} times, and not found in its titles"),
    "no queries": ("candidate", "named by no stored query"),
}

# Whether the text of a query may be shown beyond the operator's own files.
IS_PUBLIC = (pl.col("users") >= MIN_USERS) | (pl.col("anonymous") > 0)


def with_status(concepts: pl.DataFrame, block_list: BlockList) -> pl.DataFrame:
    """Add `status` and `reason` to concepts with their counts, `is_kept` and a person's `verdict`, if any."""
    is_common = (pl.max_horizontal("users", "anonymous") >= MIN_USERS) | pl.col("in_titles")
    passes = (pl.col("score") >= THRESHOLD) & is_common
    reason = _first_that_holds(
        (pl.col("verdict") == "approved", "approved"),
        (pl.col("verdict") == "blocked", "blocked"),
        (pl.lit(block_list.matches(concepts["concept"])), "block list"),
        (pl.col("is_kept") & ~passes.fill_null(False), "articles"),
        (pl.col("score").is_null(), "no queries"),
        (pl.col("score") < THRESHOLD, "low score"),
        (pl.col("users") >= MIN_USERS, "users"),
        (pl.col("anonymous") >= MIN_USERS, "searches"),
        (pl.col("in_titles"), "titles"),
        (pl.col("anonymous") == 0, "few users"),
        (pl.lit(True), "few searches"),
    )
    reasons = concepts.select(reason=reason).to_series()
    statuses = {name: status for name, (status, _) in REASONS.items()}
    is_short = reasons.replace_strict(statuses, return_dtype=pl.String) == "candidate"
    reasons = reasons.scatter((is_short & concepts["head"].is_not_null()).arg_true(), "head")
    passing = (reasons.replace_strict(statuses, return_dtype=pl.String) == "published").arg_true()
    if not passing.is_empty():
        reasons = reasons.scatter(
            passing.filter(is_sensitive(concepts["concept"].gather(passing))), "sensitive"
        )
    return concepts.with_columns(reasons, status=reasons.replace_strict(statuses, return_dtype=pl.String))


def _first_that_holds(*cases: tuple[pl.Expr, str]) -> pl.Expr:
    return pl.coalesce(pl.when(condition).then(pl.lit(name)) for condition, name in cases)
