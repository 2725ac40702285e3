"""A broker that wants to know who its clients are, and lets them do only what its ACLs allow."""

import secrets
import time
from pathlib import Path

import trustme
from cryptography.hazmat.primitives import serialization
from kafka import KafkaAdminClient, admin

from tools.servers.kafka import Kafka
from tools.servers.server import HOST, POLL_SECONDS, free_port

SCRAM_MECHANISMS = ("SCRAM-SHA-256", "SCRAM-SHA-512")
PLAIN_USER = "plain"
SCRAM_LOGIN = "org.apache.kafka.common.security.scram.ScramLoginModule required;"


class SecureKafka(Kafka):
    """`sasl_address` takes passwords over TLS, and `certificate_address` client certificates.

    Whoever comes to the plain `address` may do everything.
    """

    def __init__(self) -> None:
        super().__init__(listeners={"SASL_SSL": free_port(), "SSL": free_port()})
        self.password = secrets.token_hex()
        self.sasl_address = f"{HOST}:{self.listeners['SASL_SSL']}"
        self.certificate_address = f"{HOST}:{self.listeners['SSL']}"
        self._authority = trustme.CA()

    @property
    def ca_file(self) -> Path:
        return self.folder / "ca.pem"

    def configure(self) -> None:
        self._authority.cert_pem.write_to_path(self.ca_file)
        issued = self._authority.issue_cert(HOST)
        # Kafka reads keys only in the PKCS #8 form.
        key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None).private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        (self.folder / "broker.pem").write_bytes(key + issued.cert_chain_pems[0].bytes())
        module = "org.apache.kafka.common.security.plain.PlainLoginModule"
        logins = dict.fromkeys(SCRAM_MECHANISMS, SCRAM_LOGIN)
        logins["PLAIN"] = f'{module} required user_{PLAIN_USER}="{self.password}";'
        self.settings = {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": "broker.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": "ca.pem",
            "ssl.principal.mapping.rules": "RULE:^.*CN=([^,]*).*$/$1/",
            "listener.name.ssl.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": ",".join(logins),
            **{f"listener.name.sasl_ssl.{name.lower()}.sasl.jaas.config": logins[name] for name in logins},
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
        }
        super().configure()

    def add_user(self, name: str, mechanism: str) -> None:
        """For a SCRAM mechanism, with `password`."""
        with KafkaAdminClient(bootstrap_servers=self.address) as client:
            credential = admin.UserScramCredentialUpsertion(name, mechanism, self.password)
            client.alter_user_scram_credentials([credential])
            while client.describe_user_scram_credentials([name])[name]["error"]:
                time.sleep(POLL_SECONDS)

    def certify(self, name: str, folder: Path) -> tuple[Path, Path]:
        """The files of a new certificate for a user, and of its key."""
        issued = self._authority.issue_cert(f"{name}.invalid", common_name=name)
        issued.cert_chain_pems[0].write_to_path(folder / "client.pem")
        issued.private_key_pem.write_to_path(folder / "client.key")
        return folder / "client.pem", folder / "client.key"

    def allow(self, user: str, operation: str, kind: str, name: str) -> None:
        """As in `allow("ann", "READ", "TOPIC", "clicks")`."""
        resource = admin.ResourcePattern(admin.ResourceType[kind], name)
        allowed = admin.ACLOperation[operation], admin.ACLPermissionType.ALLOW
        rule = admin.ACL(f"User:{user}", "*", *allowed, resource)
        with KafkaAdminClient(bootstrap_servers=self.address) as client:
            client.create_acls([rule])
            while not client.describe_acls(rule)[0]:
                time.sleep(POLL_SECONDS)
