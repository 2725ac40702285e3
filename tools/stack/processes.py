"""A container as a local process: the same command and variables, with local addresses and folders."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from tools.servers import free_port
from tools.servers.server import HOST, SHOWN_LOG_LINES
from tools.stack.image import stages
from tools.stack.manifests import Container
from tools.streams import PATIENCE_SECONDS, get, wait_until

EVERY_ADDRESS = "0.0.0.0"


def rewrite(text: str, local: Mapping[str, str]) -> str:
    """Replace whole words and paths, the longest first."""
    choices = "|".join(map(re.escape, sorted(local, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)({choices})(?!\w)", lambda found: local[found[0]], text)


class Process:
    def __init__(
        self, container: Container, image: Mapping[str, str], hosts: Mapping[str, str], folder: Path
    ) -> None:
        """`image` is the image's environment, and `hosts` has the local address for each `service:port`."""
        self.container = container
        self._ports = {port: str(free_port()) for port in dict(stages()[-1])["EXPOSE"].split()}
        mounts = {target: str(source) for target, source in container.mounts.items()}
        self._local = {EVERY_ADDRESS: HOST, **self._ports, **hosts, **mounts}
        self.home, scratch, self.log = folder / "home", folder / "tmp", folder / "output.log"
        """`home` is also the working folder. A container could write to neither."""
        self.home.mkdir()
        scratch.mkdir()
        own = {name: rewrite(value, self._local) for name, value in container.environment.items()}
        self._environment = {**image, "HOME": str(self.home), "TMPDIR": str(scratch), **own}
        with self.log.open("wb") as log:
            self._process = self._spawn(container.command, log.fileno())

    def address(self, port: int) -> str:
        """What stands for this port of the container."""
        return f"{HOST}:{self._ports[str(port)]}"

    def wait_until_healthy(self) -> None:
        def is_healthy() -> bool:
            self.require_running()
            return self._spawn(self.container.health_check, subprocess.DEVNULL).wait() == 0

        wait_until(is_healthy, f"{self.container.name} is healthy", pause=1)

    def wait_for_page(self, port: int, path: str) -> None:
        def answers() -> bool:
            self.require_running()
            return get(int(self._ports[str(port)]), path)[0] == 200

        wait_until(answers, f"{self.container.name} answers at {path}")

    def require_running(self) -> None:
        if self._process.poll() is not None:
            raise self._failure()

    def finish(self) -> str:
        """Wait for it to end well, and return what it printed."""
        if self._process.wait(PATIENCE_SECONDS):
            raise self._failure()
        return self.log.read_text()

    def terminate(self) -> None:
        self._process.terminate()

    def kill(self) -> None:
        """With its children, as when a container goes."""
        if self._process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _spawn(self, command: list[str], output: int) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [rewrite(word, self._local) for word in command],
            cwd=self.home,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )

    def _failure(self) -> RuntimeError:
        lines = self.log.read_text().splitlines()[-SHOWN_LOG_LINES:]
        return RuntimeError(
            "\n".join([f"{self.container.name} ended with {self._process.returncode}:", *lines])
        )
