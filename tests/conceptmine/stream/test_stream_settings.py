import pytest

from conceptmine.settings import load_settings
from tools.servers import free_port


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--topic", "two words"], "kafka_topics"),
        (["--concepts-topic", "clicks"], "two purposes"),
        (["--tags-topic", "tags"], "--articles-topic"),
        (["--window-days", "0"], "window_days"),
        (["--layout", "sogou"], "hold JSON"),
        (["--column", "querry=q"], "names no field"),
        (["-X", "sesion_timeout_ms=1"], "no setting sesion_timeout_ms"),
        (["-X", "enable.auto.commit=true"], "enable_auto_commit itself"),
        (["-X", "bootstrap_timeout_ms=200"], "Check the address"),
        (["--servers", "me:secret@127.0.0.1:1"], "as HOST:PORT"),
    ],
)
def test_a_mistake_is_named(cli, options, cause):
    ended = cli("stream", "run", "--servers", f"127.0.0.1:{free_port()}", *options)
    assert (ended.code, cause in ended.err) == (1, True)


def test_a_worker_does_not_start_by_deleting_what_was_mined_from_files(cli, write_lines, plain_miner):
    days = [{"query": "red sofa", "timestamp": day} for day in ("2026-01-01", "2026-03-01")]
    cli("mine", write_lines("log.jsonl", days))
    run = ["stream", "run", "--servers", f"127.0.0.1:{free_port()}", "-X", "bootstrap_timeout_ms=100"]
    refused = cli(*run)
    assert (refused.code, "--window-days" in refused.err, ": 60 spans all" in refused.err) == (1, True, True)
    assert "FIX   window: " in cli("doctor", "--for", "stream").out
    assert "Cannot connect" in cli(*run, "--window-days", "30").err


def test_a_password_travels_by_tls_unless_told_otherwise_and_is_never_shown(cli, monkeypatch):
    assert "--servers" in cli("stream", "run").err
    monkeypatch.setenv("CONCEPTMINE_KAFKA_OPTIONS", '{"ssl_password": "key-secret"}')
    settings = load_settings(kafka_servers="a:1, b:2", kafka_username="me", kafka_password="open-sesame")
    config = settings.kafka_config()
    assert (config["security_protocol"], config["bootstrap_servers"]) == ("SASL_SSL", ["a:1", "b:2"])
    assert config["ssl_password"] == "key-secret"
    assert "sesame" not in repr(settings) and "key-secret" not in repr(settings)
