"""The engines that are timed. Each turn is a process, which has the machine to itself."""

import contextlib
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from devkit import binaries
from devkit.bench.accuracy.subjects import Subject
from devkit.models import store

PRECISIONS = ("fp32", "int8")


@dataclass(frozen=True)
class Cell:
    """One row of the results."""

    model: str
    precision: str
    threads: int

    def __str__(self) -> str:
        return f"{self.model} in {self.precision} on {self.threads} thread(s)"


@dataclass(frozen=True)
class Turn:
    median_ms: float
    # Until the model is ready to run.
    load_ms: float
    # The most that the process had resident.
    peak_bytes: float
    # For a peer: what Python, NumPy and the inputs took before it was imported.
    interpreter_bytes: float = 0
    # For Precast, and not part of `load_ms`.
    weights_hash_ms: float = 0

    @property
    def own_bytes(self) -> float:
        return self.peak_bytes - self.interpreter_bytes


class Engine(Protocol):
    name: str

    def prepare(self, subject: Subject, precision: str) -> Path:
        """Does all the work that comes before loading, and returns the file to load."""

    def take_turn(self, prepared: Path, inputs: Path, threads: int, runs: int) -> Turn: ...


class Precast:
    name = "Precast"

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self.compile_costs: dict[tuple[str, str], binaries.CompileCost] = {}

    def prepare(self, subject: Subject, precision: str) -> Path:
        """Compiles only once, however many parts of the benchmark ask."""
        program = self._directory / f"{subject.name}-{precision}.precast"
        if (subject.name, precision) not in self.compile_costs:
            flags = []
            if precision == "int8":
                flags = binaries.int8_flags(subject.calibration)
                flags += ["--save-encodings", self._encodings(subject)]
            cost = binaries.measure_compile(subject.model, program, *flags)
            self.compile_costs[subject.name, precision] = cost
        return program

    def prepare_batched(self, subject: Subject, precision: str, batched_model: Path) -> Path:
        """With the scales and weights of the program for one sample."""
        single = self.prepare(subject, precision)
        flags: list[binaries.Argument] = []
        if precision == "int8":
            flags = ["--encodings", self._encodings(subject)]
        program = single.with_stem(f"{single.stem}-batched")
        return binaries.compile_model(batched_model, program, *flags)

    def take_turn(self, prepared: Path, inputs: Path, threads: int, runs: int) -> Turn:
        flags = ["--inputs", inputs, "--threads", threads, "--bench", runs, "--json"]
        return _read_turn(binaries.PRECAST_RUN, prepared, *flags)

    def _encodings(self, subject: Subject) -> Path:
        return self._directory / f"{subject.name}-encodings.json"


class _Peer:
    name: str

    def prepare(self, subject: Subject, precision: str) -> Path:
        # Their quantizers print progress, which would land among the tables.
        with contextlib.redirect_stdout(sys.stderr):
            return self.quantize(subject) if precision == "int8" else subject.model

    def quantize(self, subject: Subject) -> Path:
        """By the recipe that the peer's own guide recommends."""
        raise NotImplementedError

    def take_turn(self, prepared: Path, inputs: Path, threads: int, runs: int) -> Turn:
        command = [sys.executable, "-m", "devkit.bench.peer", self.name]
        return _read_turn(*command, prepared, inputs, threads, runs)


class OnnxRuntime(_Peer):
    name = "ONNX Runtime"

    def quantize(self, subject: Subject) -> Path:
        from devkit.bench.accuracy import onnx_runtime_recipes

        if subject.is_transformer:
            return onnx_runtime_recipes.quantize(subject, only="dynamic")["dynamic"]
        return store.onnx_runtime_int8_model(subject.name)


class OpenVino(_Peer):
    name = "OpenVINO"

    def quantize(self, subject: Subject) -> Path:
        from devkit.bench.accuracy import nncf_recipes

        recipe = "transformer" if subject.is_transformer else "default"
        return nncf_recipes.quantize(subject, only=recipe)[recipe]


def _read_turn(*command: object) -> Turn:
    # Linux counts a parent's memory in its child's peak, so the parent must be small: GNU time.
    with tempfile.NamedTemporaryFile("r") as peak_kibibytes:
        timer = ["time", "--format", "%M", "--output", peak_kibibytes.name]
        report = json.loads(subprocess.check_output([*timer, *map(str, command)]))
        return Turn(
            report["median_ms"],
            report["load_ms"],
            peak_bytes=int(peak_kibibytes.read()) * 1024,
            interpreter_bytes=report.get("interpreter_bytes", 0),
            weights_hash_ms=report.get("weights_hash_ms", 0),
        )
