"""OpenVINO on the CPU, and its quantizer NNCF. Import them from here, with reporting off."""

import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from devkit import tensors
from devkit.tensors import Tensors

# Both report usage through this package alone. This makes its import fail even where it is
# installed, and they then use stubs.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino  # noqa: E402

__all__ = ["VERSIONS", "compile_model", "import_nncf", "openvino", "run_each"]

VERSIONS = f"OpenVINO {openvino.__version__.split('-')[0]} with NNCF {metadata.version('nncf')}"


def import_nncf() -> Any:
    """Apart, since it takes seconds."""
    import nncf

    return nncf


def compile_model(model: Path, threads: int) -> Any:
    settings = {
        # Where the CPU has bfloat16, the default would round the layers that were left in float.
        "INFERENCE_PRECISION_HINT": "f32",
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads,
        # For latency it would take one thread of each core, and this may be a core's two.
        "ENABLE_HYPER_THREADING": True,
    }
    return openvino.Core().compile_model(model, "CPU", settings)


def run_each(model: Path, samples: Sequence[Tensors]) -> Tensors:
    """The outputs for each sample, stacked along a new leading axis."""
    compiled = compile_model(model, threads=1)
    results = (compiled(dict(sample)) for sample in samples)
    return tensors.stack([{port.any_name: each[port] for port in each} for each in results])
