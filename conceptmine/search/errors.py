"""What a server's failures mean to the user."""

import ssl
from collections.abc import Iterator
from typing import Any

import msgspec

from conceptmine.search.address import Address
from conceptmine.search.clients import NoReply, Reply
from miner.errors import ConceptMineError
from streaming.store import StoreUnavailable

TOO_LARGE = 413
TOO_MANY_REQUESTS = 429
BUSY_STATUSES = {TOO_MANY_REQUESTS, 408, 502, 503, 504}
# A node that is starting or stopping reports these under other statuses, or under none.
PASSING_KINDS = {
    "circuit_breaking_exception",
    "es_rejected_execution_exception",
    "illegal_index_shard_state_exception",
    "index_shard_closed_exception",
    "no_shard_available_action_exception",
    "node_closed_exception",
    "node_disconnected_exception",
    "node_not_connected_exception",
    "rejected_execution_exception",
    "search_context_missing_exception",
    "shard_not_found_exception",
    "task_cancelled_exception",
    "unavailable_shards_exception",
}
NO_SUCH_INDEX = "index_not_found_exception"


class Refused(ConceptMineError):
    """A request that would fail again. `kind` is the server's name for the fault."""

    def __init__(self, message: str, kind: str) -> None:
        super().__init__(message)
        self.kind = kind


class Fault(msgspec.Struct):
    type: str = ""
    reason: str | None = None
    root_cause: list["Fault"] = []

    def explain(self, address: Address, status: int) -> ConceptMineError:
        cause = self.root_cause[0] if self.root_cause else self
        reason = (cause.reason or cause.type or f"status {status}").rstrip(".")
        if status in BUSY_STATUSES or cause.type in PASSING_KINDS:
            return StoreUnavailable(f"The search server at {address} cannot answer now: {reason}.")
        if status == 401:
            return Refused(_not_let_in(address), cause.type)
        if status == TOO_LARGE:
            advice = "Raise its http.max_content_length, or the limit of the proxy before it."
            return Refused(f"The search server at {address} found a request too large. {advice}", cause.type)
        if status == 403:
            return Refused(f"The search server at {address} does not allow this: {reason}.", cause.type)
        return Refused(f"The search server at {address} refused a request: {reason}.", cause.type)


def explain_reply(address: Address, reply: Reply) -> ConceptMineError:
    try:
        error: Any = msgspec.json.decode(reply.body)["error"]
        fault = Fault(reason=error) if isinstance(error, str) else msgspec.convert(error, Fault)
    except (msgspec.MsgspecError, KeyError, TypeError):
        # A proxy answers with a page of its own.
        fault = Fault()
    return fault.explain(address, reply.status)


def explain_silence(address: Address, error: NoReply) -> ConceptMineError:
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return ConceptMineError(
                f"The certificate of {address} is not trusted: {cause.verify_message.rstrip('.')}. "
                f"For a private authority, set {address.access.setting('ca_file')} to its PEM file."
            )
        if isinstance(cause, ssl.SSLError) and getattr(cause, "reason", "") == "WRONG_VERSION_NUMBER":
            return ConceptMineError(
                f"The server at {address} does not speak TLS. Its URL starts with http://"
            )
    last = causes[-1]
    reason = getattr(last, "strerror", None) or last
    hung_up = isinstance(last, ConnectionResetError) and address.scheme == "http"
    advice = " If it wants TLS, its URL starts with https://" if hung_up else ""
    return StoreUnavailable(f"Cannot reach the search server at {address}: {reason}.{advice}")


def not_a_search_server(address: Address) -> ConceptMineError:
    return ConceptMineError(f"The server at {address} answers like neither Elasticsearch nor OpenSearch.")


def _not_let_in(address: Address) -> str:
    access = address.access
    if access.api_key:
        return f"The search server at {address} did not accept the API key."
    if access.username:
        return f"The search server at {address} did not accept the password of {access.username}."
    return (
        f"The search server at {address} wants credentials. Set {access.setting('api_key')}, "
        f"or {access.setting('username')} and {access.setting('password')}."
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
