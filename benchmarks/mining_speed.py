"""The time and memory of whole `conceptmine` commands on simulated click logs.

python benchmarks/mining_speed.py SHARED ratio    `mine --out` against the textbook miner (needs jieba)
python benchmarks/mining_speed.py SHARED formats  the same log as JSON Lines, CSV and Parquet
python benchmarks/mining_speed.py SHARED scale    a log against one ten times its size, and then 1,000 more
                                                  clicks into the large store and into an empty one
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.click_logs import click_log
from benchmarks.measuring import Cost, median, report, run

REPEATS = 3


class Bench:
    def __init__(self, shared: Path, scratch: Path, logs: Path, clicks: int) -> None:
        self.shared, self.scratch, self.logs, self.clicks = shared, scratch, logs, clicks

    def log(self, clicks: int, seed: int = 0) -> Path:
        return click_log(self.shared, self.logs, clicks, seed=seed)

    def mine(self, log: Path, store: Path) -> Cost:
        return run("-m", "conceptmine", "--store", store, "mine", log, "--out", self.scratch / "found.jsonl")

    def mine_afresh(self, log: Path) -> Cost:
        """The median of some runs, each into an empty store."""
        costs = []
        for _ in range(REPEATS):
            with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
                costs.append(self.mine(log, Path(folder, "store.db")))
        return median(costs)

    def ratio(self) -> None:
        log, textbook, model = (
            self.log(self.clicks),
            self.shared / "tools/textbook_miner.py",
            self.scratch / "model",
        )
        ours = report(f"conceptmine mine, {self.clicks:,} clicks", self.mine_afresh(log))
        run(textbook, "train", self.shared / "data/uccm/train.jsonl", model)
        theirs = report("textbook_miner.py mine", run(textbook, "mine", model, log))
        print(f"{theirs.seconds / ours.seconds:.1f} times as fast")

    def formats(self) -> None:
        log, csv, parquet = self.log(self.clicks), self.scratch / "log.csv", self.scratch / "log.parquet"
        scan = f"import polars; rows = polars.scan_ndjson({str(log)!r})"
        run("-c", f"{scan}; rows.sink_csv({str(csv)!r}); rows.sink_parquet({str(parquet)!r})")
        for path in (log, csv, parquet):
            report(f"conceptmine mine, {path.suffix}", self.mine_afresh(path))

    def scale(self) -> None:
        store, many = self.scratch / "large.db", 10 * self.clicks
        small = report(f"{self.clicks:,} clicks", self.mine_afresh(self.log(self.clicks)))
        large = report(f"{many:,} clicks", self.mine(self.log(many), store))
        print(
            f"{large.seconds / small.seconds:.1f} times the time; a store of {store.stat().st_size >> 20} MB"
        )

        more = [self.log(1000, seed) for seed in range(1, REPEATS + 1)]
        report("1,000 clicks into an empty store", self.mine_afresh(more[0]))
        report("1,000 clicks into the large store", median(self.mine(log, store) for log in more))
        for name, listed in {"an empty": self.scratch / "empty.db", "the large": store}.items():
            report(
                f"concepts list on {name} store",
                run("-m", "conceptmine", "--store", listed, "concepts", "list"),
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path, help="the folder that holds tools/ and data/")
    parser.add_argument("figure", choices=["ratio", "formats", "scale"])
    parser.add_argument("--clicks", type=int, default=1_000_000)
    parser.add_argument(
        "--logs", type=Path, help="a folder in which to keep the generated logs for next time"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.shared, Path(scratch), arguments.logs or Path(scratch), arguments.clicks)
        getattr(bench, arguments.figure)()


if __name__ == "__main__":
    main()
