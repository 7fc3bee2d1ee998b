"""What a call from Python costs beyond one from C++, on a model that does almost nothing."""

import statistics
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from devkit import binaries, checkout

MAX_EXTRA_MICROSECONDS = 20
_RUNS = 20_000
_MODEL = """<ir_version: 10, opset_import: ["": 20]>
    g (float[1, 64] x, float[1, 64] y) => (float[1, 64] z) { z = Add (x, y) }"""


def measure(directory: Path, rounds: int) -> dict[str, float]:
    """For each kind of input: the median of the rounds' differences, in microseconds."""
    sys.path.insert(0, str(checkout.BUILD / "python"))
    import torch

    import precast

    program = precast.compile(onnx.parser.parse_model(_MODEL), output=directory / "call.precast")
    inputs = {"NumPy": np.ones((1, 64), np.float32), "PyTorch": torch.ones(1, 64)}

    def time_calls(x: Any) -> float:
        start = time.perf_counter()
        for _ in range(_RUNS):
            program(x, y=x)
        return (time.perf_counter() - start) / _RUNS * 1e6

    return {
        kind: statistics.median(
            time_calls(x) - 1e3 * binaries.median_ms(program.path, _RUNS) for _ in range(rounds)
        )
        for kind, x in inputs.items()
    }
