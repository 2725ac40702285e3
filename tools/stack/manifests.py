"""The containers of the Compose file and of a Kustomize overlay, as those tools themselves resolve them."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from tools.servers.programs import docker_compose, kubectl, output_of
from tools.stack.image import ROOT, entrypoint

DEPLOY = ROOT / "deploy"
K8S = ROOT / "k8s"


@dataclass(frozen=True)
class Container:
    name: str
    command: list[str]
    environment: dict[str, str]
    mounts: dict[str, Path] = field(default_factory=dict)
    """The local folder for each path in the container."""
    health_check: list[str] = field(default_factory=list)
    replicas: int = 1
    after: dict[str, str] = field(default_factory=dict)
    """The services that it waits for, each with Compose's condition."""


def compose_services(secrets: Path, variables: Mapping[str, str] | None = None) -> dict[str, Any]:
    """From `docker-compose config`, which sees no variable but these and those in the file `secrets`."""
    files = ["--file", DEPLOY / "compose.yaml", "--env-file", secrets]
    text = output_of(
        docker_compose(), *files, "--profile", "tools", "config", "--format", "json", env=variables or {}
    )
    services: dict[str, Any] = json.loads(text.replace("$$", "$"))["services"]
    return services


def compose_container(name: str, service: dict[str, Any]) -> Container:
    kind, *check = service.get("healthcheck", {}).get("test", ["NONE"])
    binds = [volume for volume in service.get("volumes", []) if volume["type"] == "bind"]
    return Container(
        name,
        command=[*(service.get("entrypoint") or entrypoint()), *(service.get("command") or [])],
        environment=service.get("environment", {}),
        mounts={volume["target"]: Path(volume["source"]) for volume in binds},
        health_check=["sh", "-c", *check] if kind == "CMD-SHELL" else check,
        replicas=service.get("deploy", {}).get("replicas", 1),
        after={other: wait["condition"] for other, wait in service.get("depends_on", {}).items()},
    )


def kubernetes_objects(overlay: Path) -> list[dict[str, Any]]:
    return list(yaml.safe_load_all(output_of(kubectl(), "kustomize", overlay)))


def pod_templates(objects: list[dict[str, Any]]) -> dict[str, Any]:
    """By the name of their Deployment or CronJob."""
    specs = {
        each["metadata"]["name"]: each["spec"]
        for each in objects
        if each["kind"] in ("Deployment", "CronJob")
    }
    return {
        name: (spec["jobTemplate"]["spec"] if "jobTemplate" in spec else spec)["template"]
        for name, spec in specs.items()
    }


def pod_container(
    name: str, pod: dict[str, Any], sources: Mapping[str, Mapping[str, str]], claims: Mapping[str, Path]
) -> Container:
    """`sources` has the data of each ConfigMap and Secret, and `claims` a folder for each volume claim."""
    (container,) = pod["containers"]
    environment: dict[str, str] = {}
    for source in container["envFrom"]:
        environment |= sources[(source.get("configMapRef") or source["secretRef"])["name"]]
    for variable in container.get("env", []):
        secret = variable["valueFrom"]["secretKeyRef"]
        environment[variable["name"]] = sources[secret["name"]][secret["key"]]

    def expand(word: str) -> str:
        return re.sub(r"\$\((\w+)\)", lambda found: environment.get(found[1], found[0]), word)

    words = [*container.get("command", entrypoint()), *container.get("args", [])]
    folders = {
        volume["name"]: claims[volume["persistentVolumeClaim"]["claimName"]]
        for volume in pod["volumes"]
        if "persistentVolumeClaim" in volume
    }
    mounts = {
        each["mountPath"]: folders[each["name"]]
        for each in container["volumeMounts"]
        if each["name"] in folders
    }
    return Container(name, list(map(expand, words)), environment, mounts)
