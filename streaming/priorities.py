"""How much a concept needs a person's attention. Its record keeps both measures, for listings to sort by."""

import polars as pl

PRIORITY_DIGITS = 4


def with_priorities(concepts: pl.DataFrame) -> pl.DataFrame:
    """Add `doubt` and `unclicked` to concepts with their counts and status.

    The doubt is the audience that a person's verdict can be expected to put right. `unclicked` is the
    audience that clicked nothing. Neither is given where too few users typed the concept, since an
    approval would publish their words.
    """
    score, status, reason = pl.col("score"), pl.col("status"), pl.col("reason")
    is_public = pl.col("public_variants").list.len() > 0
    # A sensitive concept is served only if someone approves it, however sure the miner is.
    chance_wrong = pl.when(reason == "sensitive").then(score).otherwise(pl.min_horizontal(score, 1 - score))
    awaits_verdict = is_public & status.is_in(["published", "candidate"])
    may_be_wanted = (is_public | (status == "approved")) & (status != "blocked") & (reason != "sensitive")
    unclicked = pl.col("audience") * (1 - pl.col("clicks") / pl.col("searches"))
    has_unclicked = pl.col("searches") > pl.col("clicks")
    return concepts.with_columns(
        doubt=pl.when(awaits_verdict).then(pl.col("audience") * chance_wrong).round(PRIORITY_DIGITS),
        unclicked=pl.when(may_be_wanted & has_unclicked).then(unclicked).round(PRIORITY_DIGITS),
    )
