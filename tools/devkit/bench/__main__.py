"""Times Precast beside ONNX Runtime, and fails if it misses the required figures."""

import argparse
import itertools
import sys

from devkit import binaries, checkout, cross
from devkit.bench import report, requirements
from devkit.bench.engines import PRECISIONS, Cell, OnnxRuntime, Precast
from devkit.bench.rounds import time_cells
from devkit.models import store
from devkit.models.catalog import BENCHMARKED, RECIPES

DIRECTORY = checkout.BUILD / "bench"


def main() -> int:
    options = _parse_arguments()
    combinations = itertools.product(options.models, options.precisions, options.threads)
    cells = [Cell(*combination) for combination in combinations]
    DIRECTORY.mkdir(parents=True, exist_ok=True)
    precast = Precast(DIRECTORY)
    timings = time_cells(
        cells,
        precast,
        [OnnxRuntime()],
        inputs=min(store.samples("evaluation").glob("*.npz")),
        rounds=options.rounds,
        runs=options.runs,
    )
    builds = itertools.product(requirements.MAX_CODE_BYTES, ["load", "loadLinked"])
    sizes = {build: cross.measure(*build) for build in builds}
    print(
        report.setting(options.rounds, options.runs),
        report.latencies(timings),
        report.compile_costs(precast.compile_costs),
        report.code_sizes(sizes),
        sep="\n\n",
        flush=True,
    )

    shortfalls = requirements.shortfalls(timings, precast.compile_costs)
    shortfalls += requirements.size_shortfalls(sizes)
    for shortfall in shortfalls:
        print(f"error: {shortfall}", file=sys.stderr)
    return 1 if shortfalls else 0


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tools/dev bench",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    fixed_shape = [name for name, recipe in RECIPES.items() if not recipe.legacy_exporter]
    add = parser.add_argument
    add(
        "--models",
        nargs="+",
        choices=fixed_shape,
        default=list(BENCHMARKED),
        metavar="NAME",
        help="any of %(choices)s",
    )
    add("--precisions", nargs="+", choices=PRECISIONS, default=PRECISIONS, help="what to time")
    add("--threads", nargs="+", type=_positive, default=[1, 2], metavar="N", help="thread counts")
    add("--rounds", type=_positive, default=5, metavar="N", help="turns that each engine takes")
    add("--runs", type=_positive, default=20, metavar="N", help="timed inferences in each turn")
    return parser.parse_args()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a positive integer, found {text!r}")
    return int(text)


if __name__ == "__main__":
    binaries.exit_with(main)
