"""Credentials, certificates, and that no secret is printed."""

import sys

import pytest

from conceptmine import ConceptMineError
from conceptmine.settings import load_settings
from tools.servers import SecureElasticsearch
from tools.servers.fixtures import running

SECRET = "hunter2"
# What docs/search-servers.md says that each needs.
STORE_PRIVILEGES = ["read", "write", "manage"]
INDEX_PRIVILEGES = ["read", "index", "manage"]
TITLE_PRIVILEGES = ["read", "view_index_metadata"]


@pytest.fixture(scope="module")
def guarded():
    indices = [
        {"names": ["conceptmine.*"], "privileges": STORE_PRIVILEGES},
        {"names": ["products"], "privileges": INDEX_PRIVILEGES},
    ]
    reading = [{"names": ["conceptmine.*", "products"], "privileges": TITLE_PRIVILEGES}]
    roles = {"tagger": {"indices": indices}, "reader": {"indices": reading}}
    with running(SecureElasticsearch(roles)) as server:
        server.request("PUT", "/products/_doc/fan?refresh=true", {"title": "Hunter White Ceiling Fan"})
        yield server


@pytest.mark.servers
def test_the_documented_privileges_serve_the_store_and_the_index(
    guarded, cli, monkeypatch, tmp_path, write_lines
):
    # A user who may not see the cluster's health must not need the client for OpenSearch.
    monkeypatch.setitem(sys.modules, "opensearchpy", None)
    monkeypatch.setenv("CONCEPTMINE_STORE_USERNAME", "tagger")
    monkeypatch.setenv("CONCEPTMINE_STORE_PASSWORD", guarded.password)
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc" / "ca.pem").write_bytes(guarded.ca_file.read_bytes())
    (tmp_path / "etc" / "a.toml").write_text(f'store = "{guarded.address}"\nstore_ca_file = "ca.pem"')
    config = ["--config", "etc/a.toml"]

    assert cli(*config, "concepts", "import", write_lines("c.jsonl", [{"concept": "ceiling fan"}])).code == 0
    assert "Wrote the tags of 1 of 1" in cli(*config, "tag", "--index", "products").err
    assert "does not allow this" in cli(*config, "tag", "--index", "salaries").err
    assert cli(*config, "doctor", "--index", "products").code == 0


@pytest.mark.servers
def test_doctor_names_the_privileges_that_a_command_lacks(guarded, cli, monkeypatch):
    monkeypatch.setenv("CONCEPTMINE_INDEX_CA_FILE", str(guarded.ca_file))
    reader = guarded.address.replace("://", f"://reader:{guarded.password}@")
    assert cli("doctor", "--index", f"{reader}/products", "--for", "mine").code == 0
    run = cli("doctor", "--index", f"{reader}/products")
    assert (run.code, "Give reader these privileges on products: index, manage." in run.out) == (1, True)
    monkeypatch.setenv("CONCEPTMINE_STORE_CA_FILE", str(guarded.ca_file))
    run = cli("--store", reader, "doctor")
    assert ("on conceptmine.*: write, manage." in run.out, guarded.password in run.out) == (True, False)


@pytest.mark.servers
def test_each_way_of_being_kept_out_is_explained(guarded, cli, monkeypatch):
    def with_user(password, address=guarded.address):
        return address.replace("://", f"://superuser:{password}@") + "/other"

    def told(store):
        run = cli("--store", store, "concepts", "list")
        assert SECRET not in run.err and guarded.password not in run.err
        return run.err

    assert "CONCEPTMINE_STORE_CA_FILE" in told(with_user(guarded.password))
    monkeypatch.setenv("CONCEPTMINE_STORE_CA_FILE", str(guarded.ca_file))
    assert "has no concepts" in told(with_user(guarded.password))
    assert "did not accept the password of superuser" in told(with_user(SECRET))
    assert "wants credentials" in told(guarded.address)
    assert "starts with https://" in told(guarded.address.replace("https", "http"))
    monkeypatch.setenv("CONCEPTMINE_STORE_API_KEY", SECRET)
    assert "did not accept the API key" in told(guarded.address)


@pytest.mark.parametrize(
    "password", [f"{SECRET}/x", f"12/{SECRET}", f"{SECRET}#", f"1?{SECRET}", f"[{SECRET}"]
)
def test_a_malformed_url_is_not_repeated(password):
    with pytest.raises(ConceptMineError, match="URL looks like") as refusal:
        load_settings(store=f"https://admin:{password}@search.invalid:9200/name")
    assert SECRET not in str(refusal.value)


def test_settings_show_no_secret():
    url = f"https://admin:{SECRET}@search.invalid:9200"
    settings = load_settings(store=f"{url}/shop", index_url=url, store_api_key=SECRET, index_password=SECRET)
    assert settings.store == "https://search.invalid:9200/shop"
    assert SECRET not in f"{settings!r} {settings.store.address!r} {settings.locate_index('products')!r}"


def test_the_stores_credentials_go_to_no_other_server():
    settings = load_settings(store="https://a.invalid/prefix/shop", store_api_key=SECRET)
    beside = settings.locate_index("products").server
    assert (str(beside), beside.access.api_key) == ("https://a.invalid:443/prefix", SECRET)
    for other in [
        "https://b.invalid/products",
        "http://a.invalid:443/products",
        "https://a.invalid:1/products",
    ]:
        assert settings.locate_index(other).server.access.headers() == {}
