"""Writes the benchmark's results as Markdown."""

import os
import platform
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from tabulate import tabulate

from devkit import checkout, onnx_runtime
from devkit.bench.requirements import mean_ratio
from devkit.bench.rounds import Timing
from devkit.binaries import CompileCost
from devkit.cross import CodeSize


def versions() -> str:
    return (
        f"{_cpu_name()}, {len(os.sched_getaffinity(0))} logical cores. "
        f"Precast {_revision()}, ONNX Runtime {onnx_runtime.VERSION}."
    )


def setting(rounds: int, runs: int) -> str:
    return f"{versions()}\nBatch 1; medians of {rounds} interleaved rounds of {runs} runs."


def latencies(timings: Sequence[Timing]) -> str:
    peers = [f"{name} (ms)" for name in timings[0].peers_ms]
    headers = ["Model", "Precision", "Threads", "Precast (ms)", *peers, "Ratio"]
    rows = [
        [*vars(timing.cell).values(), timing.ours_ms, *timing.peers_ms.values(), timing.ratio]
        for timing in timings
    ]
    return (
        f"{tabulate(rows, headers, tablefmt='pipe', floatfmt='.2f')}\n\n"
        f"Geometric mean of the ratios: {mean_ratio(timings):.2f}. Above 1, Precast is faster."
    )


def compile_costs(costs: Mapping[tuple[str, str], CompileCost]) -> str:
    headers = ["Model", "Precision", "Compile time (s)", "Peak memory (MB)"]
    rows = [[*key, cost.seconds, round(cost.peak_bytes / 1e6)] for key, cost in costs.items()]
    return tabulate(rows, headers, tablefmt="pipe", floatfmt=".1f")


def code_sizes(sizes: Mapping[tuple[str, str], CodeSize]) -> str:
    headers = ["Runtime for", "Opens with", "Code (bytes)", "Constants (bytes)"]
    rows = [[*key, size.code, size.constants] for key, size in sizes.items()]
    return tabulate(rows, headers, tablefmt="pipe")


def _cpu_name() -> str:
    match = re.search(r"^model name\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return match[1] if match else platform.machine()


def _revision() -> str:
    if not shutil.which("git"):
        return "(unknown revision)"
    describe = ["git", "describe", "--always", "--dirty"]
    result = subprocess.run(describe, cwd=checkout.ROOT, capture_output=True, text=True)
    return result.stdout.strip() or "(unknown revision)"
