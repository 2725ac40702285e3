"""Simulated click logs, from the shared folder's generator."""

from pathlib import Path

from benchmarks.measuring import run

CLICKS_PER_QUERY = 10


def click_log(shared: Path, folder: Path, clicks: int, queries: int | None = None, seed: int = 0) -> Path:
    """Made in `folder`, unless it is there already."""
    queries = queries or clicks // CLICKS_PER_QUERY
    path = folder / f"clicks-{clicks}-{queries}-{seed}.jsonl"
    if not path.exists():
        draft = path.with_suffix(".part")
        run(shared / "tools/make_click_log.py", clicks, queries, seed, output=draft)
        draft.rename(path)
    return path
