"""Clients for a Kafka cluster, its topics, and its errors in words."""

import ssl
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, OffsetAndMetadata, TopicPartition, errors
from kafka.admin import ConfigResource

from miner.errors import ConceptMineError
from streaming.kafka.connecting import noting_failures

CLIENT_ID = "conceptmine"
DEFAULTS = {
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
COORDINATOR_PAUSES = (0.1, 0.2, 0.4, 0.8, 1.6)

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
    errors.GroupMaxSizeReachedError,
    errors.InvalidRecordError,
    errors.PolicyViolationError,
)

Answer = TypeVar("Answer")


class KafkaUnavailable(ConceptMineError):
    """The cluster, or a topic, cannot be had for now."""


@dataclass(frozen=True)
class Topic:
    partitions: int
    leaderless: list[int]
    allowed: Collection[str]
    """What this user may do with it, such as `READ`."""


class Cluster:
    def __init__(self, config: Mapping[str, Any]) -> None:
        """`config` holds settings of kafka-python. Each client gets those that it knows."""
        if unknown := set(config).difference(*(client.DEFAULT_CONFIG for client in CLIENTS)):
            raise ConceptMineError(f"kafka-python has no setting {min(unknown)}.")
        if own := OWN_SETTINGS.intersection(config):
            raise ConceptMineError(f"conceptmine sets Kafka's {min(own)} itself. Remove it from the options.")
        self._config = {**DEFAULTS, **config}
        self.name = f"Kafka at {', '.join(self._config['bootstrap_servers'])}"
        self._admin = self._connect(KafkaAdminClient)

    def close(self) -> None:
        self._admin.close()

    def consumer(self, group: str, client_id: str = CLIENT_ID) -> KafkaConsumer:
        return self._connect(KafkaConsumer, group_id=group, enable_auto_commit=False, client_id=client_id)

    def producer(self) -> KafkaProducer:
        return self._connect(KafkaProducer)

    def topic_ids(self, topics: Sequence[str]) -> dict[str, str]:
        """Fresh from a broker. A topic that is deleted and made again has a new id."""
        ids = {}
        with self.explained():
            for topic in self._admin.describe_topics(list(topics)):
                error = errors.for_code(topic["error_code"])
                if error is errors.UnknownTopicOrPartitionError:
                    raise KafkaUnavailable(f"{self.name} has no topic {topic['name']}.")
                if error is not errors.NoError:
                    raise error(topic["name"])
                ids[topic["name"]] = str(topic.get("topic_id") or "").replace("-", "")
        if not all(topic_id.strip("0") for topic_id in ids.values()):
            raise ConceptMineError(f"{self.name} gives its topics no ids. That takes Kafka 2.8 or later.")
        return ids

    def describe_topic(self, name: str) -> Topic | None:
        """None if it does not exist. One that this user may not see allows nothing."""
        with self.explained():
            (topic,) = self._admin.describe_topics([name])
        if topic["error_code"] == errors.UnknownTopicOrPartitionError.errno:
            return None
        leaderless = [each["partition_index"] for each in topic["partitions"] if each["leader_id"] < 0]
        is_hidden = topic["error_code"] == errors.TopicAuthorizationFailedError.errno
        # A broker that does not say is taken to allow all.
        allowed = () if is_hidden else topic.get("authorized_operations") or ("READ", "WRITE")
        return Topic(len(topic["partitions"]), leaderless, allowed)

    def check_keeps_all(self, topic: str) -> None:
        """Refuse a compacted topic for clicks, if this user may see its settings."""
        with self.explained():
            resource = ConfigResource("TOPIC", topic, {"cleanup.policy": None})
            settings = self._admin.describe_configs([resource], config_filter="all")["topic"][topic]
            if "compact" in settings.get("cleanup.policy", {}).get("value", ""):
                raise ConceptMineError(
                    f"The topic {topic} is compacted, so Kafka deletes all but the last click of each key. "
                    "Set its cleanup.policy to delete."
                )

    def members_of(self, group: str) -> list[str]:
        """Their client ids."""
        described = self._ask_coordinator(lambda: self._admin.describe_groups([group])[group])
        return [member["client_id"] for member in described["members"]] if described else []

    def may_join(self, group: str, topic: str) -> bool:
        """An offset for a partition that cannot exist meets the group's ACLs, and is never stored."""
        offsets = {TopicPartition(topic, -1): OffsetAndMetadata(0, "", -1)}
        answers = self._ask_coordinator(lambda: self._admin.alter_group_offsets(group, offsets))
        return answers is not None and errors.GroupAuthorizationFailedError not in answers.values()

    def ensure_topic(self, topic: str, partitions: int | None = None) -> None:
        """Make it if it does not exist. What is not given follows the broker's defaults."""
        described = self.describe_topic(topic)
        if described is None:
            self.create_topic(topic, partitions)
        elif "WRITE" not in described.allowed:
            raise ConceptMineError(f"{self.name} does not let this user write to the topic {topic}.")

    def create_topic(self, topic: str, partitions: int | None = None, *, only_ask: bool = False) -> None:
        wanted = {topic: {"num_partitions": partitions or -1}}
        with self.explained():
            try:
                self._admin.create_topics(wanted, validate_only=only_ask, wait_for_metadata=not only_ask)
            except errors.TopicAlreadyExistsError:
                return
            except errors.BrokerResponseError as error:
                raise ConceptMineError(
                    f"{self.name} would not make the topic {topic} ({type(error).__name__}). "
                    "Create it and let this user write to it, or name another."
                ) from None

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except REFUSALS as error:
            raise ConceptMineError(f"Cannot use {self.name}: {error}") from None
        except errors.KafkaError as error:
            raise KafkaUnavailable(f"{self.name} is not available: {error}") from None

    def _ask_coordinator(self, ask: Callable[[], Answer]) -> Answer | None:
        """None if this user may know nothing of the group."""
        with self.explained(), suppress(errors.GroupAuthorizationFailedError):
            # The first question about any group has a new cluster set up its topic of offsets.
            for pause in COORDINATOR_PAUSES:
                with suppress(errors.CoordinatorNotAvailableError):
                    return ask()
                time.sleep(pause)
            return ask()
        return None

    def _connect(self, client: Any, **own: Any) -> Any:
        config = {name: value for name, value in self._config.items() if name in client.DEFAULT_CONFIG}
        with noting_failures() as failures:
            try:
                with self.explained():
                    return client(**{"client_id": CLIENT_ID, **own, **config})
            except KafkaUnavailable:
                raise KafkaUnavailable(f"Cannot connect to {self.name}. {failures.explain(config)}") from None
            except (TypeError, ValueError, ssl.SSLError) as error:
                raise ConceptMineError(f"Bad settings for {self.name}: {error}") from None
