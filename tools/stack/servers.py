"""Kafka, Elasticsearch and Prometheus, with the settings that Compose gives their images."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import yaml

from tools.servers import Elasticsearch, Kafka, Prometheus, free_port
from tools.servers.programs import output_of
from tools.servers.search import signed_in
from tools.servers.server import HOST
from tools.stack.manifests import DEPLOY, Container
from tools.stack.processes import EVERY_ADDRESS, Process, rewrite


class ComposeKafka(Kafka):
    """The image turns `KAFKA_LOG_DIRS` into `log.dirs`, and so on."""

    def __init__(self, container: Container) -> None:
        super().__init__()
        self._variables = container.environment

    def configure(self) -> None:
        local = {
            EVERY_ADDRESS: HOST,
            "kafka:9092": self.address,
            "9092": str(self.port),
            "9093": str(free_port()),
            "/var/lib/kafka": str(self.folder),
        }
        settings = {
            name.removeprefix("KAFKA_").lower().replace("_", "."): rewrite(value, local)
            for name, value in self._variables.items()
            if name.startswith("KAFKA_") and not name.endswith("_OPTS")
        }
        self.format(settings, "--cluster-id", self._variables["CLUSTER_ID"])


class ComposeElasticsearch(Elasticsearch):
    """The image takes the variables with a dot as settings, and puts the password into its keystore."""

    def __init__(self, container: Container) -> None:
        super().__init__({name: value for name, value in container.environment.items() if "." in name})
        self._container = container
        self._password = container.environment["ELASTIC_PASSWORD"]

    def configure(self) -> None:
        super().configure()
        (self.folder / "password").write_text(self._password)
        add = "bin/elasticsearch-keystore add --force --stdin bootstrap.password < password"
        self.run_tool(["sh", "-c", add])

    def check_health(self) -> None:
        """Raises unless Compose would call it healthy."""
        command = [rewrite(word, {"9200": str(self.port)}) for word in self._container.health_check]
        output_of(*command, env={"PATH": os.environ["PATH"], "ELASTIC_PASSWORD": self._password})

    def _headers(self) -> dict[str, str]:
        return super()._headers() | signed_in("elastic", self._password)


def compose_prometheus(processes: Mapping[str, Sequence[Process]], haste: int) -> Prometheus:
    """It looks `haste` times as often, down to each second, and its alerts wait that much less."""
    config, rules = (
        yaml.safe_load((DEPLOY / "prometheus" / name).read_text())
        for name in ("prometheus.yml", "alerts.yml")
    )
    for job in config["scrape_configs"]:
        (lookup,) = job.pop("dns_sd_configs")
        found = [process for name in lookup["names"] for process in processes[name]]
        job["static_configs"] = [{"targets": [process.address(lookup["port"]) for process in found]}]
    alerts = [rule for group in rules["groups"] for rule in group["rules"]]
    for timed in [config["global"], *rules["groups"], *alerts]:
        _hasten(timed, haste)
    return Prometheus({"prometheus.yml": config, "alerts.yml": rules})


def _hasten(timed: dict[str, Any], haste: int) -> None:
    for name in timed.keys() & {"scrape_interval", "evaluation_interval", "interval", "for"}:
        seconds = int(timed[name][:-1]) * {"s": 1, "m": 60, "h": 3600, "d": 86400}[timed[name][-1]]
        timed[name] = f"{max(seconds // haste, 1)}s"
