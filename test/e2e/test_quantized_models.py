"""Models that ONNX Runtime quantized keep their encodings, and run on integers."""

import pytest
from onnxruntime import quantization

from checks import TARGETS, assert_near, assert_same_bits, compile_for, expected_outputs, invoke
from devkit import binaries
from graphs import graph_of


class Reader(quantization.CalibrationDataReader):
    def __init__(self, samples):
        self._samples = iter(samples)

    def get_next(self):
        return next(self._samples, None)


def network(g):
    x = g.op("Relu", g.same_conv(g.input(1, 3, 12, 12), 16))
    x = g.op("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])
    x = g.op("Relu", g.op("Add", x, g.same_conv(g.same_conv(x, 16, group=16), 16, 1)))
    x = g.op("Concat", x, g.op("Sigmoid", x), axis=1)
    return g.linear(g.op("Flatten", g.op("GlobalAveragePool", x)), 40)


@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize("activations", ["QUInt8", "QInt8", "QUInt16"])
def test_qdq(per_channel, activations):
    g = graph_of(network, opset=21)
    samples = g.samples(8)
    quantization.quantize_static(
        g.save(),
        "qdq.onnx",
        Reader(samples),
        per_channel=per_channel,
        activation_type=quantization.QuantType[activations],
    )
    programs = [compile_for(target, "qdq.onnx") for target in TARGETS]
    first, *others = (binaries.run_each(program, samples) for program in programs)
    # Integer sums round a little differently from the float ones that define the model.
    assert_near(first, expected_outputs("qdq.onnx", samples), 40)
    for outputs in others:
        assert_same_bits(outputs, first)

    command = [binaries.PRECAST, "compile", "qdq.onnx", "-o", "out.precast"]
    text = invoke(*command, "--print-ir-after", "simplify").stdout
    assert text.count("graph.dequantize") == 1
