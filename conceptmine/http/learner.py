"""Learns a snapshot in another process, which leaves it in the store. Python runs one thread at a time."""

import os
import subprocess
import sys
from pathlib import Path

import msgspec

from conceptmine.search.address import Address, StoreUrl
from conceptmine.storage import open_store
from miner.errors import ConceptMineError
from streaming.snapshot import load_snapshot, stored_snapshot
from streaming.store import Store
from tagger.snapshot import Snapshot

# Requests come first when both want a core.
NICENESS = 10


class Learner:
    def __init__(self, location: str) -> None:
        # It may hold a password, so it goes through a pipe and never on a command line.
        place = location.address if isinstance(location, StoreUrl) else location
        self._place = msgspec.json.encode(place, enc_hook=os.fspath)
        self._process: subprocess.Popen[bytes] | None = None

    def snapshot(self, store: Store) -> Snapshot:
        """One that is no older than this call."""
        command = [sys.executable, "-P", "-m", __name__]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as self._process:
            _, complaint = self._process.communicate(self._place)
        if code := self._process.returncode:
            raise ConceptMineError(
                complaint.decode(errors="replace").strip() or f"Learning ended with {code}."
            )
        return stored_snapshot(store)

    def stop(self) -> None:
        if self._process:
            self._process.kill()


def _learn() -> None:
    place = msgspec.json.decode(
        sys.stdin.buffer.read(), type=str | Address, dec_hook=lambda _, text: Path(text)
    )
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    try:
        with open_store(place if isinstance(place, str) else StoreUrl.of(place)) as store:
            load_snapshot(store)
    except ConceptMineError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _learn()
