"""One Kafka broker that is its own controller."""

from pathlib import Path

from tools.servers.downloads import java_home, maven_jars
from tools.servers.server import HOST, Server, free_port

ARTIFACTS = ("org.apache.kafka:kafka_2.13:4.1.1", "org.slf4j:slf4j-simple:1.7.36")
CLUSTER_ID = "Y29uY2VwdG1pbmUtdGVzdA"
STARTED = "Kafka Server started"
SINGLE_NODE = {
    "node.id": "1",
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "offsets.topic.replication.factor": "1",
    "offsets.topic.num.partitions": "1",
    "transaction.state.log.replication.factor": "1",
    "transaction.state.log.min.isr": "1",
    "transaction.state.log.num.partitions": "1",
    # Tests should not wait for members to gather, nor long for a frozen one to be dropped.
    "group.initial.rebalance.delay.ms": "0",
    "group.min.session.timeout.ms": "1000",
    "log.cleaner.dedupe.buffer.size": str(2**23),
}


class Kafka(Server):
    """`listeners` adds to the plain one, as in `{"SASL_SSL": free_port()}`, with `settings` to match."""

    def __init__(
        self,
        settings: dict[str, str] | None = None,
        *,
        listeners: dict[str, int] | None = None,
        tuned_for_speed: bool = False,
    ) -> None:
        super().__init__(settings, tuned_for_speed=tuned_for_speed)
        self.listeners = {"PLAINTEXT": self.port, **(listeners or {})}

    @property
    def address(self) -> str:
        return f"{HOST}:{self.port}"

    @classmethod
    def install(cls) -> Path:
        java_home()
        return maven_jars(*ARTIFACTS)

    def configure(self) -> None:
        controller = f"{HOST}:{free_port()}"
        listeners = ",".join(f"{protocol}://{HOST}:{port}" for protocol, port in self.listeners.items())
        settings = {
            **SINGLE_NODE,
            "listeners": f"{listeners},CONTROLLER://{controller}",
            "advertised.listeners": listeners,
            "listener.security.protocol.map": ",".join(
                ["CONTROLLER:PLAINTEXT", *(f"{protocol}:{protocol}" for protocol in self.listeners)]
            ),
            "controller.quorum.bootstrap.servers": controller,
            "log.dirs": str(self.folder / "data"),
            **self.settings,
        }
        self.format(settings, "--standalone", "--cluster-id", CLUSTER_ID)

    def format(self, settings: dict[str, str], *options: str) -> None:
        lines = [f"{name}={value}\n" for name, value in settings.items()]
        (self.folder / "server.properties").write_text("".join(lines))
        self.run_tool(self._java("kafka.tools.StorageTool", "format", "-c", "server.properties", *options))

    def command(self) -> list[str | Path]:
        return self._java("kafka.Kafka", "server.properties")

    def answers(self) -> bool:
        # The port opens before the broker serves requests, so only its log tells.
        return STARTED in self.latest_output()

    def _java(self, *arguments: str) -> list[str | Path]:
        options = ["-Xmx384m", "-XX:+UseSerialGC", *self.java_options]
        return [java_home() / "bin" / "java", *options, "-cp", self.install() / "*", *arguments]
