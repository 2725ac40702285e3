"""Results as rows, for a terminal or in Markdown."""

from dataclasses import replace

from benchmarks.measuring import Cost
from benchmarks.surface.cases import Case
from benchmarks.surface.interfaces import Result

# Each heading, with its alignment and width on a terminal.
COLUMNS = {
    "Feature": "<32",
    "Through": "<7",
    "Store": "<6",
    "In": "<2",
    "Input": "<22",
    "Time": ">8",
    "CPU": ">8",
    "MB": ">5",
    "Peer or floor": "<22",
    "Its time": ">8",
    "Ratio": ">7",
    "Growth": ">6",
}


class Table:
    def __init__(self, *, by_cpu: bool) -> None:
        self._by_cpu = by_cpu
        self._results: dict[Case, Result] = {}

    def add(self, result: Result) -> list[str]:
        """Returns its cells. Its growth needs the result on the usual input to be there."""
        self._results[result.case] = result
        return self._cells(result)

    def markdown(self, order: list[Case]) -> str:
        rules = ["---:" if layout.startswith(">") else "---" for layout in COLUMNS.values()]
        rows = [COLUMNS, rules, *(self._cells(self._results[case]) for case in order)]
        return "".join(f"| {' | '.join(cells)} |\n" for cells in rows)

    def _cells(self, result: Result) -> list[str]:
        case, cost = result.case, result.cost
        cells = [case.feature.name, case.interface, case.store, case.language, case.amount]
        if cost is None:
            return [*cells, "FAILED", *[""] * (len(COLUMNS) - len(cells) - 1)]
        usual = self._results.get(replace(case, size="usual")) if case.size == "tenfold" else None
        return [
            *cells,
            _duration(cost.seconds),
            _duration(cost.cpu_seconds),
            f"{cost.megabytes:,}",
            result.against,
            _duration(self._time(result.its_cost)),
            _times(self._time(cost) / self._time(result.its_cost)),
            _times(self._time(cost) / self._time(usual.cost)) if usual and usual.cost else "",
        ]

    def _time(self, cost: Cost) -> float:
        return cost.cpu_seconds if self._by_cpu else cost.seconds


def line(cells: list[str]) -> str:
    return "  ".join(map(format, cells, COLUMNS.values())).rstrip()


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.1f} ms"


def _times(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.1f}" if ratio >= 1 else f"{ratio:.2f}"
