"""Kafka: the way to its brokers, and the topics and the group that a worker uses."""

import socket
from collections.abc import Collection
from contextlib import closing, suppress
from pathlib import Path

from kafka.cluster import collect_hosts

from conceptmine.checks.check import Check, Checks, failed
from conceptmine.search.address import StoreUrl
from conceptmine.settings import Settings
from conceptmine.storage import open_store
from conceptmine.storage.sqlite_file import is_blank
from conceptmine.stream import stream_options
from miner.errors import ConceptMineError
from miner.logs import ReadOptions
from streaming.kafka.bookmarks import STORE_ID, why_not_join
from streaming.kafka.cluster import Cluster, KafkaUnavailable
from streaming.kafka.options import StreamOptions
from streaming.state import read_state


def check_kafka(settings: Settings, commands: Collection[str], timeout: float) -> Checks:
    options = stream_options(settings, ReadOptions())
    # The client must give up in time to say why.
    patience = timeout / 2
    config = settings.kafka_config()
    config["bootstrap_timeout_ms"] = patience * 1000
    if not config.get("proxy_url"):
        yield from _check_brokers(config["bootstrap_servers"], patience)
    with closing(Cluster(config)) as cluster:
        user = settings.kafka_username
        signed_in = f", as {user} by {config['sasl_mechanism']}" if user else ""
        yield Check("kafka", "ok", f"{cluster.name} answers over {config['security_protocol']}{signed_in}.")
        if config["security_protocol"] == "SASL_PLAINTEXT":
            yield Check("kafka", "note", "Without TLS, the messages and the sign-in travel unencrypted.")
        try:
            yield from _check_use(cluster, settings, options, commands)
        except KafkaUnavailable as error:
            # The first broker has answered, and has told the client where to go next.
            raise ConceptMineError(
                f"{error}. Can this machine reach the brokers' advertised.listeners?"
            ) from None


def _check_use(
    cluster: Cluster, settings: Settings, options: StreamOptions, commands: Collection[str]
) -> Checks:
    replayed = options.click_topics[0] if "replay" in commands else None
    if "stream" in commands:
        for topic in options.inputs():
            if topic != replayed or cluster.describe_topic(topic):
                yield _check_topic(cluster, topic, "READ", "stream run")
        for topic in options.click_topics:
            try:
                cluster.check_keeps_all(topic)
            except ConceptMineError as error:
                yield failed(f"topic {topic}", error)
        for topic in options.outputs():
            yield _check_topic(cluster, topic, "WRITE", "stream run")
        yield _check_group(cluster, settings)
    if replayed:
        yield _check_topic(cluster, replayed, "WRITE", "stream replay")


def _check_brokers(servers: list[str], patience: float) -> Checks:
    """kafka-python would go on trying them until its time is up."""
    brokers, causes = collect_hosts(servers, randomize=False), []
    for host, port, _ in brokers:
        try:
            socket.create_connection((host, port), patience / len(brokers)).close()
        except OSError as error:
            causes.append(f"Cannot reach the broker at {host}:{port}: {error.strerror or error}.")
    if len(causes) == len(brokers):
        raise ConceptMineError(f"{' '.join(causes)} Start it, or correct CONCEPTMINE_KAFKA_SERVERS.")
    yield from (Check("kafka", "note", cause) for cause in causes)


def _check_topic(cluster: Cluster, name: str, operation: str, command: str) -> Check:
    subject, acl = f"topic {name}", f"this user {operation.title()} on the topic, for {command}"
    topic = cluster.describe_topic(name)
    if topic is None and operation == "READ":
        return Check(subject, "fix", "It does not exist. Create it, or correct its name in the settings.")
    if topic is None:
        try:
            cluster.create_topic(name, only_ask=True)
        except ConceptMineError as error:
            return failed(subject, error)
        return Check(subject, "ok", f"It does not exist yet. {command} may make it.")
    if operation not in topic.allowed:
        return Check(subject, "fix", f"Add an ACL that allows {acl}.")
    if topic.leaderless:
        return Check(subject, "fix", f"Partition {topic.leaderless[0]} has no leader. Start its brokers.")
    return Check(subject, "ok", f"{command} may {operation.lower()} it. Partitions: {topic.partitions}.")


def _check_group(cluster: Cluster, settings: Settings) -> Check:
    name = settings.kafka_group
    subject = f"group {name}"
    if not cluster.may_join(name, settings.click_topics()[0]):
        return Check(subject, "fix", "Add an ACL that allows this user Read on the group, for stream run.")
    members = cluster.members_of(name)
    # A store that cannot be read has a line of its own.
    with suppress(ConceptMineError, OSError):
        if members and (cause := why_not_join(name, members, _client_id(settings))):
            return Check(subject, "fix", cause)
    return Check(subject, "ok", f"stream run may join it. Members now: {len(members)}.")


def _client_id(settings: Settings) -> str:
    if not isinstance(settings.store, StoreUrl) and is_blank(Path(settings.store).expanduser()):
        return ""
    with open_store(settings.store) as store:
        return read_state(store, STORE_ID, "")[0]
