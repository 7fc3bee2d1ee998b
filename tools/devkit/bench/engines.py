"""The engines that are timed. None leaves a thread behind, so each has the machine to itself."""

import statistics
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from devkit import binaries, onnx_runtime, tensors
from devkit.models import store

PRECISIONS = ("fp32", "int8")

_WARM_UP_RUNS = 3


@dataclass(frozen=True)
class Cell:
    """One row of the results."""

    model: str
    precision: str
    threads: int


class Engine(Protocol):
    name: str

    def prepare(self, model: str, precision: str) -> Path:
        """Does all the work that comes before loading, and returns the file to load."""

    def median_ms(self, prepared: Path, inputs: Path, threads: int, runs: int) -> float: ...


class Precast:
    name = "Precast"

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self.compile_costs: dict[tuple[str, str], binaries.CompileCost] = {}

    def prepare(self, model: str, precision: str) -> Path:
        flags = binaries.int8_flags(store.samples("calibration")) if precision == "int8" else []
        program = self._directory / f"{model}-{precision}.precast"
        cost = binaries.measure_compile(store.float_model(model), program, *flags)
        self.compile_costs[model, precision] = cost
        return program

    def median_ms(self, prepared: Path, inputs: Path, threads: int, runs: int) -> float:
        return binaries.median_ms(prepared, runs, "--inputs", inputs, "--threads", threads)


class OnnxRuntime:
    name = "ONNX Runtime"

    def prepare(self, model: str, precision: str) -> Path:
        if precision == "int8":
            return store.onnx_runtime_int8_model(model)
        return store.float_model(model)

    def median_ms(self, prepared: Path, inputs: Path, threads: int, runs: int) -> float:
        # A session's idle threads spin. This one is destroyed on return, which joins them.
        session = onnx_runtime.open_session(prepared, threads=threads)
        feed = tensors.load(inputs)
        seconds = []
        for _ in range(_WARM_UP_RUNS + runs):
            start = time.perf_counter()
            session.run(None, feed)
            seconds.append(time.perf_counter() - start)
        return 1000 * statistics.median(seconds[_WARM_UP_RUNS:])
