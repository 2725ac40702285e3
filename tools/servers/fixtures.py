"""A pytest plugin with real servers. Each starts on first use and lasts for the session.

A test that names one gets the mark `servers`, and runs with `pytest -m servers`. A test that stops
one must start it again.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import pytest

from tools.servers import (
    CannotInstall,
    Elasticsearch,
    Kafka,
    OpenSearch,
    SearchServer,
    Server,
)

AnyServer = TypeVar("AnyServer", bound=Server)
SERVER_FIXTURES = {"kafka", "elasticsearch", "opensearch", "search_server"}


def pytest_itemcollected(item: pytest.Item) -> None:
    if SERVER_FIXTURES.intersection(getattr(item, "fixturenames", ())):
        item.add_marker("servers")


@contextmanager
def downloading() -> Iterator[None]:
    """Where a program cannot be had, the test is skipped. Under CI it fails."""
    try:
        yield
    except CannotInstall as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@contextmanager
def running(server: AnyServer) -> Iterator[AnyServer]:
    with downloading():
        server.install()
    with server:
        yield server


@pytest.fixture(scope="session")
def kafka() -> Iterator[Kafka]:
    with running(Kafka()) as server:
        yield server


@pytest.fixture(scope="session")
def elasticsearch() -> Iterator[Elasticsearch]:
    with running(Elasticsearch()) as server:
        yield server


@pytest.fixture(scope="session")
def opensearch() -> Iterator[OpenSearch]:
    with running(OpenSearch()) as server:
        yield server


@pytest.fixture(params=["elasticsearch", "opensearch"])
def search_server(request: pytest.FixtureRequest) -> SearchServer:
    """Runs a test once on each kind."""
    server: SearchServer = request.getfixturevalue(request.param)
    return server
