"""Where one 8-bit encoding would ruin a tensor, the ops stay in float and are reported."""

import numpy as np
import onnx
import pytest

from checks import assert_near, calibration_flags, compile_for, expected_outputs
from devkit import binaries
from graphs import graph_of

UNITS = np.array([0.5, 3, 40, 900], np.float32)


def standardized_features(g):
    return g.linear(g.op("Div", g.input(16, 4), g.constant(UNITS)), 8)


def layer_norm(g):
    def mean(x):
        return g.op("ReduceMean", x, g.ints(-1))

    x = g.input(4, 16)
    centered = g.op("Sub", x, mean(x))
    return g.op("Div", centered, g.op("Sqrt", mean(g.op("Mul", centered, centered))))


def finite_mask(g):
    scores = g.op("Add", g.op("Tanh", g.input(4, 4)), g.constant([0, -1e4, 0, 0]))
    return g.op("Softmax", scores)


def padding_for_a_maximum(g):
    padded = g.op("Pad", g.input(1, 2, 4, 4), g.ints(0, 0, 1, 1, 0, 0, 1, 1), g.constant(-1e4))
    return g.op("MaxPool", padded, kernel_shape=[3, 3])


def float_indices(g):
    positions = g.op("Clip", g.op("Mul", g.input(50), g.constant(300)), *map(g.constant, (0, 999)))
    return g.op("Gather", g.normal(1000, 4), g.op("Cast", positions, to=onnx.TensorProto.INT64))


def narrow_column(g):
    return g.op("Slice", g.input(50, 4), g.ints(0), g.ints(1), g.ints(1))


def scores_beside_boxes(g):
    x = g.input(8, 4)
    boxes = g.op("Mul", g.op("Sigmoid", x), g.constant(640))
    joined = g.op("Relu", g.op("Concat", boxes, g.op("Sigmoid", x), axis=1))
    return g.op("Slice", joined, g.ints(4), g.ints(8), g.ints(1))


@pytest.mark.parametrize(
    ("build", "factor", "reason"),
    [
        (standardized_features, UNITS, "divisor"),
        (layer_norm, UNITS[:, None], "divisor"),
        (finite_mask, 1, "mask"),
        (padding_for_a_maximum, 1, None),
        (float_indices, 1, "integers"),
        (narrow_column, UNITS, None),
        (scores_beside_boxes, 1, "different ranges"),
    ],
)
def test_result_survives(build, factor, reason):
    g = graph_of(build)
    samples = [{"x": sample["x"] * factor} for sample in g.samples(8)]
    program = compile_for("host", g.save(), *calibration_flags(samples))
    assert_near(binaries.run_each(program, samples), expected_outputs(g.save(), samples), 30)
    if reason:
        (method,) = binaries.inspect(program)["methods"]
        kept = [each for each in method["fallbacks"] if each["backend"] == "quantizer"]
        assert any(reason in each["reason"] for each in kept)
