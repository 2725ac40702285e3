"""`python -m tools.servers elasticsearch kafka` runs real servers until Ctrl-C."""

import argparse
import signal
import sys
from contextlib import ExitStack, suppress

from tools.servers import SERVERS, CannotInstall


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.servers", description=__doc__)
    parser.add_argument("names", nargs="+", choices=SERVERS)
    parser.add_argument("--download", action="store_true", help="fill the cache, and start nothing")
    arguments = parser.parse_args()
    for name in arguments.names:
        SERVERS[name].install()
    if arguments.download:
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as running:
        for name in arguments.names:
            print(name, running.enter_context(SERVERS[name]()).address, flush=True)
        signal.pause()


if __name__ == "__main__":
    try:
        main()
    except CannotInstall as error:
        sys.exit(str(error))
