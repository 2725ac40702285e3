import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_case_runs_beside_its_floor_and_no_path_is_printed(tmp_path):
    logs, table = tmp_path / "data" / "logs", tmp_path / "table.md"
    logs.mkdir(parents=True)
    shutil.copy(ROOT / "conceptmine" / "sample" / "clicks.jsonl", logs / "shop-en.clicks.jsonl")
    filters = ["--feature", "inspect", "--interface", "cli", "--language", "en", "--size", "one"]
    command = [sys.executable, "-m", "benchmarks.surface", tmp_path, *filters, "--markdown", table]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)

    headings, _, cells = (line.strip("| ").split(" | ") for line in table.read_text().splitlines())
    row = dict(zip(headings, cells, strict=False))
    assert (row["Feature"], row["Peer or floor"]) == ("inspect", "parsing")
    assert int(row["MB"]) > 0
    assert float(row["Ratio"]) > 0
    assert "/" not in printed.stdout + printed.stderr
