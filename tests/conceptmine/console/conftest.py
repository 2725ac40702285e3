import pytest

from conceptmine import mine
from conceptmine.tagging import tag

SCRIPT = "<script>alert(1)</script> <img src=x> lamps"
USERS = {"maybe lamps": 20, "red sofas": 12, "red couches": 10, "省油的汽车": 9, "oak tables": 8}
USERS |= {"leather red sofas": 6, SCRIPT: 4, "best red sofas": 1, "my secret street": 2}
ARTICLES = [
    {"id": "a1", "title": "Red Sofas We Love", "text": "Red sofas brighten a room.", "topic": "home"},
    {"id": "a2", "title": "Tax Returns", "text": "File them on time.", "topic": "money"},
]


@pytest.fixture
def shop(tmp_path, plain_miner):
    """Nobody clicked for `wool rugs`. For `red sofas`, one user clicked a page of their own."""
    rows = [
        {
            "query": query,
            "title": f"All about {query}",
            "user_id": f"u{user}",
            "time": f"2026-03-0{user % 9 + 1}",
            "clicks": 1,
        }
        for query, users in USERS.items()
        for user in range(users)
    ]
    rows[USERS["maybe lamps"]]["title"] = "Your order 4711"
    rows += [
        {"query": "wool rugs", "user_id": f"u{user}", "time": "2026-03-09", "clicks": 0} for user in range(5)
    ]
    store = tmp_path / "shop.db"
    mine(rows, store=store)
    tag(ARTICLES, store=store)
    return store
