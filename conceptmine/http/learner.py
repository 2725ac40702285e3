"""Learns a snapshot, or derives the hierarchy, in another process. Python runs one thread at a time."""

import os
import subprocess
import sys
from pathlib import Path

import msgspec
import polars as pl

from conceptmine.search.address import Address, StoreUrl
from conceptmine.storage import open_store
from miner.errors import ConceptMineError
from streaming.snapshot import load_snapshot, stored_snapshot
from streaming.store import Store
from streaming.taxonomy import Taxonomy, read_taxonomy
from tagger.snapshot import Snapshot


class Learner:
    def __init__(self, location: str) -> None:
        # It may hold a password, so it goes through a pipe and never on a command line.
        place = location.address if isinstance(location, StoreUrl) else location
        self._place = msgspec.json.encode(place, enc_hook=os.fspath)
        self._process: subprocess.Popen[bytes] | None = None

    def snapshot(self, store: Store) -> Snapshot:
        """One that is no older than this call."""
        self._run("snapshot")
        return stored_snapshot(store)

    def taxonomy(self) -> Taxonomy:
        return Taxonomy(*map(pl.read_ipc, msgspec.msgpack.decode(self._run("taxonomy"))))

    def _run(self, job: str) -> bytes:
        command, pipe = [sys.executable, "-P", "-m", __name__, job], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as self._process:
            result, complaint = self._process.communicate(self._place)
        if code := self._process.returncode:
            raise ConceptMineError(
                complaint.decode(errors="replace").strip() or f"Learning ended with {code}."
            )
        return result

    def stop(self) -> None:
        if self._process:
            self._process.kill()


def _learn() -> None:
    place = msgspec.json.decode(
        sys.stdin.buffer.read(), type=str | Address, dec_hook=lambda _, text: Path(text)
    )
    try:
        with open_store(place if isinstance(place, str) else StoreUrl.of(place)) as store:
            if sys.argv[1] == "snapshot":
                load_snapshot(store)
            else:
                whole = read_taxonomy(store)
                frames = [frame.write_ipc(None).getvalue() for frame in (whole.concepts, whole.edges)]
                sys.stdout.buffer.write(msgspec.msgpack.encode(frames))
    except ConceptMineError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _learn()
