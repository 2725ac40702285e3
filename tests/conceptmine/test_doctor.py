"""`doctor` without a server. The tests of each kind of server have the rest."""

import json
import socket
from pathlib import Path

import pytest

import conceptmine
from conceptmine import Library, doctor

SECRET = "hunter2"


def test_a_fresh_folder_is_healthy_and_stays_empty(cli, tmp_path):
    run = cli("doctor")
    assert (run.code, "does not exist yet" in run.out, list(tmp_path.iterdir())) == (0, True, [])


@pytest.mark.parametrize("content", ["concepts", b"", b"x", b"query,title\n"])
def test_a_file_is_judged_and_left_as_it_is(cli, tmp_path, content):
    if content == "concepts":
        with Library("conceptmine.db") as library:
            library.import_concepts([{"concept": "ceiling fan"}])
    else:
        Path("conceptmine.db").write_bytes(content)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    run = cli("doctor")
    expected = {"concepts": (0, "Concepts in it: 1."), b"": (0, "does not exist yet")}
    code, told = expected.get(content, (1, "not a conceptmine store"))
    assert (run.code, told in run.out) == (code, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_folder_that_cannot_be_written_to_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("os.access", lambda path, mode: path != tmp_path)
    assert f"read and write {tmp_path}," in doctor(store=tmp_path / "store.db")[-1].message


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({"STOER": SECRET}, "Did you mean CONCEPTMINE_STORE?"),
        ({"CURATER_TOKN": SECRET}, "Did you mean CONCEPTMINE_CURATOR_TOKEN?"),
        ({"WINDOW_DAYS": SECRET}, "Bad setting window_days"),
        ({"PORT": "tcp://127.0.0.1:80"}, "enableServiceLinks"),
        ({"KAFKA_OPTIONS": "{" + SECRET}, "JSON object"),
        ({"READ_TOKEN": SECRET}, "16 or more"),
        ({"HOST": "0.0.0.0"}, "needs a token"),
        ({"STORE": f"https://me:{SECRET}/x@127.0.0.1"}, "URL looks like"),
        ({"STORE": "nowhere/store.db"}, "no such folder"),
        ({"CONFIG": "missing.toml"}, "Cannot read the settings"),
        ({"KAFKA_SERVERS": "127.0.0.1:1", "KAFKA_PASSWORD": SECRET}, "Set both"),
        ({"KAFKA_SERVERS": "127.0.0.1:1", "KAFKA_CA_FILE": __file__}, "PEM certificate"),
        ({"KAFKA_SERVERS": "127.0.0.1:1", "KAFKA_KEY_FILE": __file__}, "a certificate and its key"),
    ],
)
def test_a_bad_setting_gets_one_line_without_its_value(cli, monkeypatch, variables, advice):
    for name, value in variables.items():
        monkeypatch.setenv(f"CONCEPTMINE_{name}", value)
    run = cli("doctor")
    (line,) = [line for line in run.out.splitlines() if line.startswith("FIX")]
    assert (run.code, advice in line, SECRET in run.out + run.err) == (1, True, False)


def test_a_misspelt_variable_stops_every_command_and_other_strangers_none(cli, monkeypatch):
    monkeypatch.setenv("CONCEPTMINE_API_PORT", "tcp://127.0.0.1:80")
    monkeypatch.setenv("CONCEPTMINE_API_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("CONCEPTMINE_KAFKA_BROKERS", "127.0.0.1:1")
    run = cli("doctor", "--out", "-")
    (note,) = [check for check in map(json.loads, run.out.splitlines()) if check["verdict"] != "ok"]
    assert (run.code, "nearest is CONCEPTMINE_KAFKA_SERVERS" in note["message"]) == (0, True)
    monkeypatch.setenv("CONCEPTMINE_WINDOW_DAY", "365")
    assert "Did you mean CONCEPTMINE_WINDOW_DAYS?" in cli("concepts", "list").err


@pytest.mark.parametrize(("is_listening", "cause"), [(False, "Connection refused"), (True, "")])
def test_servers_that_are_down_or_silent_each_get_a_line(is_listening, cause):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if is_listening:
            server.listen()
        address = f"127.0.0.1:{server.getsockname()[1]}"
        timeout = 0.5 if is_listening else 60
        checks = doctor(store=f"http://{address}", index="shop", kafka_servers=address, timeout=timeout)
    failed = [check for check in checks if check.verdict == "fix" and cause in check.message]
    assert [check.subject for check in failed] == ["store", "index", "kafka"]


def test_only_what_a_command_needs_is_checked(cli, monkeypatch):
    monkeypatch.setenv("CONCEPTMINE_HOST", "0.0.0.0")
    monkeypatch.setenv("CONCEPTMINE_KAFKA_PASSWORD", SECRET)
    assert [cli("doctor", "--for", name).code for name in ("mine", "serve", "stream")] == [0, 1, 1]


def test_a_stream_that_has_outgrown_its_model_is_told_to_train(cli):
    clicks = [{"query": f"{number} inch oak beds"} for number in range(100)]
    conceptmine.add_clicks(clicks, key="1")
    told = cli("doctor")
    assert (told.code, "Run `conceptmine train`" in told.out) == (0, True)
    conceptmine.mine(clicks)
    assert "conceptmine train" not in cli("doctor").out
