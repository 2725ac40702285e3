"""A store in a file."""

import os
import shutil
import stat
from pathlib import Path

from conceptmine.checks.check import Check, Checks
from conceptmine.checks.contents import check_contents
from conceptmine.settings import Settings
from conceptmine.storage import open_store
from conceptmine.storage.mounts import is_on_network
from conceptmine.storage.sqlite_file import check_path, is_blank

# The log of one large batch takes about this much.
LITTLE_ROOM_BYTES = 1 << 30


def check_sqlite_store(settings: Settings, *, is_streamed: bool) -> Checks:
    path = Path(settings.store).expanduser()
    check_path(path)
    path = path.resolve()
    # Even a reader writes: SQLite keeps its log and its locks in files beside the store.
    needed = [path.parent, path, Path(f"{path}-wal"), Path(f"{path}-shm")]
    if barred := [each for each in needed if each.exists() and not os.access(each, os.R_OK | os.W_OK)]:
        yield Check("store", "fix", f"Let this user read and write {barred[0]}, or name another --store.")
        return
    if is_on_network(path):
        advice = "A local disk or a search server is faster, and needs no trust in the network's locks."
        yield Check("store", "note", f"{path.parent} is on a network file system. {advice}")
    if is_blank(path):
        yield Check("store", "ok", f"{settings.store} does not exist yet. The first write makes it.")
    else:
        with open_store(path) as store:
            yield from check_contents(store, settings, is_streamed=is_streamed)
        if path.stat().st_mode & stat.S_IROTH:
            advice = f"It holds users' queries: run chmod o-rwx {path}"
            yield Check("store", "note", f"Every user of this machine may read the file. {advice}")
    if (free := shutil.disk_usage(path.parent).free) < LITTLE_ROOM_BYTES:
        yield Check("store", "note" if free else "fix", f"Only {free >> 20:,} MB are free in {path.parent}.")
