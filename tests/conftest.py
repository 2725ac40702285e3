import json
import os
from dataclasses import dataclass

import polars as pl
import pytest

from conceptmine.cli import main
from conceptmine.storage import open_store
from miner.model import MinerModel

ON_SERVERS = [pytest.param(kind, marks=pytest.mark.servers) for kind in ("elasticsearch", "opensearch")]


def pytest_addoption(parser):
    parser.addoption("--every-server", action="store_true", help="run every test of a store on both servers")


def pytest_collection_modifyitems(config, items):
    """The store's own tests run on both servers. Above its interface, most logic is the same on any store.

    So of the other tests, Elasticsearch gets the first case of those that are marked `on_a_server`.
    """
    if config.getoption("--every-server"):
        return
    kept, seen = [], set()
    for item in items:
        server = item.callspec.params.get("location") if hasattr(item, "callspec") else None
        if server in (None, "sqlite") or item.path.name == "test_store_contract.py":
            kept.append(item)
        elif (
            server == "elasticsearch" and item.get_closest_marker("on_a_server") and item.function not in seen
        ):
            seen.add(item.function)
            kept.append(item)
    items[:] = kept


@pytest.fixture(autouse=True)
def _without_the_developers_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("CONCEPTMINE_")]:
        monkeypatch.delenv(name)


@pytest.fixture(params=["sqlite", *ON_SERVERS])
def location(request):
    """Where an empty store is. A test that uses it can run on every back end."""
    if request.param == "sqlite":
        yield request.getfixturevalue("tmp_path") / "store.db"
    else:
        with request.getfixturevalue(request.param).scratch_name() as (_, url):
            yield url


@pytest.fixture
def store(location):
    with open_store(location) as opened:
        yield opened


@dataclass
class Run:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Runs the command in this process, in an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capfd.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Run(ended.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture
def write_lines(tmp_path):
    """Writes rows as JSON Lines under a name, and returns the path."""

    def write(name, rows):
        path = tmp_path / name
        path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
        return path

    return write


@pytest.fixture
def plain_miner(monkeypatch):
    """Puts a rule in the miner's place, so that a test can tell what each query's concept must be.

    The concept is the query without `best`, unless its first title says `see: OTHER`. A single word
    scores 0.1 and a phrase that starts with `maybe` 0.4. Returns the list of the queries mined.
    """
    mined = []

    def finding(query, titles):
        mined.append(query)
        concept = query.lower().removeprefix("best ")
        if titles and titles[0].startswith("see: "):
            concept = titles[0].removeprefix("see: ")
        score = 0.1 if " " not in concept else 0.4 if concept.startswith("maybe") else 0.9
        in_titles = set(concept.split()) <= set(" ".join(titles).lower().split())
        return concept, score, "pattern", True, in_titles

    def mine(queries, model):
        rows = [finding(*row) for row in queries.select("query", "titles").iter_rows()]
        return pl.DataFrame(rows, ["concept", "score", "methods", "supported", "in_titles"], orient="row")

    monkeypatch.setattr("streaming.queries.mine", mine)
    monkeypatch.setattr("streaming.models.shipped_model", lambda: MinerModel({}))
    monkeypatch.setattr("streaming.learning.refresh", lambda model, queries: model)
    return mined
