"""ONNX Runtime on the CPU: the tests' oracle and the benchmark's peer."""

import os
from collections.abc import Sequence
from pathlib import Path

from devkit import tensors
from devkit.tensors import Tensors

# Set before the import, as the library may read it while it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime as onnxruntime

VERSION: str = onnxruntime.__version__

_LOG_ERRORS_ONLY = 3


def open_session(
    model: Path,
    *,
    threads: int = 1,
    optimize: bool = True,
    exact_sums: bool = False,
    save_optimized: Path | None = None,
) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = _LOG_ERRORS_ONLY
    if not optimize:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    if exact_sums:
        # Without VNNI, its usual multiply saturates on weights of a full 8 bits.
        options.add_session_config_entry("session.x64quantprecision", "1")
    if save_optimized:
        options.optimized_model_filepath = str(save_optimized)
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])


def run_each(
    model: Path, samples: Sequence[Tensors], *, optimize: bool = True, exact_sums: bool = False
) -> Tensors:
    """The outputs for each sample, stacked along a new leading axis."""
    session = open_session(model, optimize=optimize, exact_sums=exact_sums)
    names = [output.name for output in session.get_outputs()]
    return tensors.stack(
        [dict(zip(names, session.run(names, dict(sample)), strict=True)) for sample in samples]
    )
