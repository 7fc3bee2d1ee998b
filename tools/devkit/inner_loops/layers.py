"""Models of one layer each, which between them reach every kernel built on the register tile."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper, parser

from devkit import binaries, tensors

FP32, INT8 = "fp32", "int8"


@dataclass(frozen=True, eq=False)
class Layer:
    name: str
    inputs: Mapping[str, tuple[int, ...]]
    weights: tuple[int, ...] | None
    nodes: str
    """In ONNX's text syntax. The weights are `w` and the result is `y`."""
    precisions: tuple[str, ...] = (FP32, INT8)
    matrix_products: int = 1


LAYERS = [
    Layer("matmul", {"x": (128, 384)}, (384, 384), "y = MatMul(x, w)"),
    Layer(
        "strided",
        {"x": (1, 64, 28, 28)},
        (128, 64, 3, 3),
        "y = Conv<pads = [1, 1, 1, 1], strides = [2, 2]>(x, w)",
    ),
    Layer(
        "winograd", {"x": (1, 64, 28, 28)}, (64, 64, 3, 3), "y = Conv<pads = [1, 1, 1, 1]>(x, w)"
    ),
    Layer(
        "attention",
        dict.fromkeys("qkv", (1, 2, 128, 64)),
        None,
        """
        columns = Transpose<perm = [0, 1, 3, 2]>(k)
        scores = MatMul(q, columns)
        shares = Softmax(scores)
        y = MatMul(shares, v)
        """,
        precisions=(FP32,),
        matrix_products=2,
    ),
]


def compile_object(layer: Layer, target: str, precision: str, folder: Path) -> Path:
    random = np.random.default_rng(0)
    model = folder / "layer.onnx"
    onnx.save(_build_model(layer, random), model)
    flags: list[binaries.Argument] = ["--target", target, "--emit", "object", "--external-weights"]
    if precision == INT8:
        samples = [
            {
                name: random.standard_normal(shape, np.float32)
                for name, shape in layer.inputs.items()
            }
            for _ in range(2)
        ]
        flags += binaries.int8_flags(tensors.save_samples(folder / "samples", samples))
    return binaries.compile_model(model, folder / "layer.o", *flags)


def _build_model(layer: Layer, random: np.random.Generator) -> onnx.ModelProto:
    inputs = ", ".join(f"float{list(shape)} {name}" for name, shape in layer.inputs.items())
    model = parser.parse_model(
        f'<ir_version: 10, opset_import: ["" : 20]> layer({inputs}) => (y) {{ {layer.nodes} }}'
    )
    if layer.weights:
        weights = random.standard_normal(layer.weights, np.float32)
        weights /= math.sqrt(weights[0].size)
        model.graph.initializer.append(numpy_helper.from_array(weights, "w"))
    return onnx.shape_inference.infer_shapes(model, strict_mode=True)
