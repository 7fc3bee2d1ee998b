"""The figures that the benchmark must reach."""

import statistics
from collections.abc import Mapping, Sequence

from devkit.bench.rounds import Timing
from devkit.binaries import CompileCost
from devkit.cross import CodeSize

MIN_RATIO = 1.0
MIN_MEAN_RATIO = 1.3
MAX_SHARE_OF_ONNX_RUNTIMES_LOAD = 0.1

COMPILE_BUDGET_MODEL = "resnet50"
COMPILE_BUDGET = CompileCost(seconds=30, peak_bytes=10**9)

MAX_CODE_BYTES = {"x86-64": 30_000, "cortex-m": 16_000}


def mean_ratio(timings: Sequence[Timing]) -> float:
    return statistics.geometric_mean(timing.ratio for timing in timings)


def is_within_budget(cost: CompileCost) -> bool:
    return cost.seconds < COMPILE_BUDGET.seconds and cost.peak_bytes < COMPILE_BUDGET.peak_bytes


def shortfalls(
    timings: Sequence[Timing], compile_costs: Mapping[tuple[str, str], CompileCost]
) -> list[str]:
    found = [
        f"{timing.cell} has ratio {timing.ratio:.3f}, under {MIN_RATIO}"
        for timing in timings
        if timing.ratio < MIN_RATIO
    ]
    if (mean := mean_ratio(timings)) < MIN_MEAN_RATIO:
        found.append(f"the geometric mean of the ratios is {mean:.3f}, under {MIN_MEAN_RATIO}")
    found += [
        f"loading {timing.cell.model} in {timing.cell.precision} takes {share:.2f} "
        "of ONNX Runtime's time"
        for timing in timings
        if (share := timing.ours.load_ms / timing.peers["ONNX Runtime"].load_ms)
        > MAX_SHARE_OF_ONNX_RUNTIMES_LOAD
    ]
    found += [
        f"{timing.cell} peaks at {timing.ours.peak_bytes / 1e6:.1f} MB, "
        f"not below {peer.own_bytes / 1e6:.1f} MB for {name} without Python"
        for timing in timings
        for name, peer in timing.peers.items()
        if timing.ours.peak_bytes >= peer.own_bytes
    ]
    found += [
        f"compiling {model} in {precision} took {cost}, beyond {COMPILE_BUDGET}"
        for (model, precision), cost in compile_costs.items()
        if model == COMPILE_BUDGET_MODEL and not is_within_budget(cost)
    ]
    return found


def size_shortfalls(sizes: Mapping[tuple[str, str], CodeSize]) -> list[str]:
    return [
        f"the runtime has {size.code} bytes of code on {machine}, over {MAX_CODE_BYTES[machine]}"
        for (machine, _), size in sizes.items()
        if size.code > MAX_CODE_BYTES[machine]
    ]
