"""The ways in which ONNX Runtime's guide suggests quantizing a model to 8 bits."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import onnx
from onnxruntime import quantization

from devkit import checkout, tensors
from devkit.bench.accuracy.subjects import Subject
from devkit.cache import cached_directory
from devkit.tensors import Tensors

_MODEL_FILE = "model.onnx"
_MATMULS = ["MatMul", "Gemm"]
# Calibration holds every tensor of this many samples at once.
_SAMPLES_IN_MEMORY = 2


class _SampleReader:
    def __init__(self, samples: Sequence[Tensors]) -> None:
        self._samples = samples
        self._remaining: Iterator[Tensors] = iter(samples)

    def __len__(self) -> int:
        return len(self._samples)

    def set_range(self, start_index: int, end_index: int) -> None:
        self._remaining = iter(self._samples[start_index:end_index])

    def get_next(self) -> Tensors | None:
        return next(self._remaining, None)


def _find_weight_matmuls(model: Path) -> list[str]:
    graph = onnx.load(model).graph
    weights = {tensor.name for tensor in graph.initializer}
    return [n.name for n in graph.node if n.op_type in _MATMULS and n.input[1] in weights]


def _static(
    model: Path, output: Path, calibration: Path, *, method: str, only_matmuls: bool = False
) -> None:
    quantization.quantize_static(
        model,
        output,
        _SampleReader(tensors.load_samples(calibration)),
        quant_format=quantization.QuantFormat.QDQ,
        op_types_to_quantize=_MATMULS if only_matmuls else None,
        nodes_to_quantize=_find_weight_matmuls(model) if only_matmuls else None,
        per_channel=True,
        activation_type=quantization.QuantType.QUInt8,
        weight_type=quantization.QuantType.QInt8,
        calibrate_method=quantization.CalibrationMethod[method],
        extra_options={
            "CalibStridedMinMax": _SAMPLES_IN_MEMORY,
            "OpTypesToExcludeOutputQuantization": _MATMULS if only_matmuls else [],
        },
    )


def _dynamic(model: Path, output: Path, calibration: Path) -> None:
    quantization.quantize_dynamic(model, output, op_types_to_quantize=_MATMULS, per_channel=True)


_Recipe = Callable[[Path, Path, Path], None]
_FOR_CONVOLUTIONS: dict[str, _Recipe] = {
    "min-max": partial(_static, method="MinMax"),
    "percentile": partial(_static, method="Percentile"),
}
_FOR_TRANSFORMERS: dict[str, _Recipe] = {
    "min-max": partial(_static, method="MinMax"),
    "matmuls-min-max": partial(_static, method="MinMax", only_matmuls=True),
    "matmuls-percentile": partial(_static, method="Percentile", only_matmuls=True),
    "dynamic": _dynamic,
}


def quantize(subject: Subject, only: str | None = None) -> dict[str, Path]:
    """A cached model for each recipe that suits the subject, or for `only` that one."""

    def fill(recipe: _Recipe, directory: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            prepared = Path(scratch, _MODEL_FILE)
            quantization.quant_pre_process(subject.model, prepared)
            recipe(prepared, directory / _MODEL_FILE, subject.calibration)

    recipes = _FOR_TRANSFORMERS if subject.is_transformer else _FOR_CONVOLUTIONS
    sources = [Path(__file__), checkout.REQUIREMENTS / "common.txt", *subject.sources]
    return {
        name: cached_directory(f"peers/{subject.name}-ort-{name}", sources, partial(fill, recipe))
        / _MODEL_FILE
        for name, recipe in recipes.items()
        if only in (None, name)
    }
