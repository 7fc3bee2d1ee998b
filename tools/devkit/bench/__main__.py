"""Measures Precast beside other engines, and fails if it misses the required figures."""

import argparse
import itertools
import sys
from collections.abc import Sequence
from pathlib import Path

from devkit import binaries, checkout, cross
from devkit.bench import calls, chart, record, report, requirements
from devkit.bench.accuracy import subjects
from devkit.bench.accuracy.measure import measure
from devkit.bench.accuracy.report import tables
from devkit.bench.accuracy.requirements import shortfalls as accuracy_shortfalls
from devkit.bench.engines import PRECISIONS, Cell, OnnxRuntime, OpenVino, Precast
from devkit.bench.generation import report as generation_report
from devkit.bench.generation.measure import measure as measure_generation
from devkit.bench.layers import report as layers_report
from devkit.bench.layers.measure import profile_models
from devkit.bench.rounds import Timing, time_cells
from devkit.bench.scaling import report as scaling_report
from devkit.bench.scaling.measure import compare_ranges, compare_settings
from devkit.bench.scaling.requirements import shortfalls as scaling_shortfalls
from devkit.models.catalog import BENCHMARKED, RECIPES

DIRECTORY = checkout.BUILD / "bench"
SPEED_RECORD = DIRECTORY / "speed.json"
OTHERS_RECORD = DIRECTORY / "others.json"
TRANSFORMERS = ["minilm", "vit_base"]
OTHERS = [
    "squeezenet1_1",
    "mobilenet_v3_small",
    "efficientnet_b0",
    "resnext50_32x4d",
    "densenet121",
]


def main() -> int:
    options = _parse_arguments()
    if options.redraw:
        _draw_chart(options.chart)
        return 0
    DIRECTORY.mkdir(parents=True, exist_ok=True)
    precast = Precast(DIRECTORY)
    shortfalls = [found for part in options.parts for found in PARTS[part](options, precast)]
    for shortfall in shortfalls:
        print(f"error: {shortfall}", file=sys.stderr)
    return 1 if shortfalls else 0


def _measure_speed(options: argparse.Namespace, precast: Precast) -> list[str]:
    timings = _time_beside_peers(options.models, options, precast, SPEED_RECORD)
    costs = {key: cost for key, cost in precast.compile_costs.items() if key[0] in options.models}
    _print_paragraphs(
        report.load_times(timings), report.peak_memory(timings), report.compile_costs(costs)
    )
    if options.chart:
        _draw_chart(options.chart)
    return requirements.shortfalls(timings, costs)


def _measure_others(options: argparse.Namespace, precast: Precast) -> list[str]:
    _time_beside_peers(options.other_models, options, precast, OTHERS_RECORD)
    return []


def _time_beside_peers(
    models: Sequence[str], options: argparse.Namespace, precast: Precast, record_file: Path
) -> list[Timing]:
    combinations = itertools.product(models, options.precisions, options.threads)
    cells = [Cell(*combination) for combination in combinations]
    peers = [OnnxRuntime(), OpenVino()]
    timings = time_cells(cells, precast, peers, rounds=options.rounds, runs=options.runs)
    setting = report.setting(options.rounds, options.runs)
    record.save(record_file, setting, timings)
    _print_paragraphs(setting, report.latencies(timings))
    return timings


def _draw_chart(path: Path) -> None:
    path.write_text(chart.draw(record.load(SPEED_RECORD)))


def _measure_layers(options: argparse.Namespace, precast: Precast) -> list[str]:
    rates, profiles = profile_models(
        precast, options.models, options.precisions, rounds=options.rounds, runs=options.runs
    )
    _print_paragraphs(*layers_report.tables(rates, profiles))
    return []


def _measure_scaling(options: argparse.Namespace, precast: Precast) -> list[str]:
    comparisons = compare_settings(
        precast,
        options.models,
        options.precisions,
        options.threads,
        rounds=options.rounds,
        runs=options.runs,
    )
    _print_paragraphs(scaling_report.table(comparisons))
    return scaling_shortfalls(comparisons)


def _measure_ranges(options: argparse.Namespace, precast: Precast) -> list[str]:
    comparisons = compare_ranges(
        DIRECTORY, options.precisions, options.threads, rounds=options.rounds, runs=options.runs
    )
    _print_paragraphs(scaling_report.table(comparisons))
    return scaling_shortfalls(comparisons)


def _measure_generation(options: argparse.Namespace, precast: Precast) -> list[str]:
    figures = measure_generation(DIRECTORY, options.rounds)
    _print_paragraphs(*generation_report.paragraphs(figures))
    return generation_report.shortfalls(figures)


def _measure_calls(options: argparse.Namespace, precast: Precast) -> list[str]:
    extra = calls.measure(DIRECTORY, options.rounds)
    lines = {
        kind: f"A call with two {kind} inputs takes {cost:.1f} µs more than one from C++"
        for kind, cost in extra.items()
    }
    _print_paragraphs(*lines.values())
    return [lines[kind] for kind, cost in extra.items() if cost >= calls.MAX_EXTRA_MICROSECONDS]


def _measure_size(options: argparse.Namespace, precast: Precast) -> list[str]:
    builds = itertools.product(requirements.MAX_CODE_BYTES, ["load", "loadLinked"])
    sizes = {build: cross.measure(*build) for build in builds}
    _print_paragraphs(report.code_sizes(sizes))
    return requirements.size_shortfalls(sizes)


def _measure_accuracy(options: argparse.Namespace, precast: Precast) -> list[str]:
    results = [measure(name, DIRECTORY) for name in options.accuracy_models]
    _print_paragraphs(report.versions(), *tables(results))
    return [found for result in results for found in accuracy_shortfalls(result)]


DEFAULT_PARTS = {
    "speed": _measure_speed,
    "layers": _measure_layers,
    "size": _measure_size,
    "accuracy": _measure_accuracy,
    "scaling": _measure_scaling,
    "ranges": _measure_ranges,
    "calls": _measure_calls,
    "generation": _measure_generation,
}
PARTS = DEFAULT_PARTS | {"others": _measure_others}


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
    add("--parts", nargs="+", choices=PARTS, default=list(DEFAULT_PARTS), help="what to measure")
    add(
        "--models",
        nargs="+",
        choices=[*fixed_shape, *TRANSFORMERS],
        default=[*BENCHMARKED, *TRANSFORMERS],
        metavar="NAME",
        help="what to time: any of %(choices)s",
    )
    add(
        "--other-models",
        nargs="+",
        choices=[*fixed_shape, *TRANSFORMERS],
        default=OTHERS,
        metavar="NAME",
        help="what the part `others` times, with no required figure",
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
    add("--chart", type=Path, metavar="OUT.svg", help="draw the ratios of the part `speed`")
    add("--redraw", action="store_true", help="measure nothing, and chart the last timings")
    options = parser.parse_args()
    if options.redraw and not options.chart:
        parser.error("--redraw needs --chart")
    if options.redraw and not SPEED_RECORD.exists():
        parser.error(f"--redraw needs {SPEED_RECORD}, which the part `speed` writes")
    if options.chart and not options.redraw and "speed" not in options.parts:
        parser.error("--chart needs the part `speed`, or --redraw")
    if options.chart and (options.chart.is_dir() or not options.chart.parent.is_dir()):
        parser.error(f"--chart needs a file in a folder that exists, found {options.chart}")
    return options


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a positive integer, found {text!r}")
    return int(text)


if __name__ == "__main__":
    binaries.exit_with(main)
