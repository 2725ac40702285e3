import argparse
import compileall
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import get_args

from benchmarks import surface
from benchmarks.surface.cases import Case, Interface, Language, Size, Store, cases_of
from benchmarks.surface.features import FEATURES
from benchmarks.surface.interfaces import measure
from benchmarks.surface.stage import Stage
from benchmarks.surface.table import COLUMNS, Table, line

PACKAGES = ("conceptmine", "streaming", "discovery", "tagger", "miner", "benchmarks")
FILTERS = {"interface": Interface, "store": Store, "language": Language, "size": Size}


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.surface",
        description=surface.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("shared", type=Path, help="the folder that holds tools/ and data/")
    several = {"nargs": "+", "action": "extend"}
    parser.add_argument("--feature", **several, metavar="NAME", help="a feature's name, or how it begins")
    for name, values in FILTERS.items():
        parser.add_argument(f"--{name}", **several, choices=get_args(values))
    parser.add_argument("--neural", action="store_true", help="also run generate and triples")
    parser.add_argument("--cpu", action="store_true", help="compare CPU times, as on a busy machine")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="write the table there too")
    parser.add_argument("--seed", type=int, default=0, help="of the inputs")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep inputs and libraries for next time")
    return parser


def is_chosen(case: Case, arguments: argparse.Namespace) -> bool:
    filters = {name: getattr(arguments, name) for name in FILTERS}
    return (
        case.feature.name.startswith(tuple(arguments.feature or [""]))
        and (arguments.neural or not case.feature.neural)
        and all(getattr(case, name) in values for name, values in filters.items() if values)
    )


def main() -> None:
    arguments = parser().parse_args()
    cases = [case for each in FEATURES.values() for case in cases_of(each) if is_chosen(case, arguments)]
    if not cases:
        sys.exit(f"No case fits these filters. The features are: {'; '.join(FEATURES)}.")
    # As pip does when it installs. Otherwise each start may pay for compiling.
    for package in PACKAGES:
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=2)
    table, failures = Table(by_cpu=arguments.cpu), 0
    print(line(list(COLUMNS)))
    with ExitStack() as resources:
        kept = arguments.keep or Path(resources.enter_context(tempfile.TemporaryDirectory()))
        kept.mkdir(parents=True, exist_ok=True)
        stage = Stage(arguments.shared.resolve(), kept.resolve(), arguments.seed, resources)
        for result in measure(cases, stage):
            print(line(table.add(result)), flush=True)
            failures += result.cost is None
    if arguments.markdown:
        arguments.markdown.write_text(table.markdown(cases), "utf-8")
    if failures:
        sys.exit(f"{failures} of {len(cases)} cases failed.")


if __name__ == "__main__":
    main()
