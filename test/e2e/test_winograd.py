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
    # Few patches, so the inputs come in slices; many inputs, so a wide panel is halved.
    (1, 192, 184, 7, 6, [1, 1, 1, 1]),
    (7, 96, 72, 9, 10, [1, 1, 1, 1]),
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


@pytest.mark.parametrize("channels", [114, 116, 1840, 1842])
def test_extreme_integers_are_exact(channels):
    """Of each two counts, only the first leaves the greatest sum room for the gain of a patch.

    That is 64 for 4x4 pixels, and 4 for 2x2.
    """
    signs = np.tile([127, -127], 32)
    weights = np.broadcast_to(signs.reshape(-1, 1, 1, 1), (64, channels, 3, 3))
    assert_exact(np.full((1, channels, 12, 12), 255), weights)


def test_extreme_transforms_fit_16_bits():
    rng = np.random.default_rng(0)
    # The signs of a row of the transform of pixels, along both axes.
    line = np.tile([1, 1, -1, -1], 5)
    pixels = np.where(np.outer(np.roll(line, 1), np.roll(line, 1)) > 0, 255, 0)
    images = np.concatenate(
        [np.tile(pixels, (1, 32, 1, 1)), rng.choice([0, 255], (1, 32, 20, 20))], 1
    )
    weights = rng.choice([-128, 127], (64, 64, 3, 3))
    weights[:2] = np.reshape([-128, 127], (2, 1, 1, 1))
    assert_exact(images, weights)


def assert_exact(images, weights):
    def build(g):
        def dequantize(stored, dtype):
            return g.op("DequantizeLinear", stored, g.constant(1), g.constant(0, dtype))

        x = dequantize(g.input(*images.shape, dtype=np.uint8), np.uint8)
        return g.op("Conv", x, dequantize(g.constant(weights, np.int8), np.int8), pads=[1] * 4)

    model = graph_of(build).save()
    padded = np.pad(images, [(0, 0), (0, 0), (1, 1), (1, 1)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(2, 3))
    expected = np.einsum("ncyxij,ocij->noyx", windows, weights, optimize=True).astype(np.float32)
    for target in checks.TARGETS[:-1]:
        program = checks.compile_for(target, model)
        (actual,) = binaries.run(program, {"x": images.astype(np.uint8)}).values()
        np.testing.assert_array_equal(actual, expected, err_msg=target)
