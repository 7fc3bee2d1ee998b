"""Concatenations of channels, fused with what requantizes their inputs and what follows."""

import pytest

import checks
from devkit import binaries
from graphs import graph_of


def dense_block(widths):
    """Each layer reads all the earlier ones, so they cannot share one encoding."""

    def build(g):
        features = [g.same_conv(g.input(2, 3, 9, 7), widths[0])]
        for width in widths[1:]:
            joined = g.op("Concat", *features, axis=1)
            features.append(g.same_conv(g.op("Relu", g.batch_norm(joined)), width))
        joined = g.op("Concat", *features, features[0], axis=1)
        return g.op("Add", joined, g.op("Tanh", g.same_conv(features[-1], g.shape(joined)[1], 1)))

    return graph_of(build)


WIDTHS = [[32, 32, 64], [9, 45, 8, 13], [16, 3, 16]]


@pytest.mark.parametrize("widths", WIDTHS, ids=str)
def test_float(widths):
    checks.assert_float_results(dense_block(widths), threads=2)


@pytest.mark.parametrize("widths", WIDTHS, ids=str)
def test_integers_have_the_bits_of_the_portable_kernels(widths):
    g = dense_block(widths)
    samples = g.samples(4)
    actual = checks.int8_results(g, samples, samples, thread_counts=(1, 2))
    checks.assert_near(actual, checks.expected_outputs("model.onnx", samples), 25)


def test_one_kernel_does_it_all():
    def build(g):
        return g.op("Relu", g.op("Concat", g.input(5, 8), g.input(5, 16), axis=1))

    program = checks.compile_for("host", graph_of(build).save())
    assert len(binaries.profile(program)["instructions"]) == 1
