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
    from devkit.bench import open_vino

    return (
        f"{_cpu_name()}, {len(os.sched_getaffinity(0))} logical cores. "
        f"Precast {_revision()}, ONNX Runtime {onnx_runtime.VERSION}, {open_vino.VERSIONS}."
    )


def setting(rounds: int, runs: int) -> str:
    return f"{versions()}\nBatch 1; medians of {rounds} interleaved rounds of {runs} runs."


def latencies(timings: Sequence[Timing]) -> str:
    peers = [f"{name} (ms)" for name in timings[0].peers]
    headers = ["Model", "Precision", "Threads", "Precast (ms)", *peers, "Ratio"]
    rows = [
        [
            *vars(timing.cell).values(),
            *(turn.median_ms for turn in (timing.ours, *timing.peers.values())),
            timing.ratio,
        ]
        for timing in timings
    ]
    return (
        f"{tabulate(rows, headers, tablefmt='pipe', floatfmt='.2f')}\n\n"
        f"Geometric mean of the ratios: {mean_ratio(timings):.2f}. Above 1, Precast is faster."
    )


def load_times(timings: Sequence[Timing]) -> str:
    peers = [f"{name} (ms)" for name in timings[0].peers]
    headers = ["Model", "Precision", "Precast (ms)", *peers, "Precast's hash of the weights (ms)"]
    rows = [
        [
            timing.cell.model,
            timing.cell.precision,
            *(turn.load_ms for turn in (timing.ours, *timing.peers.values())),
            timing.ours.weights_hash_ms,
        ]
        for timing in timings
        if timing.cell.threads == timings[0].cell.threads
    ]
    return f"Until ready to run:\n\n{tabulate(rows, headers, tablefmt='pipe', floatfmt='.1f')}"


def peak_memory(timings: Sequence[Timing]) -> str:
    headers = ["Model", "Precision", "Threads", "Precast"]
    for name in timings[0].peers:
        headers += [name, "without Python"]
    rows = []
    for timing in timings:
        sizes = [timing.ours.peak_bytes]
        for peer in timing.peers.values():
            sizes += [peer.peak_bytes, peer.own_bytes]
        rows.append([*vars(timing.cell).values(), *(size / 1e6 for size in sizes)])
    return (
        "Peak resident memory, in MB. Precast's whole process is judged against each peer's "
        "without Python: less what the interpreter, NumPy and the inputs took before the peer "
        f"was imported.\n\n{tabulate(rows, headers, tablefmt='pipe', floatfmt='.1f')}"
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
