"""Programs that check a deployment's files, each downloaded on first use."""

import subprocess
from pathlib import Path
from typing import Any

from tools.servers.downloads import conda_environment, debian_package


def kubectl() -> Path:
    return conda_environment("kubernetes-client=1.34.3") / "bin" / "kubectl"


def docker_compose() -> Path:
    return conda_environment("docker-compose=5.5.1") / "bin" / "docker-compose"


def promtool() -> Path:
    """Debian 12's. The Prometheus from conda-forge comes without it."""
    return debian_package("prometheus=2.42.0") / "usr" / "bin" / "promtool"


def output_of(*command: str | Path, **options: Any) -> str:
    """Takes the options of `subprocess.run`. A failure raises with all that the program printed."""
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if result.returncode:
        raise RuntimeError(f"{command[0]} ended with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout
