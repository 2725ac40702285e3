"""Fetching pinned programs into a cache, with `micromamba`, `mvn` and `apt-get`."""

import fcntl
import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

JAVA = "openjdk=25"
MAVEN_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"


class CannotInstall(Exception):
    """A server cannot be had on this machine."""


def cache_folder() -> Path:
    if named := os.environ.get("SERVERS_CACHE"):
        return Path(named).resolve()
    # Root runs the servers as another user, who may be able to read neither the checkout nor root's home.
    if os.geteuid() == 0:
        return Path("/var/cache/conceptmine-servers")
    return Path(__file__).parents[2] / ".cache" / "servers"


def java_home() -> Path:
    return conda_environment(JAVA) / "lib" / "jvm"


def conda_environment(*packages: str) -> Path:
    """A folder with these conda-forge packages, each given as `name=version`."""

    def create(folder: Path) -> None:
        _run("micromamba", "create", "--quiet", "--yes", "--prefix", folder, "-c", "conda-forge", *packages)

    return _cached(packages[0].replace("=", "-"), create)


def maven_jars(*artifacts: str) -> Path:
    """A folder with the jars of these `group:name:version` artifacts and of all that they depend on."""

    def copy(folder: Path) -> None:
        folder.mkdir()
        (folder / "pom.xml").write_text(_project_depending_on(artifacts))
        _maven(folder, "copy-dependencies", "-DincludeScope=runtime")

    return _cached(_folder_name(artifacts[0]), copy)


def maven_archive(artifact: str) -> Path:
    """A folder with the unpacked zip file of this `group:name:version` artifact."""

    def unpack(folder: Path) -> None:
        folder.mkdir()
        _maven(folder, "unpack", f"-Dartifact={artifact}:zip")

    return _cached(_folder_name(artifact), unpack)


def debian_package(package: str) -> Path:
    """A folder with the files of this `name=version` package. It takes no root, and installs nothing."""

    def unpack(folder: Path) -> None:
        lists = folder / "lists"
        (lists / "partial").mkdir(parents=True)
        options = ["-o", f"Dir::State::Lists={lists}", "-o", f"Dir::Cache={lists}"]
        _run("apt-get", *options, "update")
        _run("apt-get", *options, "download", f"{package}*", folder=lists)
        _run("dpkg", "--extract", next(lists.glob("*.deb")), folder)
        shutil.rmtree(lists)

    return _cached(f"debian-{package.replace('=', '-')}", unpack)


def _cached(name: str, fill: Callable[[Path], None]) -> Path:
    """A download that was cut short is made anew, and two processes never make the same one at once."""
    folder, finished = cache_folder() / name, cache_folder() / f"{name}.done"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            fill(folder)
            finished.touch()
    return folder


def _folder_name(artifact: str) -> str:
    return "-".join(artifact.split(":")[1:])


def _project_depending_on(artifacts: tuple[str, ...]) -> str:
    coordinates = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
    itself = coordinates.format("conceptmine", "servers", "1")
    needs = "".join(f"<dependency>{coordinates.format(*name.split(':'))}</dependency>" for name in artifacts)
    return (
        f"<project><modelVersion>4.0.0</modelVersion>{itself}<dependencies>{needs}</dependencies></project>"
    )


def _maven(folder: Path, goal: str, option: str) -> None:
    output = f"-DoutputDirectory={folder}"
    _run("mvn", "--batch-mode", "--quiet", f"{MAVEN_PLUGIN}:{goal}", option, output, folder=folder)


def _run(program: str, *arguments: str | Path, folder: Path | None = None) -> None:
    if shutil.which(program) is None:
        raise CannotInstall(f"{program} is needed to download the server, and is not on the PATH.")
    result = subprocess.run([program, *arguments], cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode:
        raise CannotInstall(f"{program} could not download the server:\n{result.stdout}{result.stderr}")
