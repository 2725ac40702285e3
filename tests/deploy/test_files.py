"""What can be told from the files alone."""

import re

import yaml

from conceptmine.settings import Settings
from tools.monitoring import generated_files
from tools.servers.programs import output_of
from tools.stack.image import ROOT, copy_context, stages
from tools.stack.manifests import DEPLOY, K8S

SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]


def test_the_generated_files_are_current():
    stale = [path.name for path, text in generated_files().items() if path.read_text() != text]
    assert not stale, "Run `make monitoring`."


def test_every_alert_has_a_runbook_entry_and_a_test_in_which_it_fires(alerts):
    names = {alert["alert"] for alert in alerts}
    assert set(re.findall(r"(?m)^### (\w+)$", (ROOT / "docs" / "runbook.md").read_text())) == names
    assert all(
        each["annotations"]["runbook"] == f"docs/runbook.md#{each['alert'].lower()}" for each in alerts
    )
    files = [yaml.safe_load(path.read_text()) for path in (DEPLOY / "prometheus" / "tests").iterdir()]
    cases = [case for file in files for test in file["tests"] for case in test.get("alert_rule_test", [])]
    assert {case["alertname"] for case in cases if case["exp_alerts"]} == names


def test_every_panel_keeps_to_the_chosen_deployment(panels):
    for query in [target["expr"] for panel in panels for target in panel["targets"]]:
        selectors = re.findall(r"\b(?:conceptmine_\w+|process_\w+|ALERTS)(.{0,24})", query)
        assert set(selectors) == {'{namespace=~"$namespace"'}, query


def test_compose_publishes_ports_on_loopback_only():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert len(ports) == 4
    assert all(port.startswith("127.0.0.1:") for port in ports)


def test_no_secret_has_a_default_and_each_is_generated_anew(secrets):
    values = {
        value
        for service in SERVICES.values()
        for name, value in service.get("environment", {}).items()
        if name.endswith(("PASSWORD", "TOKEN"))
    }
    generated = dict(line.split("=") for line in secrets.read_text().splitlines())
    assert values == {f"${{{name}:?run make secrets first}}" for name in generated}
    again = output_of("sh", DEPLOY / "secrets.sh")
    assert len(set(generated.values())) == len(generated)
    assert all(len(value) == 32 and value not in again for value in generated.values())


def test_every_file_that_compose_mounts_exists():
    sources = [volume.split(":")[0] for service in SERVICES.values() for volume in service.get("volumes", [])]
    assert [source for source in sources if source.startswith(".") and not (DEPLOY / source).exists()] == []


def test_every_variable_is_a_setting():
    files = [DEPLOY / "compose.yaml", *(path for path in K8S.rglob("*") if path.is_file())]
    named = {name for path in files for name in re.findall(r"CONCEPTMINE_(\w+)", path.read_text())}
    assert {"STORE", "KAFKA_CA_FILE"} <= named <= {name.upper() for name in Settings.model_fields}


def test_the_image_does_not_run_as_root_and_its_build_sees_no_secret(tmp_path):
    assert re.fullmatch(r"[1-9]\d*:[1-9]\d*", dict(stages()[-1])["USER"])
    assert "*" in (ROOT / ".dockerignore").read_text().splitlines()
    copy_context(tmp_path)
    assert (tmp_path / "miner" / "shipped").is_dir()
    assert not [*tmp_path.glob("deploy"), *tmp_path.glob(".*"), *tmp_path.rglob("*.pyc")]
