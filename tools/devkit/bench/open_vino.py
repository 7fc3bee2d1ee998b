"""OpenVINO on the CPU, and its quantizer NNCF. Import them from here, with reporting off."""

import sys
from collections.abc import Sequence
from pathlib import Path

from devkit import tensors
from devkit.tensors import Tensors

# Both report usage through this package alone. This makes its import fail even where it is
# installed, and they then use stubs.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import nncf  # noqa: E402
import openvino  # noqa: E402

__all__ = ["VERSIONS", "nncf", "openvino", "run_each"]

VERSIONS = f"OpenVINO {openvino.__version__.split('-')[0]} with NNCF {nncf.__version__}"


def run_each(model: Path, samples: Sequence[Tensors]) -> Tensors:
    """The outputs for each sample, stacked along a new leading axis."""
    # Where the CPU has bfloat16, the default would round the layers that were left in float.
    settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
    compiled = openvino.Core().compile_model(model, "CPU", settings)
    results = (compiled(dict(sample)) for sample in samples)
    return tensors.stack([{port.any_name: each[port] for port in each} for each in results])
