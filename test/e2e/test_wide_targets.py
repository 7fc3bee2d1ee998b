"""AVX-512 and VNNI, with stand-ins for their instructions. `--wide` gives them more tests."""

from pathlib import Path

import pytest

import checks
from devkit import binaries
from graphs import graph_of
from wide_targets import NAMES, compile_with_stand_ins


def network(g):
    x = g.op("Relu", g.conv(g.input(1, 3, 41, 41), 70, strides=[2, 2]))
    x = g.op("Add", x, g.same_conv(g.same_conv(x, 70, group=70), 70))
    x = g.op("Sigmoid", g.same_conv(x, 64, 1))
    return g.linear(g.op("Flatten", g.op("MaxPool", x, kernel_shape=[9, 9], strides=[9, 9])), 19)


def attention(g):
    query, key, value = g.input(2, 70, 24), g.input(2, 24, 37), g.input(2, 37, 20)
    return g.op("MatMul", g.op("Softmax", g.op("MatMul", query, key)), value)


def run(target, model, samples, *flags):
    program = compile_with_stand_ins(model, Path("wide.precast"), "--target", target, *flags)
    return binaries.run_each(program, samples, "--threads", 2)


@pytest.mark.parametrize("build", [network, attention])
def test_floats_in_16_lanes(build):
    g = graph_of(build)
    model, samples = g.save(), g.samples(2)
    checks.assert_close(run("x86-64-v4", model, samples), checks.expected_outputs(model, samples))


@pytest.mark.parametrize("target", NAMES)
def test_integers_have_the_bits_of_the_portable_kernels(target):
    g = graph_of(network)
    model, samples = g.save(), g.samples(2)
    flags = checks.calibration_flags(samples)
    expected = binaries.run_each(checks.compile_for("portable", model, *flags), samples)
    checks.assert_same_bits(run(target, model, samples, *flags), expected)
    assert "%for" in Path("wide.mlir").read_text()
