"""Signing in to Kafka, the ACLs that a worker needs, and what `doctor` says of each."""

import pytest
import trustme

from conceptmine import doctor
from tools.servers.fixtures import running
from tools.servers.secure_kafka import PLAIN_USER, SecureKafka
from tools.streams import Topic

pytestmark = [pytest.mark.servers, pytest.mark.usefixtures("plain_miner")]


@pytest.fixture(scope="module")
def guarded():
    with running(SecureKafka()) as server:
        yield server


@pytest.fixture
def use(guarded, monkeypatch):
    def set_kafka(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"CONCEPTMINE_KAFKA_{name.upper()}", str(value))

    monkeypatch.setenv("CONCEPTMINE_BATCH_SECONDS", "0.1")
    set_kafka(servers=guarded.sasl_address, ca_file=guarded.ca_file)
    return set_kafka


def to_fix(**options):
    return {check.subject: check.message for check in doctor(**options) if check.verdict == "fix"}


@pytest.mark.parametrize("way", ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "certificate"])
def test_each_way_of_signing_in_works_with_the_documented_acls(guarded, use, cli, write_lines, tmp_path, way):
    topic, letters = Topic(guarded).name, Topic(guarded).name
    user = PLAIN_USER if way == "PLAIN" else f"user-of-{topic}"
    use(topics=topic, group=topic, dead_letter_topic=letters)
    if way == "certificate":
        certificate, key = guarded.certify(user, tmp_path)
        use(servers=guarded.certificate_address, cert_file=certificate, key_file=key)
    else:
        use(username=user, password=guarded.password, sasl_mechanism=way)
    if way.startswith("SCRAM"):
        guarded.add_user(user, way)
    for acl in [("READ", "TOPIC", topic), ("READ", "GROUP", topic), ("WRITE", "TOPIC", letters)]:
        guarded.allow(user, *acl)
    assert to_fix() == {}
    assert list(to_fix(commands=["replay"])) == [f"topic {topic}"]

    guarded.allow(user, "WRITE", "TOPIC", topic)
    log = write_lines("log.jsonl", [{"query": "red sofa"}] * 3)
    assert cli("stream", "replay", log, "-X", "compression_type=zstd").code == 0
    assert cli("stream", "run", "--drain", "-X", "max.partition.fetch.bytes=100000").code == 0
    assert "red sofa" in cli("concepts", "list").out


def test_each_missing_acl_is_named_by_doctor_and_stops_a_worker(guarded, use, cli, tmp_path):
    topic, letters = Topic(guarded), "letters"
    guarded.add_user("newcomer", "SCRAM-SHA-512")
    use(username="newcomer", password=guarded.password, sasl_mechanism="scram-sha-512")
    use(topics=topic.name, group="workers", dead_letter_topic=letters)
    topic.send([{"query": "red sofa"}])
    assert "Read on the topic" in to_fix()[f"topic {topic.name}"]
    assert list(tmp_path.iterdir()) == []

    steps = [
        (f"topic {letters}", "Write on the topic", ("WRITE", "TOPIC", letters)),
        (f"topic {letters}", "Create it", ("CREATE", "TOPIC", letters)),
        (f"topic {topic.name}", "Read on the topic", ("DESCRIBE", "TOPIC", topic.name)),
        ("group workers", "Read on the group", ("DESCRIBE", "GROUP", "workers")),
        ("group workers", "Read on the group", ("READ", "GROUP", "workers")),
        (f"topic {topic.name}", "Read on the topic", ("READ", "TOPIC", topic.name)),
    ]
    for subject, advice, acl in steps:
        assert advice in to_fix()[subject]
        assert cli("stream", "run", "--drain").code == 1
        guarded.allow("newcomer", *acl)
    assert to_fix() == {}
    assert cli("stream", "run", "--drain").code == 0


def test_each_way_of_being_kept_out_is_explained_without_a_secret(guarded, use, cli):
    def told(*command):
        run = cli(*command or ["doctor", "--for", "stream", "--timeout", 3])
        assert run.code == 1
        assert "wrong-guess" not in run.out + run.err and guarded.password not in run.out + run.err
        return run.out + run.err

    use(username=PLAIN_USER, password="wrong-guess")
    assert "the password of plain by PLAIN" in told()
    assert "the password of plain by PLAIN" in told("stream", "run", "-X", "bootstrap_timeout_ms=1500")
    use(sasl_mechanism="SCRAM-SHA-256")
    assert "the password of plain by SCRAM-SHA-256" in told()

    trustme.CA().cert_pem.write_to_path("stranger.pem")
    use(password=guarded.password, ca_file="stranger.pem")
    assert "CONCEPTMINE_KAFKA_CA_FILE" in told()

    use(servers=guarded.certificate_address, ca_file=guarded.ca_file, username="", password="")
    assert "CONCEPTMINE_KAFKA_CERT_FILE" in told()
