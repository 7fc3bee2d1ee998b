"""Profiles programs in turn with the peak, so that a machine that drifts treats both alike."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import onnx

from devkit import binaries
from devkit.bench.accuracy import subjects
from devkit.bench.engines import Precast
from devkit.bench.layers.attribution import Instruction, Layer, find_layers
from devkit.bench.layers.nodes import describe_nodes
from devkit.bench.layers.peak import PeakMeter, Rates, best_rate


@dataclass(frozen=True)
class Profile:
    model: str
    precision: str
    # The best of that precision.
    peak_rate: float
    layers: list[Layer]


def profile_models(
    precast: Precast, models: Sequence[str], precisions: Sequence[str], *, rounds: int, runs: int
) -> tuple[Rates, list[Profile]]:
    """On one thread. Rates and times are both the best seen, as a slow spell is no peak."""
    meter = PeakMeter()
    rates, layers = [], {}
    for subject in map(subjects.fetch, models):
        nodes = describe_nodes(onnx.load(subject.model, load_external_data=False))
        flags: list[binaries.Argument] = ["--inputs", subject.timed_inputs, "--threads", 1]
        for precision in precisions:
            print(f"Profiling {subject.name} in {precision}", file=sys.stderr)
            program = precast.prepare(subject, precision)
            reports = []
            for _ in range(rounds):
                rates.append(meter.measure())
                reports.append(binaries.profile(program, *flags, "--bench", runs))
            layers[subject.name, precision] = find_layers(_best_times(reports), nodes)
    peak = {sequence: max(each[sequence] for each in rates) for sequence in rates[0]}
    return peak, [
        Profile(model, precision, best_rate(peak, precision), found)
        for (model, precision), found in layers.items()
    ]


def _best_times(reports: Sequence[dict[str, Any]]) -> list[Instruction]:
    times = defaultdict(list)
    for report in reports:
        for row in report["instructions"]:
            times[row["instruction"], row["source"]].append(row["ms"])
    return [Instruction(source.split(", "), min(ms)) for (_, source), ms in times.items()]
