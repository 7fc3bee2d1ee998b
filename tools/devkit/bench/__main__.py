"""Measures Precast beside other engines, and fails if it misses the required figures."""

import argparse
import itertools
import sys

from devkit import binaries, checkout, cross
from devkit.bench import report, requirements
from devkit.bench.accuracy import subjects
from devkit.bench.accuracy.measure import measure
from devkit.bench.accuracy.report import tables
from devkit.bench.accuracy.requirements import shortfalls as accuracy_shortfalls
from devkit.bench.engines import PRECISIONS, Cell, OnnxRuntime, OpenVino, Precast
from devkit.bench.rounds import time_cells
from devkit.models.catalog import BENCHMARKED, RECIPES

DIRECTORY = checkout.BUILD / "bench"
TRANSFORMERS = ["minilm", "vit_base"]


def main() -> int:
    options = _parse_arguments()
    DIRECTORY.mkdir(parents=True, exist_ok=True)
    shortfalls = [found for part in options.parts for found in PARTS[part](options)]
    for shortfall in shortfalls:
        print(f"error: {shortfall}", file=sys.stderr)
    return 1 if shortfalls else 0


def _measure_speed(options: argparse.Namespace) -> list[str]:
    combinations = itertools.product(options.models, options.precisions, options.threads)
    cells = [Cell(*combination) for combination in combinations]
    precast = Precast(DIRECTORY)
    timings = time_cells(
        cells,
        precast,
        [OnnxRuntime(), OpenVino()],
        rounds=options.rounds,
        runs=options.runs,
    )
    _print_paragraphs(
        report.setting(options.rounds, options.runs),
        report.latencies(timings),
        report.load_times(timings),
        report.compile_costs(precast.compile_costs),
    )
    return requirements.shortfalls(timings, precast.compile_costs)


def _measure_size(options: argparse.Namespace) -> list[str]:
    builds = itertools.product(requirements.MAX_CODE_BYTES, ["load", "loadLinked"])
    sizes = {build: cross.measure(*build) for build in builds}
    _print_paragraphs(report.code_sizes(sizes))
    return requirements.size_shortfalls(sizes)


def _measure_accuracy(options: argparse.Namespace) -> list[str]:
    results = [measure(name, DIRECTORY) for name in options.accuracy_models]
    _print_paragraphs(report.versions(), *tables(results))
    return [found for result in results for found in accuracy_shortfalls(result)]


PARTS = {"speed": _measure_speed, "size": _measure_size, "accuracy": _measure_accuracy}


def _print_paragraphs(*paragraphs: str) -> None:
    print(*paragraphs, sep="\n\n", end="\n\n", flush=True)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tools/dev bench",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    fixed_shape = [name for name, recipe in RECIPES.items() if not recipe.legacy_exporter]
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="what to measure")
    add(
        "--models",
        nargs="+",
        choices=[*fixed_shape, *TRANSFORMERS],
        default=[*BENCHMARKED, *TRANSFORMERS],
        metavar="NAME",
        help="what to time: any of %(choices)s",
    )
    add("--precisions", nargs="+", choices=PRECISIONS, default=PRECISIONS, help="what to time")
    add("--threads", nargs="+", type=_positive, default=[1, 2], metavar="N", help="thread counts")
    add("--rounds", type=_positive, default=5, metavar="N", help="turns that each engine takes")
    add("--runs", type=_positive, default=10, metavar="N", help="timed inferences in each turn")
    add(
        "--accuracy-models",
        nargs="+",
        choices=subjects.NAMES,
        default=list(subjects.NAMES),
        metavar="NAME",
        help="what to measure the accuracy of: any of %(choices)s",
    )
    return parser.parse_args()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a positive integer, found {text!r}")
    return int(text)


if __name__ == "__main__":
    binaries.exit_with(main)
