"""`make stack` runs the Compose file's system as local processes, until Ctrl-C. It keeps nothing."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

from tools.servers import CannotInstall
from tools.stack.manifests import DEPLOY, compose_services
from tools.stack.stack import Stack


def main() -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    print("Starting. The first run downloads the servers.", flush=True)
    with suppress(KeyboardInterrupt), Stack(compose_services(DEPLOY / ".env", os.environ)) as stack:
        stack.start_servers()
        stack.start_services({"PATH": f"{Path(sys.executable).parent}:{os.defpath}"})
        places = {
            "API and console": f"{stack.api}, with a token from deploy/.env",
            "Prometheus": stack.prometheus.address,
            "Elasticsearch": f"{stack.elasticsearch.address}, as elastic with the password in deploy/.env",
            "Kafka": stack.kafka.address,
            "Logs": f"{stack.folder}/*/output.log",
        }
        for name, place in places.items():
            print(f"{name:17}{place}")
        print("The sample is being replayed. Ctrl-C stops and deletes it all.", flush=True)
        signal.pause()


if __name__ == "__main__":
    try:
        main()
    except (CannotInstall, RuntimeError, TimeoutError) as error:
        sys.exit(str(error))
