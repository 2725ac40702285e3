"""Elasticsearch and OpenSearch, each as a single node."""

import base64
import hashlib
import json
import secrets
import shutil
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any, ClassVar

from tools.servers.downloads import JAVA, conda_environment, java_home, maven_archive
from tools.servers.server import HOST, Server, free_port

# The real server with security, but without its other modules: no scripts, no language analysers.
ELASTICSEARCH = "org.elasticsearch.distribution.integ-test-zip:elasticsearch:9.2.0"
OPENSEARCH = "opensearch=3.5.0"
HEAP = ("-Xms512m", "-Xmx512m")
REQUEST_SECONDS = 120
HASH_ROUNDS = 1_000


class SearchServer(Server):
    program: ClassVar[str]
    variable_prefix: ClassVar[str]

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.port}"

    def request(self, method: str, path: str, body: Any = None) -> Any:
        """Call the REST API without the product's clients. A list is sent as the lines of a bulk request."""
        lines = body if isinstance(body, list) else [body]
        content = None if body is None else "".join(f"{json.dumps(line)}\n" for line in lines)
        connection = self._connect()
        try:
            connection.request(method, path, content, self._headers())
            response = connection.getresponse()
            reply = response.read().decode()
        finally:
            connection.close()
        if response.status >= 300:
            raise HTTPException(f"{method} {path} gave {response.status}: {reply}")
        return json.loads(reply)

    @contextmanager
    def scratch_name(self) -> Iterator[tuple[str, str]]:
        """A new name for an index or a store, and its URL. Indexes that start with it are deleted after."""
        name = f"test-{secrets.token_hex(4)}"
        yield name, f"{self.address}/{name}"
        self.request("DELETE", f"/{name}*")

    def configure(self) -> None:
        # The server wants to write in its home, so each run has its own, with links to the large parts.
        installed = self.install()
        for name in ("bin", "config"):
            shutil.copytree(installed / name, self.folder / name)
        for name in ("lib", "modules", "agent"):
            if (installed / name).exists():
                (self.folder / name).symlink_to(installed / name)
        for name in ("plugins", "logs", "tmp"):
            (self.folder / name).mkdir()
        settings = self._own_settings() | self.settings
        (self.folder / "config" / f"{self.program}.yml").write_text(json.dumps(settings))

    def command(self) -> list[str | Path]:
        return [self.folder / "bin" / self.program]

    def environment(self) -> dict[str, str]:
        return {
            f"{self.variable_prefix}_JAVA_HOME": str(java_home()),
            f"{self.variable_prefix}_JAVA_OPTS": " ".join([*HEAP, *self.java_options]),
            f"{self.variable_prefix}_TMPDIR": str(self.folder / "tmp"),
        }

    def answers(self) -> bool:
        try:
            self.request("GET", "/_cluster/health?wait_for_status=yellow&timeout=1s")
        except (OSError, HTTPException):
            return False
        return True

    def _own_settings(self) -> dict[str, str]:
        return {
            "discovery.type": "single-node",
            "network.host": HOST,
            "http.port": str(self.port),
            "transport.port": str(free_port()),
            "action.destructive_requires_name": "false",
            # A developer's disk is often fuller than a server would put up with.
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }

    def _connect(self) -> HTTPConnection:
        return HTTPConnection(HOST, self.port, timeout=REQUEST_SECONDS)

    def _headers(self) -> dict[str, str]:
        return {"Content-Type": "application/json"}


class OpenSearch(SearchServer):
    program = "opensearch"
    variable_prefix = "OPENSEARCH"

    @classmethod
    def install(cls) -> Path:
        java_home()
        return conda_environment(OPENSEARCH, JAVA) / "libexec" / "opensearch"


class Elasticsearch(SearchServer):
    program = "elasticsearch"
    variable_prefix = "ES"

    @classmethod
    def install(cls) -> Path:
        java_home()
        return next(maven_archive(ELASTICSEARCH).glob("elasticsearch-*"))

    def _own_settings(self) -> dict[str, str]:
        return super()._own_settings() | {"xpack.security.enabled": "false"}


class SecureElasticsearch(Elasticsearch):
    """Wants a password, over TLS with a certificate from a private authority.

    It cannot issue API keys: their index needs one of the analysers that this build lacks.
    """

    def __init__(self, roles: dict[str, Any]) -> None:
        """Each role, as in `roles.yml`, gets a user of its name. So does `superuser`, for `request`."""
        super().__init__()
        self.roles = roles
        self.password = secrets.token_hex()

    @property
    def address(self) -> str:
        return f"https://{HOST}:{self.port}"

    @property
    def ca_file(self) -> Path:
        return self.folder / "config" / "ca.pem"

    def configure(self) -> None:
        import trustme

        super().configure()
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        certificate = authority.issue_cert(HOST)
        certificate.private_key_pem.write_to_path(self.folder / "config" / "key.pem")
        certificate.cert_chain_pems[0].write_to_path(self.folder / "config" / "certificate.pem")
        (self.folder / "config" / "roles.yml").write_text(
            "".join(f"{name}: {json.dumps(role)}\n" for name, role in self.roles.items())
        )
        # The server's own tool would start a JVM for each user.
        salt, users = secrets.token_bytes(32), ["superuser", *self.roles]
        digest = hashlib.pbkdf2_hmac("sha512", self.password.encode(), salt, HASH_ROUNDS, 32)
        hashed = (
            f"{{PBKDF2}}{HASH_ROUNDS}${base64.b64encode(salt).decode()}${base64.b64encode(digest).decode()}"
        )
        (self.folder / "config" / "users").write_text("".join(f"{name}:{hashed}\n" for name in users))
        (self.folder / "config" / "users_roles").write_text("".join(f"{name}:{name}\n" for name in users))

    def _own_settings(self) -> dict[str, str]:
        return super()._own_settings() | {
            "xpack.security.enabled": "true",
            "xpack.security.http.ssl.enabled": "true",
            "xpack.security.http.ssl.key": "key.pem",
            "xpack.security.http.ssl.certificate": "certificate.pem",
        }

    def _connect(self) -> HTTPConnection:
        context = ssl.create_default_context(cafile=self.ca_file)
        return HTTPSConnection(HOST, self.port, timeout=REQUEST_SECONDS, context=context)

    def _headers(self) -> dict[str, str]:
        return super()._headers() | signed_in("superuser", self.password)


def signed_in(user: str, password: str) -> dict[str, str]:
    return {"Authorization": f"Basic {base64.b64encode(f'{user}:{password}'.encode()).decode()}"}
