"""What QuantizeLinear gives is a tensor of integers to every other op, whatever its scale."""

import numpy as np
import pytest
from onnx import TensorProto

import checks
from devkit import binaries
from graphs import Graph

USES = {
    "to float": lambda g, q, other: g.op("Cast", q, to=TensorProto.FLOAT),
    "to half": lambda g, q, other: g.op("Cast", q, to=TensorProto.FLOAT16),
    "to bool": lambda g, q, other: g.op("Cast", q, to=TensorProto.BOOL),
    "to int32": lambda g, q, other: g.op("Cast", q, to=TensorProto.INT32),
    "moved": lambda g, q, other: g.op("Cast", g.op("Transpose", q), to=TensorProto.FLOAT),
    "joined": lambda g, q, other: g.op("Concat", q, other, axis=1),
    "added": lambda g, q, other: g.op("Add", q, other),
    "greater": lambda g, q, other: g.op("Max", q, other),
    "compared": lambda g, q, other: g.op("Less", q, other),
    "reduced": lambda g, q, other: g.op("ReduceMax", q),
    "from float": lambda g, q, other: g.op(
        "DequantizeLinear",
        g.op("Cast", g.op("Abs", g.op("Mul", "x", "x")), to=TensorProto.UINT8),
        g.constant(0.25),
        g.constant(3, np.uint8),
    ),
}


@pytest.mark.parametrize("use", USES)
def test_use(use):
    g = Graph()
    x = g.input(2, 16)
    q, other = (
        g.op("QuantizeLinear", x, g.constant(scale), g.constant(zero, np.uint8))
        for scale, zero in [(0.1, 100), (0.03, 90)]
    )
    model, samples = g.output(USES[use](g, q, other)).save(), g.samples(2)
    expected = checks.expected_outputs(model, samples)
    for flags in [["host"], ["portable"], ["host", "--delegate", "qnn"]]:
        program = checks.compile_for(flags[0], model, *flags[1:])
        checks.assert_same_bits(binaries.run_each(program, samples), expected, str(flags))
