"""Counting different users without keeping their ids.

A user becomes a token: 32 bits of a hash under the store's key, below a rank from 0 to 31. Each rank is
half as common as the next. A sketch lists the smallest tokens of some users, so sketches merge in any
order. The rank does not depend on the key, and estimates read only ranks, so two stores that hold the
same clicks count the same users.
"""

import hashlib
import secrets

import numpy as np
import polars as pl

from miner.arrays import Ints, as_lists, encode, first_of_each, heads_of_each, ints
from streaming.checksums import checksums, scramble
from streaming.state import update_state
from streaming.store import Store

# Counts under this are exact. Larger ones are typically within 15%, which is enough to rank by.
SKETCH_SIZE = 64
HASH_BITS = 32
TOP_RANK = 31
TOKEN_BITS = HASH_BITS + TOP_RANK.bit_length()


def user_key(store: Store) -> bytes:
    """The store's secret, made on first use."""
    return update_state(store, "user key", b"", lambda key: key or secrets.token_bytes(32))


def user_tokens(users: pl.Series, key: bytes) -> pl.Series:
    """The token of each user id. Null stays null."""
    numbers, distinct = encode(users)
    keyed = hashlib.blake2s(key=key, digest_size=HASH_BITS // 8)

    def digest(user: bytes) -> bytes:
        state = keyed.copy()
        state.update(user)
        return state.digest()

    hashes = np.frombuffer(b"".join(map(digest, distinct.fill_null("").cast(pl.Binary).to_list())), "<u4")
    _, ranks = np.frexp(scramble(checksums(distinct)) >> (64 - TOP_RANK))
    tokens = pl.Series(users.name, ranks.astype(np.int64) << HASH_BITS | hashes)
    return tokens.set(distinct.is_null(), None).gather(numbers)


def merge_sketches(sketches: pl.Series, groups: Ints, group_count: int) -> pl.Series:
    """One sketch for each group, from any lists of tokens and the group of each list."""
    tokens = ints(sketches.explode().drop_nulls())
    pairs = np.sort(np.repeat(groups, ints(sketches.list.len())) << TOKEN_BITS | tokens)
    pairs = pairs[first_of_each(pairs)]
    kept = pairs[heads_of_each(pairs >> TOKEN_BITS, SKETCH_SIZE)]
    return as_lists(pl.Series(kept & (2**TOKEN_BITS - 1)), kept >> TOKEN_BITS, group_count).alias("users")


def count_users(sketches: pl.Series) -> pl.Series:
    counts = ints(sketches.list.len()).copy()
    full = counts == SKETCH_SIZE
    ranks = ints(sketches.filter(full).explode().drop_nulls()).reshape(-1, SKETCH_SIZE) >> HASH_BITS
    # The sketch holds every user of a rank below its last one, and those are a known share of all.
    last_rank = ranks[:, -1]
    below = (ranks < last_rank[:, None]).sum(axis=1)
    counts[full] = np.maximum(below << (TOP_RANK + 1 - last_rank), SKETCH_SIZE)
    return pl.Series("users", counts)
