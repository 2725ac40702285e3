"""Concept ids. An id follows from a phrase alone, so every worker and every store gives it the same one."""

import hashlib
import re

import polars as pl

from miner.arrays import encode
from miner.variants import variant_key

# Among ten million concepts, the odds that any two share 8 bytes are 3 in a million.
ID_BYTES = 8
# The letter keeps a spreadsheet from reading an id as a number.
ID_PATTERN = re.compile(rf"c[0-9a-f]{{{2 * ID_BYTES}}}")


def concept_ids(phrases: pl.Series) -> pl.Series:
    """The id of each phrase, equal for variants of one concept. Null stays null."""
    numbers, distinct = encode(phrases.drop_nulls())
    ids = pl.Series("concept_id", dtype=pl.String).extend_constant(None, len(phrases))
    if distinct.is_empty():
        return ids
    keys = variant_key(distinct).cast(pl.Binary).to_list()
    digests = "c" + pl.Series([hashlib.blake2s(key, digest_size=ID_BYTES).hexdigest() for key in keys])
    return ids.scatter(phrases.is_not_null().arg_true(), digests.gather(numbers))
