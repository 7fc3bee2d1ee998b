"""3x3 convolutions that are large enough for Winograd's method."""

from pathlib import Path

import numpy as np
import pytest

import checks
from devkit import binaries
from graphs import graph_of

# Batch, inputs, outputs, height, width, and the pads. Few are multiples of a patch or a vector.
SHAPES = [
    (1, 64, 64, 28, 28, [1, 1, 1, 1]),
    (2, 50, 70, 23, 29, [1, 1, 1, 1]),
    (1, 66, 41, 35, 26, [0, 0, 0, 0]),
    (1, 34, 100, 25, 27, [2, 0, 0, 3]),
    (1, 210, 200, 7, 7, [1, 1, 1, 1]),
]


def layer(shape, *, bias=True):
    batch, inputs, outputs, height, width, pads = shape

    def build(g):
        y = g.conv(g.input(batch, inputs, height, width), outputs, pads=pads, bias=bias)
        # The residual's memory may become the result's.
        return g.op("Relu", g.op("Add", y, g.op("Tanh", g.conv(y, outputs, (1, 1)))))

    return graph_of(build)


def with_residual(g):
    x = g.op("Relu", g.same_conv(g.input(1, 8, 27, 27), 64, 1))
    return g.op("Add", g.same_conv(g.op("Tanh", x), 64), x)


def count_scratch_parts(model, *flags):
    """The most that any kernel has. Only Winograd's have several."""
    command = [binaries.PRECAST, "compile", model, "-o", "m.precast", *flags]
    Path("placed.mlir").write_text(checks.invoke(*command, "--print-ir-after", "partition").stdout)
    passes = ["--cpu-fuse", "--cpu-generate-kernels", "--mlir-elide-resource-strings-if-larger=8"]
    kernels = checks.invoke(binaries.PRECAST.with_name("precast-opt"), "placed.mlir", *passes)
    return max(each.count("memref.view") for each in kernels.stdout.split("func.func"))


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_float(shape):
    g = layer(shape, bias=shape[0] == 1)
    checks.assert_float_results(g, threads=2)
    assert count_scratch_parts("model.onnx", "--target", "x86-64-v3") >= 3


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_integers_have_the_bits_of_the_portable_kernels(shape):
    g = layer(shape)
    calibration, samples = g.samples(2), g.samples(1)
    actual = checks.int8_results(g, calibration, samples, thread_counts=(1, 3))
    checks.assert_near(actual, checks.expected_outputs("model.onnx", samples), 22)
    flags = checks.calibration_flags(calibration)
    assert count_scratch_parts("model.onnx", "--target", "x86-64-v3", *flags) >= 3


def test_result_takes_the_place_of_a_residual():
    checks.assert_float_results(graph_of(with_residual), threads=2)


@pytest.mark.parametrize("channels", [1840, 1842])
def test_extreme_integers_are_exact(channels):
    """Four times the greatest sum fits 32 bits for the first count, and not for the second."""

    def build(g):
        def dequantize(stored, dtype):
            return g.op("DequantizeLinear", stored, g.constant(1), g.constant(0, dtype))

        signs = np.tile([127, -127], 16).reshape(32, 1, 1, 1)
        weights = g.constant(np.broadcast_to(signs, (32, channels, 3, 3)), np.int8)
        x = dequantize(g.input(1, channels, 8, 8, dtype=np.uint8), np.uint8)
        return g.op("Conv", x, dequantize(weights, np.int8), pads=[1] * 4)

    model = graph_of(build).save()
    sample = {"x": np.full((1, channels, 8, 8), 255, np.uint8)}
    taps = np.array([2, *[3] * 6, 2])
    expected = np.multiply.outer(np.tile([127, -127], 16), np.outer(taps, taps)) * 255 * channels
    for target in checks.TARGETS[:2]:
        (actual,) = binaries.run(checks.compile_for(target, model), sample).values()
        np.testing.assert_array_equal(actual[0], expected.astype(np.float32))
