"""Convolutions whose results are computed a row at a time, by the depthwise one that reads them."""

import numpy as np
import pytest

import checks
from devkit import binaries
from graphs import graph_of

# The input's shape; the first convolution's channels and attributes; those of the second.
CASES = {
    "expansion": ((1, 16, 40, 41), 96, {"kernel": (1, 1)}, {"pads": [1] * 4}),
    "strided": ((1, 9, 51, 37), 70, {"kernel": (1, 1)}, {"pads": [0, 0, 1, 1], "strides": [2, 2]}),
    "stem": ((2, 3, 97, 99), 45, {"pads": [1] * 4, "strides": [2, 2]}, {"pads": [1] * 4}),
    "dilated": ((3, 8, 41, 47), 67, {"kernel": (1, 1)}, {"pads": [2] * 4, "dilations": [2, 2]}),
    "wide": ((1, 8, 45, 45), 64, {"kernel": (1, 1)}, {"kernel": (5, 5), "pads": [7, 2, 8, 2]}),
    "skipping": ((1, 8, 61, 45), 64, {"kernel": (1, 3)}, {"kernel": (2, 2), "strides": [3, 1]}),
}


def pair(case):
    shape, channels, first, second = CASES[case]

    def build(g):
        x = g.relu6(g.conv(g.input(*shape), channels, **first))
        return g.op("HardSwish", g.conv(x, channels, group=channels, **second))

    return graph_of(build)


@pytest.mark.parametrize("case", CASES)
def test_float(case):
    checks.assert_float_results(pair(case), threads=3)


@pytest.mark.parametrize("case", CASES)
def test_integers_have_the_bits_of_the_portable_kernels(case):
    g = pair(case)
    samples = g.samples(2)
    actual = checks.int8_results(g, samples, samples, thread_counts=(1, 3))
    checks.assert_near(actual, checks.expected_outputs("model.onnx", samples), 25)


def test_16_bit_activations_have_the_bits_of_the_portable_kernels():
    g = pair("expansion")
    samples = g.samples(1)
    flags = [flag if flag != "w8a8" else "w8a16" for flag in checks.calibration_flags(samples)]
    assert "w8a16" in flags
    first, *others = (
        binaries.run_each(checks.compile_for(target, g.save(), *flags), samples)
        for target in checks.TARGETS
    )
    for other in others:
        checks.assert_same_bits(other, first)


def test_residual_is_not_overwritten_while_rows_still_need_it():
    def build(g):
        x = g.op("Tanh", g.same_conv(g.input(1, 3, 48, 48), 64, 1))
        y = g.op("Add", g.same_conv(x, 64, 1), x)
        return g.same_conv(g.op("Add", g.same_conv(y, 64, group=64), x), 2, 1)

    checks.assert_float_results(graph_of(build), threads=2)


def test_rows_between_the_two_are_not_in_the_arena():
    (_, _, height, width), channels, _, _ = CASES["strided"]
    program = checks.compile_for("host", pair("strided").save())
    whole = np.zeros((height, width, channels), np.float32)
    assert binaries.inspect(program)["arena_bytes"] < whole.nbytes
