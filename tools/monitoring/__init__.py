"""The files that `make monitoring` writes. A test fails while one of them is out of date."""

import json
from pathlib import Path
from textwrap import indent

from tools.monitoring.findings import FINDINGS
from tools.monitoring.health import HEALTH

ROOT = Path(__file__).parents[2]
RULES_HEADER = """\
# Written by `make monitoring` from deploy/prometheus/alerts.yml. Edit that file.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: conceptmine
spec:
"""


def generated_files() -> dict[Path, str]:
    dashboards = ROOT / "deploy" / "grafana" / "dashboards"
    alerts = (ROOT / "deploy" / "prometheus" / "alerts.yml").read_text()
    return {
        dashboards / "health.json": json.dumps(HEALTH, indent=2) + "\n",
        dashboards / "findings.json": json.dumps(FINDINGS, indent=2) + "\n",
        ROOT / "k8s" / "components" / "service-monitor" / "rules.yaml": RULES_HEADER + indent(alerts, "  "),
    }
