"""Real servers on loopback, without Docker: `with Kafka() as broker: print(broker.address)`.

To add one, subclass `Server` and name it in `SERVERS`.
"""

from tools.servers.downloads import CannotInstall
from tools.servers.kafka import Kafka
from tools.servers.kubernetes import Etcd, KubernetesApi
from tools.servers.prometheus import Prometheus
from tools.servers.search import Elasticsearch, OpenSearch, SearchServer, SecureElasticsearch
from tools.servers.server import Server, free_port

SERVERS: dict[str, type[Server]] = {"elasticsearch": Elasticsearch, "opensearch": OpenSearch, "kafka": Kafka}

__all__ = [
    "SERVERS",
    "CannotInstall",
    "Elasticsearch",
    "Etcd",
    "Kafka",
    "KubernetesApi",
    "OpenSearch",
    "Prometheus",
    "SearchServer",
    "SecureElasticsearch",
    "Server",
    "free_port",
]
