"""The life of a server process: configure, start, wait for an answer, stop, clean up."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Self

HOST = "127.0.0.1"
# Generous, for a JVM that shares two cores with other work.
START_SECONDS = 300
STOP_SECONDS = 60
POLL_SECONDS = 0.2
SHOWN_LOG_LINES = 40
# A short run starts sooner with the quick compiler alone. Benchmarks ask for `tuned_for_speed`.
QUICK_START = ("-XX:TieredStopAtLevel=1",)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


class Server(ABC):
    """Runs within a `with` block. Its port and its data last through `stop`, `start` and `restart`."""

    def __init__(self, settings: dict[str, str] | None = None, *, tuned_for_speed: bool = False) -> None:
        """`settings` go into the server's own configuration file, and override ours."""
        self.settings = settings or {}
        self.java_options = () if tuned_for_speed else QUICK_START
        self.port = free_port()
        self._process: subprocess.Popen[bytes] | None = None

    @property
    @abstractmethod
    def address(self) -> str:
        """What a client is given."""

    @classmethod
    @abstractmethod
    def install(cls) -> Path:
        """Download the server unless it is in the cache, and return its folder there."""

    @abstractmethod
    def configure(self) -> None:
        """Fill `self.folder`, once, before the first start."""

    @abstractmethod
    def command(self) -> list[str | Path]: ...

    @abstractmethod
    def answers(self) -> bool: ...

    def environment(self) -> dict[str, str]:
        return {}

    def __enter__(self) -> Self:
        self.install()
        self.folder = Path(tempfile.mkdtemp(prefix=f"conceptmine-{type(self).__name__.lower()}-"))
        try:
            self.configure()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        """Returns once the server answers. Starting a running server does nothing."""
        if self._process is not None:
            return
        self._process = self._spawn(self.command())
        deadline = time.monotonic() + START_SECONDS
        while not self.answers():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise self._failure("did not start")
            time.sleep(POLL_SECONDS)

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        process.terminate()
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()

    def restart(self) -> None:
        self.stop()
        self.start()

    def run_tool(self, command: list[str | Path]) -> None:
        """Run one of the server's own programs to its end, as the server's user."""
        if self._spawn(command).wait():
            raise self._failure("could not be set up")

    def latest_output(self) -> str:
        """What the server has printed since it was last started."""
        return (self.folder / "output.log").read_text(errors="replace")

    def _spawn(self, command: list[str | Path]) -> subprocess.Popen[bytes]:
        with (self.folder / "output.log").open("wb") as log:
            return subprocess.Popen(
                command,
                cwd=self.folder,
                env={"PATH": os.defpath, "LANG": "C.UTF-8", **self.environment()},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **self._give_to_unprivileged_user(),
            )

    def _give_to_unprivileged_user(self) -> dict[str, Any]:
        """Search servers refuse to run as root. Returns the options of `Popen` that change the user."""
        if os.geteuid() != 0:
            return {}
        nobody = pwd.getpwnam("nobody")
        for path in [self.folder, *self.folder.rglob("*")]:
            os.chown(path, nobody.pw_uid, nobody.pw_gid, follow_symlinks=False)
        return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def _failure(self, what: str) -> RuntimeError:
        lines = self.latest_output().splitlines()
        return RuntimeError("\n".join([f"{type(self).__name__} {what}:", *lines[-SHOWN_LOG_LINES:]]))
