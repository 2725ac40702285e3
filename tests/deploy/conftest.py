import json

import pytest
import yaml

from tools.servers.fixtures import downloading
from tools.servers.programs import docker_compose, kubectl, output_of
from tools.stack.manifests import DEPLOY, K8S, kubernetes_objects


@pytest.fixture(scope="session")
def secrets(tmp_path_factory):
    path = tmp_path_factory.mktemp("secrets") / ".env"
    path.write_text(output_of("sh", DEPLOY / "secrets.sh"))
    return path


@pytest.fixture(scope="session")
def alerts():
    groups = yaml.safe_load((DEPLOY / "prometheus" / "alerts.yml").read_text())["groups"]
    return [rule for group in groups for rule in group["rules"] if "alert" in rule]


@pytest.fixture(scope="session")
def panels():
    dashboards = [json.loads(path.read_text()) for path in (DEPLOY / "grafana" / "dashboards").iterdir()]
    return [panel for dashboard in dashboards for panel in dashboard["panels"] if panel["type"] != "row"]


@pytest.fixture(scope="session")
def programs():
    with downloading():
        docker_compose(), kubectl()


@pytest.fixture(scope="session")
def production(programs):
    return kubernetes_objects(K8S / "overlays" / "production")
