"""Models that ONNX Runtime quantized keep their encodings, and run on integers."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from onnxruntime import quantization

from checks import TARGETS, assert_near, assert_same_bits, compile_for, expected_outputs, invoke
from devkit import binaries, onnx_runtime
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


def operator_network(g):
    x = g.op("Relu", g.same_conv(g.input(1, 3, 12, 12), 16))
    x = g.op("AveragePool", x, kernel_shape=[2, 2], strides=[2, 2])
    x = g.op("Add", x, g.same_conv(g.same_conv(x, 16, group=16), 16, 1))
    x = g.op("Concat", g.op("LeakyRelu", x), g.op("Mul", x, g.op("Sigmoid", x)), axis=1)
    x = g.linear(g.op("Flatten", g.op("GlobalAveragePool", x)), 40)
    return g.op("MatMul", x, g.normal(40, 9))


def assert_targets_agree(model, samples, min_sqnr_db):
    first, *others = (binaries.run_each(compile_for(each, model), samples) for each in TARGETS)
    assert_near(first, expected_outputs(model, samples), min_sqnr_db)
    for outputs in others:
        assert_same_bits(outputs, first)


def left_to_portable(program):
    (method,) = binaries.inspect(program)["methods"]
    return {each["op"] for each in method["fallbacks"]}


@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize("weights", ["QUInt8", "QInt8"])
def test_qlinear_operators(per_channel, weights):
    g = graph_of(operator_network)
    samples = g.samples(8)
    quantization.quantize_static(
        g.save(),
        "operators.onnx",
        Reader(samples),
        quant_format=quantization.QuantFormat.QOperator,
        per_channel=per_channel,
        # Without VNNI, ONNX Runtime saturates on signed weights that use all 8 bits, and it
        # makes a filter with scales by channel signed.
        reduce_range=per_channel or weights == "QInt8",
        activation_type=quantization.QuantType.QUInt8,
        weight_type=quantization.QuantType[weights],
    )
    ops = {node.op_type for node in onnx.load("operators.onnx").graph.node}
    assert ops >= {"QLinearConv", "QGemm", "QLinearAdd", "QLinearConcat", "QLinearMatMul"}
    assert_targets_agree("operators.onnx", samples, 35)
    assert not left_to_portable("host.precast") & {"conv", "matmul"}


@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize("weights", ["QUInt8", "QInt8"])
@pytest.mark.parametrize("fused", [False, True])
def test_dynamic_quantization(per_channel, weights, fused):
    def build(g):
        x = g.op("Relu", g.same_conv(g.same_conv(g.input(2, 3, 9, 7), 10), 10, group=10))
        x = g.op("Relu", g.op("Add", g.op("MatMul", x, g.normal(7, 21)), g.normal(21)))
        return g.op("MatMul", x, g.normal(21, 5))

    g = graph_of(build)
    model = "dynamic.onnx"
    quantization.quantize_dynamic(
        g.save(),
        model,
        per_channel=per_channel,
        reduce_range=weights == "QInt8",
        weight_type=quantization.QuantType[weights],
    )
    if fused:
        onnx_runtime.open_session(model, save_optimized=Path("fused.onnx"))
        model = "fused.onnx"
        assert "DynamicQuantizeMatMul" in {node.op_type for node in onnx.load(model).graph.node}
    assert_targets_agree(model, g.samples(3), 50)
    assert not left_to_portable("host.precast") & {"conv", "matmul", "reduce"}


def test_qdq_around_a_product_of_activations():
    g = graph_of(lambda g: g.op("MatMul", g.input(3, 19, 37), g.input(3, 37, 21)), opset=21)
    samples = g.samples(4)
    quantization.quantize_static(g.save(), "qdq.onnx", Reader(samples))
    assert_targets_agree("qdq.onnx", samples, 50)
    assert not left_to_portable("host.precast")


def test_dynamic_quantization_of_zeros_has_a_scale():
    g = graph_of(lambda g: g.op("DynamicQuantizeLinear", g.input(2, 3), results=3))
    zeros = [{"x": np.zeros((2, 3), np.float32)}]
    model = g.save()
    assert_same_bits(
        binaries.run_each(compile_for("host", model), zeros), expected_outputs(model, zeros)
    )
