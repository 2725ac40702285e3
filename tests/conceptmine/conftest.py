import pytest

from conceptmine import Library, mine


@pytest.fixture
def library(location):
    with Library(location) as opened:
        yield opened


@pytest.fixture
def searched(location, plain_miner):
    """Mines a log in which each query was typed once by each of so many users. Returns the result."""
    users_so_far = 0

    def run(users_by_query):
        nonlocal users_so_far
        rows = [
            {"query": query, "user_id": f"person-{users_so_far + user}", "time": "2026-03-01"}
            for query, users in users_by_query.items()
            for user in range(users)
        ]
        users_so_far += len(rows)
        return mine(rows, store=location)

    return run
