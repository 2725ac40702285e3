"""Why no broker let a client in. kafka-python logs the cause of each try, and then raises only a timeout."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

CONNECTIONS_LOG = logging.getLogger("kafka.net.manager")


class Failures(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._causes: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self._causes += [str(each) for each in record.args or () if isinstance(each, Exception)]

    def explain(self, config: Mapping[str, Any]) -> str:
        causes, protocol = " ".join(self._causes), config.get("security_protocol", "PLAINTEXT")
        user, mechanism = config.get("sasl_plain_username"), config.get("sasl_mechanism")
        if "SaslAuthenticationFailed" in causes:
            return f"It did not accept the password of {user} by {mechanism}. Check both, and the mechanism."
        if "UnsupportedSaslMechanism" in causes:
            return f"It does not offer {mechanism}. Set CONCEPTMINE_KAFKA_SASL_MECHANISM to one that it has."
        if "CERTIFICATE_VERIFY_FAILED" in causes:
            return (
                "Its TLS certificate is not trusted, or is for another host name. "
                "For a private authority, set CONCEPTMINE_KAFKA_CA_FILE to its PEM file."
            )
        if "ALERT" in causes and "CERTIFICATE" in causes:
            return "It wants a client certificate that it trusts. Check CONCEPTMINE_KAFKA_CERT_FILE."
        first = self._causes[0].rstrip(".") if self._causes else "No answer"
        advice = f"{first}. Check the address, and that the broker speaks {protocol} there."
        # A broker hangs up as it refuses, and the client may then miss the refusal.
        if protocol.startswith("SASL"):
            return f"{advice} If so, check the password of {user} by {mechanism}."
        if protocol == "SSL":
            return f"{advice} If so, it may want a password, or a CONCEPTMINE_KAFKA_CERT_FILE that it trusts."
        return advice


@contextmanager
def noting_failures() -> Iterator[Failures]:
    failures = Failures()
    CONNECTIONS_LOG.addHandler(failures)
    try:
        yield failures
    finally:
        CONNECTIONS_LOG.removeHandler(failures)
