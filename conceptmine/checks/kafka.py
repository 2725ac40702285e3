"""Kafka: the way to its brokers, and the topics and the group that a worker uses."""

import socket
import ssl
from collections.abc import Collection, Mapping
from contextlib import closing
from typing import Any

from kafka.cluster import collect_hosts

from conceptmine.checks.check import Check, Checks, failed
from conceptmine.settings import Settings
from conceptmine.stream import stream_options
from miner.errors import ConceptMineError
from miner.logs import ReadOptions
from streaming.kafka.cluster import Cluster


def check_kafka(settings: Settings, commands: Collection[str], timeout: float) -> Checks:
    options = stream_options(settings, ReadOptions())
    # The client must give up in time to say why.
    patience = timeout / 2
    config = settings.kafka_config() | {"bootstrap_timeout_ms": patience * 1000}
    if not config.get("proxy_url"):
        yield from _check_brokers(config, patience)
    with closing(Cluster(config)) as cluster:
        user = settings.kafka_username
        signed_in = f", as {user} by {config['sasl_mechanism']}" if user else ""
        yield Check("kafka", "ok", f"{cluster.name} answers over {config['security_protocol']}{signed_in}.")
        if config["security_protocol"] == "SASL_PLAINTEXT":
            yield Check("kafka", "note", "Without TLS, the messages and the sign-in travel unencrypted.")
        replayed = options.click_topics[0] if "replay" in commands else None
        if "stream" in commands:
            for topic in options.inputs():
                if topic != replayed or cluster.describe_topic(topic):
                    yield _check_topic(cluster, topic, "READ", "stream run")
            for topic in options.outputs():
                yield _check_topic(cluster, topic, "WRITE", "stream run")
            yield _check_group(cluster, options.group)
        if replayed:
            yield _check_topic(cluster, replayed, "WRITE", "stream replay")


def _check_brokers(config: Mapping[str, Any], patience: float) -> Checks:
    """kafka-python tries a broker until its time is up, and then gives no cause."""
    brokers = collect_hosts(config["bootstrap_servers"], randomize=False)
    causes = []
    for host, port, _ in brokers:
        if cause := _why_unreachable(host, port, config, patience / len(brokers)):
            causes.append(f"Cannot reach the broker at {host}:{port}: {cause}.")
    if len(causes) == len(brokers):
        raise ConceptMineError(" ".join(causes))
    yield from (Check("kafka", "note", cause) for cause in causes)


def _why_unreachable(host: str, port: int, config: Mapping[str, Any], patience: float) -> str | None:
    try:
        with socket.create_connection((host, port), patience) as connection:
            if config["security_protocol"].endswith("SSL") and not config.get("ssl_context"):
                context = ssl.create_default_context(cafile=config.get("ssl_cafile"))
                context.verify_flags &= ~ssl.VERIFY_X509_STRICT
                context.check_hostname = config.get("ssl_check_hostname", True)
                context.wrap_socket(connection, server_hostname=host).close()
    except ssl.SSLCertVerificationError as error:
        advice = "For a private authority, set CONCEPTMINE_KAFKA_CA_FILE to its PEM file"
        return f"its certificate is not trusted: {error.verify_message.rstrip('.')}. {advice}"
    except (ssl.SSLError, ConnectionResetError):
        # It may want a certificate from us, which the client will show.
        return None
    except OSError as error:
        return f"{error.strerror or error}. Check CONCEPTMINE_KAFKA_SERVERS, and that it is running"
    return None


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


def _check_group(cluster: Cluster, name: str) -> Check:
    subject, group = f"group {name}", cluster.describe_group(name)
    if not group.may_join:
        return Check(subject, "fix", "Add an ACL that allows this user Read on the group, for stream run.")
    return Check(subject, "ok", f"stream run may join it. Members now: {group.members}.")
