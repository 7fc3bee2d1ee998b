"""Calls the binaries. Their messages and progress pass through to standard error."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

from devkit import checkout, tensors
from devkit.tensors import Tensors

PRECAST = checkout.BINARIES / "precast"
PRECAST_RUN = checkout.BINARIES / "precast-run"
PRECAST_GENERATE = checkout.BINARIES / "precast-generate"

Argument: TypeAlias = str | int | Path


@dataclass(frozen=True)
class CompileCost:
    seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s and {self.peak_bytes / 1e6:.0f} MB"


def int8_flags(calibration: Path) -> list[Argument]:
    return ["--quantize", "w8a8", "--calibration", calibration]


def compile_model(model: Path, program: Path, *flags: Argument) -> Path:
    _call(PRECAST, "compile", model, "-o", program, *flags, "--quiet")
    return program


def measure_compile(model: Path, program: Path, *flags: Argument) -> CompileCost:
    # Linux counts a parent's memory in its child's peak, so the parent must be small: GNU time.
    with tempfile.NamedTemporaryFile("r") as report:
        timer = ["time", "--format", "%e %M", "--output", report.name]
        _call(*timer, PRECAST, "compile", model, "-o", program, *flags)
        seconds, peak_kibibytes = report.read().split()
    return CompileCost(float(seconds), int(peak_kibibytes) * 1024)


def inspect(program: Path) -> dict[str, Any]:
    return dict(json.loads(_call(PRECAST, "inspect", program, "--json")))


def run(program: Path, inputs: Tensors, *flags: Argument) -> Tensors:
    with tempfile.TemporaryDirectory() as scratch:
        inputs_file = tensors.save(Path(scratch, "inputs.npz"), inputs)
        outputs_file = Path(scratch, "outputs.npz")
        _call(PRECAST_RUN, program, "--inputs", inputs_file, "--outputs", outputs_file, *flags)
        return tensors.load(outputs_file)


def run_each(program: Path, samples: Sequence[Tensors], *flags: Argument) -> Tensors:
    """The outputs for each sample, stacked along a new leading axis."""
    return run(program, tensors.stack(samples), "--stacked", *flags)


def generate(program: Path, prompt: Sequence[int], count: int, *flags: Argument) -> dict[str, Any]:
    request = ["--tokens", ",".join(map(str, prompt)), "--max-new", str(count)]
    return dict(json.loads(_call(PRECAST_GENERATE, program, *request, "--json", *flags)))


def median_ms(program: Path, runs: int, *flags: Argument) -> float:
    report = json.loads(_call(PRECAST_RUN, program, "--bench", runs, "--json", *flags))
    return float(report["median_ms"])


def profile(program: Path, *flags: Argument) -> dict[str, Any]:
    return dict(json.loads(_call(PRECAST_RUN, program, "--profile", "--json", *flags))["profile"])


def exit_with(main: Callable[[], int]) -> NoReturn:
    """Runs `main`. A binary that fails has explained itself, so that needs no traceback."""
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as failure:
        sys.exit(f"error: status {failure.returncode} from: {' '.join(failure.cmd)}")


def _call(*command: Argument) -> bytes:
    return subprocess.check_output([str(argument) for argument in command])
