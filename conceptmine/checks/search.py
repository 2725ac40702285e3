"""A store on a search server, and the index of articles."""

import secrets
from collections.abc import Sequence
from contextlib import closing

import msgspec

from conceptmine.checks.check import Check, Checks
from conceptmine.checks.contents import check_contents
from conceptmine.http.access import is_loopback
from conceptmine.search.address import Address, StoreUrl
from conceptmine.search.errors import Refused
from conceptmine.search.index import FORBIDDEN, SearchIndex
from conceptmine.search.server import SearchServer
from conceptmine.settings import Settings
from conceptmine.storage.search import DEFAULT_NAME, SearchStore
from miner.errors import ConceptMineError

STORE_PRIVILEGES = ("read", "write", "manage")
TITLE_PRIVILEGES = ("read", "view_index_metadata")
TAGGING_PRIVILEGES = ("read", "index", "manage")


def check_search_store(settings: Settings, *, is_streamed: bool) -> Checks:
    assert isinstance(settings.store, StoreUrl)
    address, name = settings.store.address.split_name()
    indexes = f"{name or DEFAULT_NAME}.*"
    with closing(SearchServer(address)) as server:
        yield from _check_connection("store", server)
        yield from _check_privileges("store", server, indexes, STORE_PRIVILEGES)
        with closing(SearchStore(settings.store.address)) as store:
            if store.collection_names():
                yield from check_contents(store, settings, is_streamed=is_streamed)
                yield _check_writing("store", server, indexes)
            else:
                yield Check("store", "ok", f"{settings.store} does not exist yet. The first write makes it.")


def check_index(settings: Settings, name: str | None, *, is_tagged: bool) -> Checks:
    location = settings.locate_index(name or "unnamed")
    with closing(SearchServer(location.server)) as server:
        yield from _check_connection("index", server)
        if name is None:
            yield Check("index", "note", "Name the index with --index to have it checked too.")
            return
        privileges = TAGGING_PRIVILEGES if is_tagged else TITLE_PRIVILEGES
        yield from _check_privileges("index", server, location.name, privileges)
        with closing(SearchIndex(location)) as index:
            fields = ", ".join(index.fields_read()) or "none yet"
            found = f"Articles in {location.name}: {index.count():,}. Fields to read: {fields}."
            yield Check("index", "ok", found)
            if is_tagged:
                index.inspect()
                yield Check("index", "ok", f"The tags can go into the field {location.fields.tags}.")
                yield _check_writing("index", server, location.name)


def _check_connection(subject: str, server: SearchServer) -> Checks:
    address = server.address
    yield Check(subject, "ok", f"{server.product} answers at {address}.")
    if address.scheme == "http" and address.access.headers() and not is_loopback(address.host):
        yield Check(
            subject, "note", "The credentials travel unencrypted. Use a URL that starts with https://"
        )


def _check_privileges(subject: str, server: SearchServer, indexes: str, needed: Sequence[str]) -> Checks:
    """Only Elasticsearch can be asked, and only with its security on."""
    if server.product != "Elasticsearch":
        return
    question = {"index": [{"names": indexes.split(","), "privileges": needed}]}
    try:
        held = server.request("POST", "/_security/user/_has_privileges", question)["index"].values()
    except Refused:
        return
    if lacking := [privilege for privilege in needed if not all(each[privilege] for each in held)]:
        raise ConceptMineError(
            f"Give {_who(server.address)} these privileges on {indexes}: {', '.join(lacking)}."
        )
    yield Check(subject, "ok", f"The privileges on {indexes} suffice: {', '.join(needed)}.")


def _check_writing(subject: str, server: SearchServer, indexes: str) -> Check:
    """An update of a document that does not exist meets every role and block, and changes nothing."""
    targets = [{"_index": index, "_id": secrets.token_hex()} for index in server.indexes_behind(indexes)]
    actions = [b'{"update":%b}\n{"doc":{}}\n' % msgspec.json.encode(target) for target in targets]
    for outcome in server.bulk("/_bulk", actions):
        if outcome.error and outcome.status == FORBIDDEN:
            raise outcome.error.explain(server.address, outcome.status)
    return Check(subject, "ok", f"{indexes} can be written to.")


def _who(address: Address) -> str:
    return "the API key" if address.access.api_key else address.access.username or "the anonymous user"
