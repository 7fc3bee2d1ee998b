"""The engines that are timed. Each turn is a process, which has the machine to itself."""

import contextlib
import json
import subprocess
import sys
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


@dataclass(frozen=True)
class Turn:
    median_ms: float
    # Until the model is ready to run.
    load_ms: float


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
        flags = binaries.int8_flags(subject.calibration) if precision == "int8" else []
        program = self._directory / f"{subject.name}-{precision}.precast"
        cost = binaries.measure_compile(subject.model, program, *flags)
        self.compile_costs[subject.name, precision] = cost
        return program

    def take_turn(self, prepared: Path, inputs: Path, threads: int, runs: int) -> Turn:
        flags = ["--inputs", inputs, "--threads", threads, "--bench", runs, "--json"]
        return _read_turn(binaries.PRECAST_RUN, prepared, *flags)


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
    report = json.loads(subprocess.check_output([str(argument) for argument in command]))
    return Turn(report["median_ms"], report["load_ms"])
