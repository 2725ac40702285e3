"""People's decisions as labels for training: what the queries of each reviewed concept really hold."""

import polars as pl

from conceptmine.journal import reviewed_ids
from miner.sensitive import is_sensitive
from miner.text import query_key
from miner.training import LABELS
from streaming.concepts import read_families
from streaming.queries import QUERIES, draft_records
from streaming.rules import read_rules
from streaming.store import Store

# More of one concept's queries would teach little but its own words.
QUERIES_FOR_A_CONCEPT = 3


def verdict_labels(store: Store) -> pl.DataFrame:
    """A row of `query`, `titles` and `concept` for the commonest queries of each concept decided on.

    A blocked concept's queries hold none. The others hold the name that a person gave or merged them into,
    if they or their titles spell it, and else the phrase that the miner found.
    """
    families = read_families(store, reviewed_ids(store))
    members = families.members(store.get(QUERIES, families.query_keys()))
    verdicts = families.decisions.select("verdict", "name", root="key")
    decided = members.join(verdicts, on="root").filter(pl.coalesce("verdict", "name").is_not_null())
    commonest = decided.sort("audience", "key", descending=[True, False]).group_by("concept_id")
    chosen = commonest.head(QUERIES_FOR_A_CONCEPT)
    if chosen.is_empty():
        return pl.DataFrame(schema=LABELS)
    titles = draft_records(store, read_rules(store), chosen.select(QUERIES.schema.names())).records
    rows = chosen.join(titles.select("key", "titles"), on="key")

    is_blocked = pl.col("verdict").eq_missing("blocked")
    texts = pl.concat_list("query", "titles").list.eval(query_key(pl.element())).list.join("\n")
    spells_name = texts.str.contains(query_key(pl.col("name")), literal=True)
    concept = pl.when(is_blocked).then(None).when(spells_name).then("name").otherwise("concept")
    # A sensitive concept is blocked for what it is about, and not for being no concept.
    rows = rows.filter(~(is_blocked & pl.lit(is_sensitive(rows["concept"]))))
    return rows.select("query", "titles", concept=concept).sort("query")
