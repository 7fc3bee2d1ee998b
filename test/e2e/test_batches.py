"""Batches that are large enough to be taken a few samples at a time."""

import pytest

import checks
from devkit import binaries
from graphs import graph_of


def convolutions(batch):
    def build(g):
        x = g.op("Relu", g.same_conv(g.input(batch, 4, 64, 64), 40, 1))
        gate = g.op("Sigmoid", g.op("GlobalAveragePool", x))
        x = g.op("Mul", g.same_conv(x, 40, group=40), gate)
        x = g.op("Add", x, g.input(1, 40, 1, 1))
        pooled = g.op("MaxPool", x, kernel_shape=[8, 8], strides=[8, 8])
        return [gate, g.linear(g.op("Flatten", pooled), 10)]

    return graph_of(build)


def across_samples(g, x, kind):
    mixes = {
        "mean": lambda: g.op("Sub", x, g.op("ReduceMean", x, g.ints(0))),
        "reversal": lambda: g.op("Slice", x, g.ints(-1), g.ints(-99), g.ints(0), g.ints(-1)),
        "transpose": lambda: g.op("Transpose", x, perm=[1, 0, 2]),
        "softmax": lambda: g.op("Softmax", x, axis=0),
        "constant": lambda: g.op("Add", x, g.normal(4, 1, 1)),
        "stack": lambda: g.op("MatMul", x, g.normal(4, 4096, 8)),
    }
    return mixes[kind]()


@pytest.mark.parametrize("batch", [2, 6, 7, 17])
def test_float(batch):
    g = convolutions(batch)
    checks.assert_float_results(g, g.samples(1), threads=2)


def test_integers_have_the_bits_of_the_portable_kernels():
    g = convolutions(8)
    samples = g.samples(1)
    actual = checks.int8_results(g, samples, samples)
    checks.assert_near(actual, checks.expected_outputs("model.onnx", samples), 20)


@pytest.mark.parametrize("kind", ["mean", "reversal", "transpose", "softmax", "constant", "stack"])
def test_op_that_joins_samples_gets_them_all(kind):
    def build(g):
        x = g.op("MatMul", g.input(4, 4, 2, 1), g.normal(1, 16384))
        x = g.op("Reshape", g.op("Softmax", x), g.ints(4, 4, 8, 4096))
        x = g.op("ReduceMax", x, g.ints(2), keepdims=0)
        return g.op("Softmax", across_samples(g, x, kind))

    g = graph_of(build)
    checks.assert_float_results(g, g.samples(1))


def test_arena_holds_far_less_than_the_batch():
    one, eight = (
        binaries.inspect(checks.compile_for("host", convolutions(batch).save()))["arena_bytes"]
        for batch in (1, 8)
    )
    assert eight < 2 * one
