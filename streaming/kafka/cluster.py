"""Clients for a Kafka cluster, its topics, and its errors in words."""

import ssl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, errors

from miner.errors import ConceptMineError

DEFAULTS = {
    "client_id": "conceptmine",
    "auto_offset_reset": "earliest",
    "isolation_level": "read_committed",
    "allow_auto_create_topics": False,
    "metrics_enabled": False,
    # Other requests to a broker queue behind a fetch that waits for messages.
    "fetch_max_wait_ms": 100,
    # So that a broker that is back, or a partition that is new, is soon noticed.
    "reconnect_backoff_max_ms": 2_000,
    "metadata_max_age_ms": 30_000,
    "bootstrap_timeout_ms": 15_000,
    # How long the partitions of a worker that has died wait for another.
    "session_timeout_ms": 20_000,
    "linger_ms": 20,
    "batch_size": 1 << 18,
}
OWN_SETTINGS = {"enable_auto_commit", "group_id", "transactional_id"}
OWN_SETTINGS |= {f"{part}_{step}" for part in ("key", "value") for step in ("serializer", "deserializer")}
CLIENTS = (KafkaConsumer, KafkaProducer, KafkaAdminClient)

# Waiting does not cure these.
REFUSALS = (
    errors.AuthorizationError,
    errors.SaslAuthenticationFailedError,
    errors.UnsupportedSaslMechanismError,
    errors.KafkaConfigurationError,
    errors.IncompatibleBrokerVersion,
    errors.InvalidTopicError,
    errors.InvalidSessionTimeoutError,
    errors.InconsistentGroupProtocolError,
    errors.FencedInstanceIdError,
    errors.NoOffsetForPartitionError,
    errors.UnsupportedCodecError,
)


class KafkaUnavailable(ConceptMineError):
    """The cluster, or a topic, cannot be had for now."""


class Cluster:
    def __init__(self, config: Mapping[str, Any]) -> None:
        """`config` holds settings of kafka-python. Each client gets those that it knows."""
        if unknown := set(config).difference(*(client.DEFAULT_CONFIG for client in CLIENTS)):
            raise ConceptMineError(f"kafka-python has no setting {min(unknown)}.")
        if own := OWN_SETTINGS.intersection(config):
            raise ConceptMineError(f"conceptmine sets Kafka's {min(own)} itself. Remove it from the options.")
        self._config = {**DEFAULTS, **config}
        self._name = f"Kafka at {', '.join(self._config['bootstrap_servers'])}"
        self._admin = self._connect(KafkaAdminClient)

    def close(self) -> None:
        self._admin.close()

    def consumer(self, group: str) -> KafkaConsumer:
        return self._connect(KafkaConsumer, group_id=group, enable_auto_commit=False)

    def producer(self) -> KafkaProducer:
        return self._connect(KafkaProducer)

    def topic_ids(self, topics: Sequence[str]) -> dict[str, str]:
        """Fresh from a broker. A topic that is deleted and made again has a new id."""
        ids = {}
        with self.explained():
            for topic in self._admin.describe_topics(list(topics)):
                error = errors.for_code(topic["error_code"])
                if error is errors.UnknownTopicOrPartitionError:
                    raise KafkaUnavailable(f"{self._name} has no topic {topic['name']}.")
                if error is not errors.NoError:
                    raise error(topic["name"])
                ids[topic["name"]] = str(topic.get("topic_id") or "").replace("-", "")
        if not all(topic_id.strip("0") for topic_id in ids.values()):
            raise ConceptMineError(f"{self._name} gives its topics no ids. That takes Kafka 2.8 or later.")
        return ids

    def ensure_topic(self, topic: str, partitions: int | None = None) -> None:
        """Make it if it does not exist. What is not given follows the broker's defaults."""
        with self.explained():
            if not self._admin.describe_topics([topic])[0]["error_code"]:
                return
            try:
                self._admin.create_topics(
                    {topic: {"num_partitions": partitions or -1}}, wait_for_metadata=True
                )
            except errors.TopicAlreadyExistsError:
                return
            except errors.BrokerResponseError as error:
                raise ConceptMineError(
                    f"{self._name} would not make the topic {topic} ({type(error).__name__}). "
                    "Create it and let this user write to it, or name another."
                ) from None

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except REFUSALS as error:
            raise ConceptMineError(f"Cannot use {self._name}: {error}") from None
        except errors.KafkaError as error:
            raise KafkaUnavailable(f"{self._name} is not available: {error}") from None

    def _connect(self, client: Any, **own: Any) -> Any:
        config = {name: value for name, value in self._config.items() if name in client.DEFAULT_CONFIG}
        try:
            with self.explained():
                return client(**config, **own)
        except KafkaUnavailable as error:
            advice = "Check the address, and the settings for TLS and SASL."
            raise KafkaUnavailable(f"{error}\n{advice}") from None
        except (TypeError, ValueError, ssl.SSLError) as error:
            raise ConceptMineError(f"Bad settings for {self._name}: {error}") from None
