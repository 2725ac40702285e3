"""How fast logs are read in each format, and how soon input past the limits is refused.

python benchmarks/reading.py SHARED speed [--clicks N] [--log FILE]
python benchmarks/reading.py SHARED limits
"""

import argparse
import gzip
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.click_logs import click_log
from benchmarks.measuring import attempt, report, timed
from miner.logs import open_logs

REPEATS = 3


def speed(shared: Path, scratch: Path, clicks: int, log: Path | None) -> None:
    log = log or click_log(shared, scratch, clicks)
    pl.scan_ndjson(log).sink_csv(scratch / "clicks.csv")
    pl.scan_ndjson(log).sink_parquet(scratch / "clicks.parquet")
    report_time("polars.read_ndjson alone", lambda: pl.read_ndjson(log).height)
    for path in (log, scratch / "clicks.csv", scratch / "clicks.parquet"):
        report_time(f"open_logs, {path.suffix}", partial(count_clicks, path))


def count_clicks(path: Path) -> int:
    return sum(batch.height for source in open_logs(path) for batch in source.batches())


def report_time(name: str, read: Callable[[], int]) -> None:
    costs = [timed(read) for _ in range(REPEATS)]
    report(f"{name}, best of {REPEATS}", min(costs, key=lambda cost: cost.cpu_seconds))


def limits(scratch: Path) -> None:
    line = scratch / "2 GB line"
    with line.open("wb") as file:
        file.write(b'{"query": "lamps"}\n{"query": "')
        file.truncate(2**31)
    report_refusal(line)
    for name, unit in {"one line": b"a", "blank lines": b"\n", "rows": b'{"query": "lamps"}\n'}.items():
        packed = scratch / f"gzip of 16 GB, {name}"
        packed.write_bytes(gzip.compress(unit * (2**24 // len(unit))) * 1024)
        report_refusal(packed)


def report_refusal(path: Path) -> None:
    outcome = attempt("-m", "conceptmine", "inspect", path.name, folder=path.parent)
    report(path.name, outcome.cost)
    print(f"  {outcome.messages.removeprefix(path.name).strip()[:60] if outcome.status else 'NOT REFUSED'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("figure", choices=["speed", "limits"])
    parser.add_argument("--clicks", type=int, default=1_000_000)
    parser.add_argument("--log", type=Path, help="a log in JSON Lines, to use in place of a new one")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.figure == "speed":
            speed(arguments.shared, Path(scratch), arguments.clicks, arguments.log)
        else:
            limits(Path(scratch))


if __name__ == "__main__":
    main()
