import tempfile
from pathlib import Path

import pytest
import trustme

from tools.servers import Kafka, free_port
from tools.servers.fixtures import running
from tools.servers.server import HOST

PASSWORD = "open-sesame"
LOGIN = f'org.apache.kafka.common.security.plain.PlainLoginModule required user_miner="{PASSWORD}";'


@pytest.fixture(scope="module")
def secure_kafka():
    """Its address for SASL over TLS, and the certificate of its authority."""
    authority, port = trustme.CA(), free_port()
    issued = authority.issue_cert(HOST)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        authority.cert_pem.write_to_path(f"{folder}/ca.pem")
        Path(folder, "broker.pem").write_bytes(pkcs8(issued) + issued.cert_chain_pems[0].bytes())
        settings = {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": f"{folder}/broker.pem",
            "sasl.enabled.mechanisms": "PLAIN",
            "listener.name.sasl_ssl.plain.sasl.jaas.config": LOGIN,
        }
        with running(Kafka(settings, listeners={"SASL_SSL": port})):
            yield f"{HOST}:{port}", f"{folder}/ca.pem"


def pkcs8(issued):
    from cryptography.hazmat.primitives import serialization as formats

    key = formats.load_pem_private_key(issued.private_key_pem.bytes(), None)
    return key.private_bytes(formats.Encoding.PEM, formats.PrivateFormat.PKCS8, formats.NoEncryption())


@pytest.mark.servers
def test_tls_and_sasl_work_and_a_refusal_prints_no_secret(
    secure_kafka, cli, write_lines, monkeypatch, plain_miner
):
    servers, ca_file = secure_kafka
    settings = {"SERVERS": servers, "CA_FILE": ca_file, "USERNAME": "miner", "PASSWORD": PASSWORD}
    for name, value in settings.items():
        monkeypatch.setenv(f"CONCEPTMINE_KAFKA_{name}", value)
    log = write_lines("log.jsonl", [{"query": "red sofa"}] * 3)
    assert cli("stream", "replay", log, "-X", "compression_type=zstd").code == 0
    assert cli("stream", "run", "--drain", "-X", "max.partition.fetch.bytes=100000").code == 0
    assert "red sofa" in cli("concepts", "list").out

    impatient = ["stream", "run", "--drain", "-X", "bootstrap_timeout_ms=3000"]
    monkeypatch.setenv("CONCEPTMINE_KAFKA_PASSWORD", "wrong-guess")
    refused = cli(*impatient)
    assert (refused.code, "sasl" in refused.err.lower(), "wrong-guess" in refused.err) == (1, True, False)
    monkeypatch.setenv("CONCEPTMINE_KAFKA_PASSWORD", PASSWORD)
    trustme.CA().cert_pem.write_to_path("stranger.pem")
    monkeypatch.setenv("CONCEPTMINE_KAFKA_CA_FILE", "stranger.pem")
    untrusted = cli(*impatient)
    assert (untrusted.code, "TLS" in untrusted.err, PASSWORD in untrusted.err) == (1, True, False)
