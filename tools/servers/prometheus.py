"""Prometheus, with the configuration and rules that it is given."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import urlopen

from tools.servers.downloads import conda_environment
from tools.servers.server import HOST, Server


class Prometheus(Server):
    def __init__(self, files: dict[str, Any]) -> None:
        """`files` has the content of `prometheus.yml`, and of those that it names."""
        super().__init__()
        self._files = files

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.port}"

    @classmethod
    def install(cls) -> Path:
        return conda_environment("prometheus=2.34.0")

    def configure(self) -> None:
        for name, content in self._files.items():
            (self.folder / name).write_text(json.dumps(content))

    def command(self) -> list[str | Path]:
        return [self.install() / "bin" / "prometheus", f"--web.listen-address={HOST}:{self.port}"]

    def answers(self) -> bool:
        return "Server is ready to receive web requests" in self.latest_output()

    def ask(self, route: str, **parameters: object) -> Any:
        """The `data` of a route under `/api/v1`."""
        with urlopen(f"{self.address}/api/v1/{route}?{urlencode(parameters)}") as reply:
            return json.load(reply)["data"]
