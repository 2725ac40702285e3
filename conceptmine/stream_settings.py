"""The settings of `stream run` and `stream replay`, and of a long-running process's metrics."""

import re
import ssl
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, SecretStr

from miner.errors import ConceptMineError

TOPIC = r"[A-Za-z0-9._-]{1,249}"
BROKER = re.compile(r"(\w+://)?([\w.-]+|\[[\w:.%]+\])(:(?P<port>[0-9]{1,5}))?")
OptionalTopic = Annotated[str, Field(pattern=rf"^({TOPIC})?$")]


class StreamSettings(BaseModel):
    kafka_servers: str | None = None
    """`HOST:PORT`, with commas between several."""
    kafka_topics: str = Field("clicks", pattern=rf"^ *{TOPIC}( *, *{TOPIC})* *$")
    kafka_group: str = Field("conceptmine", min_length=1)
    kafka_articles_topic: OptionalTopic = ""
    kafka_tags_topic: OptionalTopic = ""
    kafka_concepts_topic: OptionalTopic = ""
    kafka_dead_letter_topic: OptionalTopic = "conceptmine.dead-letters"
    kafka_user_ids: bool | None = None
    """Whether the clicks have user ids. None stands for yes, once the store has seen any."""

    kafka_security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] | None = None
    """None stands for TLS wherever there is a user name or a certificate."""
    kafka_ca_file: Path | None = None
    kafka_cert_file: Path | None = None
    kafka_key_file: Path | None = None
    kafka_sasl_mechanism: str = "PLAIN"
    kafka_username: str | None = None
    kafka_password: SecretStr | None = None
    kafka_options: dict[str, Any] = Field(default_factory=dict, repr=False)
    """Any setting of kafka-python's consumer, producer or admin client."""

    window_days: int | None = Field(None, ge=1, le=36_500)
    """None stands for 30, but deletes nothing that came from files."""
    batch_messages: int = Field(500_000, ge=1)
    """A query is written once in a batch, so a worker that is behind catches up sooner with large ones."""
    batch_seconds: float = Field(1.0, gt=0, le=60)

    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = Field(None, ge=1, le=65_535)

    def click_topics(self) -> list[str]:
        return list(dict.fromkeys(topic.strip() for topic in self.kafka_topics.split(",")))

    def kafka_config(self) -> dict[str, Any]:
        """In the terms of kafka-python."""
        if not self.kafka_servers:
            raise ConceptMineError(
                "Name a Kafka broker with --servers HOST:PORT or CONCEPTMINE_KAFKA_SERVERS."
            )
        servers = [server.strip() for server in self.kafka_servers.split(",") if server.strip()]
        if not servers or not all(map(_is_broker, servers)):
            # It is not repeated, as someone may have put a password in it.
            raise ConceptMineError("Write Kafka's servers as HOST:PORT, with commas between several.")
        if bool(self.kafka_username) != bool(self.kafka_password):
            raise ConceptMineError("Set both CONCEPTMINE_KAFKA_USERNAME and CONCEPTMINE_KAFKA_PASSWORD.")
        files = {
            "ssl_cafile": self.kafka_ca_file,
            "ssl_certfile": self.kafka_cert_file,
            "ssl_keyfile": self.kafka_key_file,
        }
        for path in files.values():
            if path and not path.is_file():
                raise ConceptMineError(f"Cannot read {path}, which the settings name for Kafka's TLS.")
        self._check_certificates()
        implied = "SASL_SSL" if self.kafka_username else "SSL" if any(files.values()) else "PLAINTEXT"
        return {
            "bootstrap_servers": servers,
            "security_protocol": self.kafka_security_protocol or implied,
            "sasl_mechanism": self.kafka_sasl_mechanism.upper(),
            "sasl_plain_username": self.kafka_username,
            "sasl_plain_password": self.kafka_password and self.kafka_password.get_secret_value(),
            **{name: str(path) for name, path in files.items() if path},
            **{name.replace(".", "_"): value for name, value in self.kafka_options.items()},
        }

    def _check_certificates(self) -> None:
        """kafka-python would take a bad file for a broker that is down."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            if self.kafka_ca_file:
                context.load_verify_locations(self.kafka_ca_file)
        except OSError:
            raise ConceptMineError(f"Cannot read a PEM certificate from {self.kafka_ca_file}.") from None
        try:
            if certificate := self.kafka_cert_file or self.kafka_key_file:
                # Without a password, OpenSSL would ask for one on the terminal.
                password = self.kafka_options.get("ssl_password", self.kafka_options.get("ssl.password", ""))
                context.load_cert_chain(certificate, self.kafka_key_file, str(password))
        except OSError:
            raise ConceptMineError(
                "CONCEPTMINE_KAFKA_CERT_FILE and CONCEPTMINE_KAFKA_KEY_FILE must hold a certificate and its "
                "key, as PEM. For a key with a password, set the Kafka option ssl_password."
            ) from None


def _is_broker(server: str) -> bool:
    parts = BROKER.fullmatch(server)
    return parts is not None and int(parts["port"] or 0) <= 65_535
