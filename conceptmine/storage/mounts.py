"""Whether a file is on another machine's disk."""

from pathlib import Path

MOUNTS = Path("/proc/self/mounts")
NETWORK_KINDS = {
    "nfs",
    "nfs4",
    "cifs",
    "smb3",
    "ceph",
    "lustre",
    "gpfs",
    "afs",
    "fuse.glusterfs",
    "fuse.sshfs",
}


def is_on_network(path: Path) -> bool:
    """Only Linux tells."""
    if not MOUNTS.exists():
        return False
    mounts = (line.split() for line in MOUNTS.read_text(errors="surrogateescape").splitlines())
    kinds = {Path(place.replace(r"\040", " ")): kind for _, place, kind, *_ in mounts}
    nearest = next((place for place in path.resolve().parents if place in kinds), None)
    return nearest is not None and kinds[nearest] in NETWORK_KINDS
