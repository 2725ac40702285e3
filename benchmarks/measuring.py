"""What a piece of work costs: its time on the clock, its CPU time and its peak memory. For Linux."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

# A process's peak memory starts at its parent's, so a process that holds nothing starts it.
LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.executable, [sys.executable, *sys.argv[2:]], os.environ), 0)
with open(sys.argv[1], "w") as file:
    print([time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10], file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""
# What `clear_refs` takes to set a process's peak memory back to its present size.
RESET_PEAK = "5"


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: int


@dataclass(frozen=True)
class Outcome:
    cost: Cost
    status: int
    messages: str


class Failed(Exception):
    """The work did not get done, so its cost means nothing."""


def attempt(*arguments: object, output: Path | str = os.devnull, folder: Path | None = None) -> Outcome:
    """Run Python in a process of its own, start-up included."""
    with Path(output).open("wb") as results, tempfile.NamedTemporaryFile() as figures:
        command = [sys.executable, "-I", "-S", "-c", LAUNCHER, figures.name, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=results, stderr=subprocess.PIPE, text=True
        )
        return Outcome(Cost(*json.load(figures)), done.returncode, done.stderr)


def run(*arguments: object, output: Path | str = os.devnull, folder: Path | None = None) -> Cost:
    """As `attempt`, for a process that must succeed."""
    outcome = attempt(*arguments, output=output, folder=folder)
    if outcome.status:
        raise Failed(outcome.messages.strip() or f"The process ended with status {outcome.status}.")
    return outcome.cost


def timed(work: Callable[[], object], worker: int | None = None) -> Cost:
    """Call `work`. The CPU time and the memory are those of the process `worker`, by default this one."""
    worker = worker or os.getpid()
    Path(f"/proc/{worker}/clear_refs").write_text(RESET_PEAK)
    cpu_started, started = cpu_seconds(worker), time.perf_counter()
    work()
    seconds, cpu = time.perf_counter() - started, cpu_seconds(worker) - cpu_started
    peak = Path(f"/proc/{worker}/status").read_text().partition("VmHWM:")[2].split()[0]
    return Cost(seconds, cpu, int(peak) >> 10)


def cpu_seconds(process: int) -> float:
    """Of all its threads, and of its children that have ended."""
    # The clock of `clock_getcpuclockid`, which Python does not offer. /proc counts only in ticks of 10 ms.
    own = time.clock_gettime(~process << 3 | 2)
    childrens_ticks = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[13:15]
    return own + sum(map(int, childrens_ticks)) / os.sysconf("SC_CLK_TCK")


def median(costs: Iterable[Cost]) -> Cost:
    ordered = sorted(costs)
    return ordered[len(ordered) // 2]


def report(name: str, cost: Cost) -> Cost:
    print(
        f"{name:<46}{cost.seconds:8.2f} s {cost.cpu_seconds:8.2f} s of CPU {cost.megabytes:6,} MB", flush=True
    )
    return cost
