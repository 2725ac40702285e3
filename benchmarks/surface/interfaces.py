"""Running cases through each interface. Each function yields its results as they come."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from multiprocessing import get_context
from pathlib import Path

from benchmarks.measuring import Cost, run, timed
from benchmarks.service import EMPTY, Client, serving
from benchmarks.surface import references
from benchmarks.surface.cases import SIZES, Case, Job
from benchmarks.surface.features import FEATURES
from benchmarks.surface.stage import Stage, command

# The folders of an absolute path, which are this machine's own business.
FOLDERS = re.compile(r"(?<![\w:/])/(?:[\w.@-]+/)+")
STORES_NOTHING_OVER_HTTP = {"tag"}


@dataclass(frozen=True)
class Result:
    case: Case
    cost: Cost | None = None
    """None if the case failed."""
    against: str = ""
    its_cost: Cost | None = None


def measure(cases: list[Case], stage: Stage) -> Iterator[Result]:
    ways = {"cli": as_commands, "python": as_calls, "http": as_requests, "kafka": as_commands}
    for interface, way in ways.items():
        yield from way([case for case in cases if case.interface == interface], stage)


def as_commands(cases: list[Case], stage: Stage) -> Iterator[Result]:
    def costs(case: Case) -> tuple[Cost, Cost]:
        ours = command(getattr(case.feature, case.interface), stage.job(case))
        job = json.dumps(vars(stage.job_beside(case)))
        return ours, run("-m", references.__name__, case.reference.function, job)

    return (_result(case, case.reference.name, costs) for case in cases)


def as_calls(cases: list[Case], stage: Stage) -> Iterator[Result]:
    """A feature has one process for all its sizes, smallest first, so its memory is no other feature's."""

    def costs(case: Case) -> tuple[Cost, Cost]:
        feature, function = case.feature.name, case.reference.function
        if (feature, case.store) not in warm or case.feature.has_engine:
            small = case if case.feature.has_engine else replace(case, size=case.feature.sizes[0])
            ours.submit(_call, feature, stage.job(small, warming_up=True)).result()
        if (function, case.language) not in warm:
            theirs.submit(_refer, function, stage.job_beside(case, warming_up=True)).result()
        warm.update([(feature, case.store), (function, case.language)])
        cost = ours.submit(_call, feature, stage.job(case)).result()
        return cost, theirs.submit(_refer, function, stage.job_beside(case)).result()

    warm: set[tuple[str, str]] = set()
    with _process() as theirs:
        for (name, _), group in groupby(cases, lambda case: (case.feature.name, case.language)):
            warm -= {pair for pair in warm if pair[0] == name}
            with _process() as ours:
                yield from (_result(case, case.reference.name, costs) for case in group)


def as_requests(cases: list[Case], stage: Stage) -> Iterator[Result]:
    """A library has one server. What writes comes last, since it sets off work in the background."""

    def library(case: Case) -> tuple[str, str, int]:
        return case.store, case.language, SIZES.index(case.library_size)

    def costs(client: Client, case: Case) -> tuple[Cost, Cost]:
        # A decision cannot be made twice, so it has no warm-up.
        if case.feature.input or not case.feature.writes:
            client.send_all(case.feature.http(stage.job_beside(case, warming_up=True))[:1])
        requests = case.feature.http(stage.job_beside(case))
        floor = timed(partial(client.send_all, [(EMPTY, body) for _, body in requests]), client.process)
        return timed(partial(client.send_all, requests), client.process), floor

    for _, group in groupby(sorted(cases, key=library), library):
        ordered = sorted(
            group, key=lambda case: case.feature.writes and case.feature.name not in STORES_NOTHING_OVER_HTTP
        )
        with serving(stage.store(ordered[0], own=True)) as client:
            client.wait_until_at_rest()
            yield from (_result(case, "empty endpoint", partial(costs, client)) for case in ordered)


def _result(case: Case, against: str, costs: Callable[[Case], tuple[Cost, Cost]]) -> Result:
    try:
        ours, theirs = costs(case)
    except Exception as error:  # One case must not cost the rest of a long run.
        cause = FOLDERS.sub("", f"{type(error).__name__}: {error}")
        print(f"{case.feature.name} failed with {cause}", file=sys.stderr)
        return Result(case)
    return Result(case, ours, against, theirs)


def _process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"), initializer=_silence)


def _silence() -> None:
    """Peers print their progress, and the paths of their caches."""
    sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115


def _call(feature: str, job: Job) -> Cost:
    return timed(partial(FEATURES[feature].python, job))


def _refer(function: str, job: Job) -> Cost:
    return timed(partial(getattr(references, function), job))
