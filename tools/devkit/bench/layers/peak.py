"""Measures how fast one core multiplies when nothing comes from memory."""

import ctypes
import platform
import subprocess
import tempfile
import time
from pathlib import Path
from typing import TypeAlias

from devkit.bench.layers.sequences import ARCHITECTURES, MultiplySequence, write_loops

COMPILER = "clang-22"
# A burst takes some milliseconds, so one of several is likely to go uninterrupted.
_STEPS = 2_000_000
_BURSTS = 5

# Multiplies a second.
Rates: TypeAlias = dict[MultiplySequence, float]


class PeakMeter:
    def __init__(self) -> None:
        self._architecture = ARCHITECTURES[platform.machine()]
        features = set(Path("/proc/cpuinfo").read_text().split())
        self._sequences = [s for s in self._architecture.sequences if s.feature in features]
        source = write_loops(self._architecture, self._sequences)
        with tempfile.TemporaryDirectory() as scratch:
            library = f"{scratch}/loops.so"
            command = [COMPILER, "-O2", "-shared", "-fPIC", "-x", "c", "-", "-o", library]
            subprocess.run(command, input=source, text=True, check=True)
            self._library = ctypes.CDLL(library)

    def measure(self) -> Rates:
        repeats = _STEPS * self._architecture.accumulators
        return {
            sequence: repeats * sequence.multiplies / min(self._time(index) for _ in range(_BURSTS))
            for index, sequence in enumerate(self._sequences)
        }

    def _time(self, index: int) -> float:
        loop = self._library[f"loop{index}"]
        start = time.perf_counter()
        loop(ctypes.c_long(_STEPS))
        return time.perf_counter() - start


def best_rate(rates: Rates, precision: str) -> float:
    return max(rate for sequence, rate in rates.items() if sequence.precision == precision)
