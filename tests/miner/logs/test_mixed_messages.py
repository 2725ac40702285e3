import json
import random

import pytest

from miner.logs import ReadOptions, read_messages
from miner.logs.messages import read_article_messages


def test_a_message_reads_the_same_whatever_shares_its_batch():
    messages = [
        {"query": "red sofa", "title": "Red Sofa"},
        {"query_id": "1", "action_name": "click", "user_query": "desk lamp"},
        {"query_id": "2", "user_query": "wool rug"},
        {"keys": ["oak table"], "clicks": 4},
        {"query": "steel sink"},
    ]
    payloads = [json.dumps(message).encode() for message in messages]
    alone = [row for n, payload in enumerate(payloads) for row in read_messages([payload], [n]).clicks.rows()]
    assert len(alone) == 5
    assert read_messages(payloads, range(5)).clicks.rows() == alone


@pytest.mark.parametrize("seed", range(20))
def test_every_message_is_accounted_for_whatever_it_holds(seed):
    rng = random.Random(seed)
    names = [
        "query",
        "title",
        "text",
        "id",
        "clicks",
        "timestamp",
        "keys",
        "action_name",
        "query_id",
        "other",
    ]
    values = [
        "red sofa",
        "",
        None,
        7,
        -1.5,
        10**30,
        True,
        [],
        ["a", 1],
        {"a": {}},
        "\ud800",
        "\0",
        "2026-01-01",
    ]
    raw = [
        None,
        b"",
        b"\xff",
        b"{}",
        b"[]",
        b"// note",
        b'{"index": {}}',
        b"{}\n{}",
        b'{"a":' * 5000,
        b"\xef\xbb\xbf{}",
    ]
    objects = [{name: rng.choice(values) for name in rng.sample(names, 3)} for _ in range(seed)]
    payloads = [*(json.dumps(each).encode() for each in objects), *rng.sample(raw, 2)]
    offsets = range(10, 10 + len(payloads))
    cleaned = read_messages(payloads, offsets)
    assert sorted([*cleaned.clicks["offset"], *cleaned.dropped["line"]]) == list(offsets)
    articles, dropped = read_article_messages([b"key"] * len(payloads), payloads, offsets, ReadOptions())
    assert len(articles) + len(dropped) == len(payloads)
