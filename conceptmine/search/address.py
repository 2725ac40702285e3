"""Where a search server is, and how to prove who we are. No text made here holds a secret."""

import base64
import re
import ssl
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit

from miner.errors import ConceptMineError

DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Access:
    api_key: str | None = field(default=None, repr=False)
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_file: Path | None = None
    settings_prefix: str = field(default="store", compare=False)
    """Names the settings that these came from, for messages."""

    def setting(self, name: str) -> str:
        return f"CONCEPTMINE_{self.settings_prefix}_{name}".upper()

    def headers(self) -> dict[str, str]:
        if self.api_key and self.username:
            raise ConceptMineError(f"Give {self.setting('api_key')} or a user name, not both.")
        if self.api_key:
            return {"authorization": f"ApiKey {self._checked_key(self.api_key.strip())}"}
        if self.username:
            pair = f"{self.username}:{self.password or ''}".encode(errors="surrogateescape")
            return {"authorization": f"Basic {base64.b64encode(pair).decode()}"}
        if self.password:
            raise ConceptMineError(f"There is a password but no user name. Set {self.setting('username')}.")
        return {}

    def tls_context(self) -> ssl.SSLContext:
        """Checks certificates and host names, against `ca_file` or else the system's authorities."""
        try:
            context = ssl.create_default_context(cafile=self.ca_file)
        except OSError as error:
            cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
            raise ConceptMineError(f"Cannot use the CA file {self.ca_file}: {cause}.") from None
        # Python 3.13 would refuse an authority that names no key usage, which is common in private ones.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        return context

    def _checked_key(self, key: str) -> str:
        # The HTTP library would quote a malformed header in its error.
        if not re.fullmatch(r"[\w+/=-]+", key, re.ASCII):
            raise ConceptMineError(f"{self.setting('api_key')} must be the key in its `encoded` form.")
        return key


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int
    path: str
    """Empty, or starts with a slash and ends without one."""
    access: Access

    @classmethod
    def parse(cls, url: str, access: Access) -> Self:
        """A user name and password in the URL take the place of the credentials in `access`."""
        malformed = ConceptMineError(
            "A search server's URL looks like https://host:9200/name. In a password there, write "
            f"/ ? # as %2F %3F %23, or set {access.setting('password')} instead."
        )
        try:
            parts = urlsplit(url.strip())
            port = parts.port or DEFAULT_PORTS.get(parts.scheme)
        except ValueError:
            raise malformed from None
        has_stray_parts = parts.query or parts.fragment or "@" in parts.path
        if parts.scheme not in DEFAULT_PORTS or not parts.hostname or port is None or has_stray_parts:
            raise malformed
        if parts.username:
            password = access.password if parts.password is None else unquote(parts.password)
            access = replace(access, api_key=None, username=unquote(parts.username), password=password)
        return cls(parts.scheme, parts.hostname, port, parts.path.rstrip("/"), access)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}{self.path}"

    def split_name(self) -> tuple[Self, str]:
        """The server's own address, and the last part of the path."""
        path, _, name = self.path.rpartition("/")
        return replace(self, path=path), unquote(name)

    def borrowing_access(self, other: "Address") -> Self:
        """With what it lacks of the other's access. One server's credentials are never shown to another."""
        if (self.scheme, self.host, self.port) != (other.scheme, other.host, other.port):
            return self
        access = self.access if self.access.headers() else other.access
        return replace(self, access=replace(access, ca_file=self.access.ca_file or other.access.ca_file))


class StoreUrl(str):
    """Goes wherever the path of a store does. Its text is safe to print, and its secrets travel beside it."""

    address: Address

    @classmethod
    def of(cls, address: Address) -> Self:
        url = cls(address)
        url.address = address
        return url
