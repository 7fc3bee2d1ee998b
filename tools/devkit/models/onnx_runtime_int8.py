"""Quantizes a model as ONNX Runtime recommends for CNNs: statically, per channel, in QDQ form."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import onnx
from onnxruntime import quantization

from devkit import onnx_runtime
from devkit.tensors import Tensors

_FLOAT_KERNELS = {"Add", "Conv", "FusedConv", "FusedGemm", "Gemm", "MatMul"}


class _SampleReader(quantization.CalibrationDataReader):
    def __init__(self, samples: Sequence[Tensors]) -> None:
        self._remaining = iter(samples)

    def get_next(self) -> Tensors | None:
        return next(self._remaining, None)


def quantize(model: Path, calibration: Sequence[Tensors], output: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        prepared = Path(scratch, "prepared.onnx")
        quantization.quant_pre_process(model, prepared)
        quantization.quantize_static(
            prepared,
            output,
            _SampleReader(calibration),
            quant_format=quantization.QuantFormat.QDQ,
            per_channel=True,
            # On x86 this pair is its fastest: u8 weights take 1.4 times as long, and with s8
            # activations many convolutions stay in float.
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            # Without VNNI its sums saturate unless weights keep to 7 bits, which costs no time.
            reduce_range=True,
        )
        _check_fused(output, Path(scratch, "optimized.onnx"))


def _check_fused(model: Path, optimized: Path) -> None:
    """A QDQ model that silently runs in float would flatter whatever is timed beside it."""
    onnx_runtime.open_session(model, save_optimized=optimized)
    kernels = {node.op_type for node in onnx.load(optimized).graph.node}
    if "QLinearConv" not in kernels or kernels & _FLOAT_KERNELS:
        raise RuntimeError(f"{model} does not run wholly on integer kernels: {sorted(kernels)}")
