"""The Compose file's services, started in the order that it gives."""

import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any, Self

from tools.servers.server import HOST
from tools.stack.image import entrypoint
from tools.stack.manifests import Container, compose_container
from tools.stack.processes import Process
from tools.stack.servers import ComposeElasticsearch, ComposeKafka, compose_prometheus

API_PORT = 8000


class Stack:
    """Nothing that it starts outlives its `with` block. Grafana is left out."""

    def __init__(self, services: Mapping[str, Any]) -> None:
        self.containers = {name: compose_container(name, service) for name, service in services.items()}
        self._ours = [
            name for name, service in services.items() if "build" in service and "profiles" not in service
        ]
        self.kafka = ComposeKafka(self.containers["kafka"])
        self.elasticsearch = ComposeElasticsearch(self.containers["elasticsearch"])
        self.hosts = {
            "kafka:9092": self.kafka.address,
            "elasticsearch:9200": f"{HOST}:{self.elasticsearch.port}",
        }
        self.services: dict[str, list[Process]] = {}
        self.processes: list[Process] = []
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        self.folder = Path(
            self._resources.enter_context(tempfile.TemporaryDirectory(prefix="conceptmine-stack-"))
        )
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    @property
    def api(self) -> str:
        return f"http://{self.services['api'][0].address(API_PORT)}"

    def start_servers(self) -> None:
        with ThreadPoolExecutor() as pool:
            list(pool.map(self._resources.enter_context, [self.kafka, self.elasticsearch]))
        self.elasticsearch.check_health()

    def start_services(self, image: Mapping[str, str], haste: int = 1) -> None:
        """`image` is the environment that has our programs. See `compose_prometheus` for `haste`."""
        self._image = image
        order = TopologicalSorter({name: self.containers[name].after for name in self._ours}).static_order()
        for container in [self.containers[name] for name in order if name in self._ours]:
            for name, condition in container.after.items():
                for process in self.services.get(name, []):
                    if condition == "service_healthy":
                        process.wait_until_healthy()
                    elif condition == "service_completed_successfully":
                        process.finish()
            self.services[container.name] = [self.start(container) for _ in range(container.replicas)]
            self.hosts[f"{container.name}:{API_PORT}"] = self.services[container.name][0].address(API_PORT)
        self.prometheus = self._resources.enter_context(compose_prometheus(self.services, haste))

    def start(self, container: Container) -> Process:
        folder = Path(tempfile.mkdtemp(prefix=f"{container.name}-", dir=self.folder))
        process = Process(container, self._image, self.hosts, folder)
        self._resources.callback(process.kill)
        self.processes.append(process)
        return process

    def run(self, container: Container, *arguments: str) -> Process:
        """Start `conceptmine` with other arguments in a container's environment."""
        return self.start(replace(container, command=[*entrypoint(), *arguments]))
