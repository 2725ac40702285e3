from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from conceptmine import create_app
from conceptmine.settings import load_settings

ON_A_SERVER = [pytest.mark.servers, pytest.mark.on_a_server]
TOKENS = {"read": "reader-0123456789", "ingest": "sender-0123456789", "curator": "curator-0123456789"}


@pytest.fixture
def location(request, tmp_path):
    """A file, unless the test names a server."""
    if server := getattr(request, "param", None):
        with request.getfixturevalue(server).scratch_name() as (_, url):
            yield url
    else:
        yield tmp_path / "store.db"


def pytest_generate_tests(metafunc):
    if metafunc.function.__name__.endswith("_on_either_store"):
        kinds = [pytest.param(None, id="sqlite"), pytest.param("elasticsearch", marks=ON_A_SERVER)]
        metafunc.parametrize("location", kinds, indirect=True)


@pytest.fixture
def tokens():
    return TOKENS


@pytest.fixture
def start(location, plain_miner):
    """Starts the service with some settings, and returns a client of it once the library is loaded."""
    with ExitStack() as running:

        def run(**settings):
            app = create_app(load_settings(store=str(location), **{"refresh_seconds": 60} | settings))
            client = running.enter_context(TestClient(app, "http://localhost:8000", follow_redirects=False))
            client.service = app.state.service
            assert client.service.wait_until_loaded(60)
            return client

        yield run


@pytest.fixture
def start_as(start):
    """The same with all three tokens set. The client sends that of the role."""

    def run(role=None, **settings):
        client = start(**{f"{name}_token": token for name, token in TOKENS.items()}, **settings)
        if role:
            client.headers["Authorization"] = f"Bearer {TOKENS[role]}"
        return client

    return run
