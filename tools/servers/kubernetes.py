"""A Kubernetes API server on its etcd. It judges and keeps objects, but has no node to run a pod."""

import secrets
from pathlib import Path

from tools.servers.downloads import conda_environment
from tools.servers.programs import kubectl, output_of
from tools.servers.server import HOST, Server, free_port


class Etcd(Server):
    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.port}"

    @classmethod
    def install(cls) -> Path:
        return conda_environment("etcd=3.4.16")

    def configure(self) -> None:
        pass

    def command(self) -> list[str | Path]:
        return [
            self.install() / "bin" / "etcd",
            f"--listen-client-urls={self.address}",
            f"--advertise-client-urls={self.address}",
            f"--listen-peer-urls=http://{HOST}:{free_port()}",
        ]

    def answers(self) -> bool:
        return "ready to serve client requests" in self.latest_output()


class KubernetesApi(Server):
    def __init__(self, etcd: Etcd) -> None:
        super().__init__()
        self._etcd = etcd
        self._token = secrets.token_hex()

    @property
    def address(self) -> str:
        return f"https://{HOST}:{self.port}"

    @classmethod
    def install(cls) -> Path:
        kubectl()
        return conda_environment("kubernetes-server=1.34.3")

    def configure(self) -> None:
        import trustme

        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.folder / "ca.pem")
        certificate = authority.issue_cert(HOST)
        certificate.private_key_pem.write_to_path(self.folder / "key.pem")
        certificate.cert_chain_pems[0].write_to_path(self.folder / "certificate.pem")
        (self.folder / "tokens.csv").write_text(f"{self._token},admin,admin,system:masters\n")
        (self.folder / "kubeconfig").touch()

    def command(self) -> list[str | Path]:
        return [
            self.install() / "bin" / "kube-apiserver",
            f"--etcd-servers={self._etcd.address}",
            f"--bind-address={HOST}",
            f"--advertise-address={HOST}",
            f"--secure-port={self.port}",
            # It would refuse to publish an address on loopback.
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--tls-cert-file=certificate.pem",
            "--tls-private-key-file=key.pem",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--service-account-issuer=tests",
            "--service-account-key-file=key.pem",
            "--service-account-signing-key-file=key.pem",
            # No controller makes the account that it would look for.
            "--disable-admission-plugins=ServiceAccount",
        ]

    def answers(self) -> bool:
        try:
            self.kubectl("get", "--raw", "/readyz")
        except RuntimeError:
            return False
        return True

    def stop(self) -> None:
        # It has nothing to save, and would wait for its clients.
        if self._process:
            self._process.kill()
        super().stop()

    def kubectl(self, *arguments: str | Path, manifests: str = "") -> str:
        """A warning is an error. The developer's own clusters are never read or reached."""
        access = [
            f"--kubeconfig={self.folder / 'kubeconfig'}",
            f"--cache-dir={self.folder / 'cache'}",
            f"--server={self.address}",
            f"--certificate-authority={self.folder / 'ca.pem'}",
            f"--token={self._token}",
        ]
        return output_of(kubectl(), *access, "--warnings-as-errors", *arguments, input=manifests)
