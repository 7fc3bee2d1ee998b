"""Compiles the demo's network several ways, and classifies the 10,000 test images with each."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tabulate import tabulate

from devkit import binaries, checkout, tensors
from devkit.demo import fashion_mnist, model_file

DIRECTORY = checkout.BUILD / "demo"
CALIBRATION_IMAGES = 256
TIMED_RUNS = 200
MIN_FLOAT_PERCENT = 90
MAX_LOSS_POINTS = {"int8": 0.2, "w4a16": 1, "w4": 1, "qnn (simulated)": 0.5}


@dataclass(frozen=True)
class Figures:
    percent_correct: float
    file_bytes: int
    session_bytes: int
    median_ms: float


def main() -> int:
    test_set = fashion_mnist.load("test")
    calibration = _write_calibration_samples()
    int8 = binaries.int8_flags(calibration)
    figures = {
        "float": _measure("float", [], test_set),
        "int8": _measure("int8", int8, test_set),
        **{
            scheme: _measure(scheme, ["--quantize", scheme, "--calibration", calibration], test_set)
            for scheme in ("w4a16", "w4")
        },
        "qnn (simulated)": _measure("qnn", [*int8, "--delegate", "qnn"], test_set),
    }
    print(f"\n{_table(figures)}\n")
    print("Latency is for one image on one thread. For qnn it is the simulator's, not an NPU's.")
    print(f"The programs are in {os.path.relpath(DIRECTORY)}; try `precast inspect` on one.")

    shortfalls = _shortfalls(figures)
    for shortfall in shortfalls:
        print(f"error: {shortfall}", file=sys.stderr)
    return 1 if shortfalls else 0


def _write_calibration_samples() -> Path:
    images = fashion_mnist.load("train").images[:CALIBRATION_IMAGES, np.newaxis]
    samples = ({model_file.INPUT_NAME: image} for image in images)
    return tensors.save_samples(DIRECTORY / "calibration", samples)


def _measure(
    name: str, flags: Sequence[binaries.Argument], test_set: fashion_mnist.Split
) -> Figures:
    print(f"Compiling {name}.precast and running {len(test_set.labels):,} images", flush=True)
    program = binaries.compile_model(model_file.PATH, DIRECTORY / f"{name}.precast", *flags)
    inputs = {model_file.INPUT_NAME: test_set.images[:, np.newaxis]}
    logits = binaries.run(program, inputs, "--stacked")[model_file.OUTPUT_NAME]
    return Figures(
        percent_correct=test_set.percent_correct(logits),
        file_bytes=program.stat().st_size + program.with_suffix(".weights").stat().st_size,
        session_bytes=binaries.inspect(program)["session_bytes"],
        median_ms=binaries.median_ms(program, TIMED_RUNS, "--threads", 1),
    )


def _table(figures: dict[str, Figures]) -> str:
    rows = [
        [name, row.percent_correct, row.file_bytes / 1000, row.session_bytes / 1000, row.median_ms]
        for name, row in figures.items()
    ]
    headers = ["Program", "Correct (%)", "Files (kB)", "RAM (kB)", "Latency (ms)"]
    return tabulate(rows, headers, tablefmt="pipe", floatfmt=["", ".2f", ".1f", ".1f", ".3f"])


def _shortfalls(figures: dict[str, Figures]) -> list[str]:
    baseline = figures["float"].percent_correct
    shortfalls = []
    if baseline < MIN_FLOAT_PERCENT:
        shortfalls.append(f"float is {baseline:.2f}% correct, under {MIN_FLOAT_PERCENT}%")
    for name, limit in MAX_LOSS_POINTS.items():
        loss = round(baseline - figures[name].percent_correct, 2)
        if loss >= limit:
            shortfalls.append(f"{name} loses {loss} points, not under {limit}")
    return shortfalls


if __name__ == "__main__":
    binaries.exit_with(main)
