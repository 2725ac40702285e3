import pytest

from conceptmine import Library

PRODUCTS = {
    "fan": {"title": "Hunter 52 in. White Ceiling Fan", "text": "A quiet ceiling fan.", "price": 99.5},
    "heater": {
        "title": "Rheem 40 Gal. Electric Water Heater",
        "text": "A tall water heater.",
        "stock": [1, 2],
    },
    "sink": {"title": "Kohler Cast Iron Kitchen Sink", "text": "A deep kitchen sink.", "maker": {"id": 7}},
    "poem": {"title": "Autumn evening", "text": "Leaves drift over the hill."},
}


class Index:
    """The user's index, handled as the user would: by the REST API."""

    def __init__(self, server, name, url):
        self.server, self.name, self.url = server, name, url

    def call(self, method, path="", body=None):
        return self.server.request(method, f"/{self.name}{path}", body)

    def add(self, documents):
        lines = [line for key, source in documents.items() for line in ({"index": {"_id": key}}, source)]
        assert not self.call("POST", "/_bulk?refresh=true", lines)["errors"]

    def hits(self, query=None):
        self.call("POST", "/_refresh")
        body = {"size": 10_000, "seq_no_primary_term": True, "query": query or {"match_all": {}}}
        return {hit["_id"]: hit for hit in self.call("POST", "/_search", body)["hits"]["hits"]}

    def tagged(self, concept):
        return sorted(self.hits({"term": {"conceptmine.concepts": concept}}))

    def state(self):
        """Differs after any write."""
        return self.call("GET", "/_mapping"), {key: hit["_seq_no"] for key, hit in self.hits().items()}


@pytest.fixture
def make_index():
    return Index


@pytest.fixture
def products():
    return PRODUCTS


@pytest.fixture
def new_index(search_server):
    with search_server.scratch_name() as (name, url):
        yield Index(search_server, name, url)


@pytest.fixture
def shop(new_index):
    new_index.add(PRODUCTS)
    return new_index


@pytest.fixture
def library(tmp_path, monkeypatch):
    """The default store, with two concepts."""
    monkeypatch.setenv("CONCEPTMINE_STORE", str(tmp_path / "library.db"))
    with Library() as opened:
        opened.import_concepts([{"concept": "ceiling fan"}, {"concept": "water heater"}])
        yield opened
