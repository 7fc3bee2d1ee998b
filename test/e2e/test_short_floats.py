"""Models in float16 and bfloat16 compute in float32, and keep their weights narrow."""

import numpy as np
import onnx
import pytest
from ml_dtypes import bfloat16
from onnx import helper, numpy_helper

from checks import TARGETS, assert_near, compile_for, expected_outputs, invoke
from devkit import binaries
from graphs import graph_of


def code_of(dtype):
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def run_on_each_target(model, sample):
    for target in TARGETS:
        (output,) = binaries.run(compile_for(target, model), sample).values()
        yield output


@pytest.mark.parametrize("dtype", [np.float16, bfloat16])
@pytest.mark.parametrize("stored", [False, True])
def test_cast_that_the_model_has_still_rounds(dtype, stored):
    """Every value of the type, those halfway between two, and their neighbours."""
    with np.errstate(all="ignore"):
        exact = np.arange(2**16, dtype=np.uint16).view(dtype).astype(np.float32)
        halves = (exact[:-1] / 2 + exact[1:] / 2).astype(np.float32)
        beside = [np.nextafter(halves, np.float32(end)) for end in (np.inf, -np.inf)]
        x = np.concatenate([exact, halves, *beside, np.float32([65519, 65520, 3.4e38, 1e-40])])
        expected = x.astype(dtype).astype(np.float32)

    def build(g):
        narrow = g.op("Cast", g.input(x.size), to=code_of(dtype))
        if stored:
            narrow = g.op("Concat", *g.op("Split", narrow, results=2, num_outputs=2), axis=0)
        return g.op("Cast", narrow, to=onnx.TensorProto.FLOAT)

    for output in run_on_each_target(graph_of(build).save(), {"x": x}):
        np.testing.assert_array_equal(output, expected)
        assert (np.signbit(output) == np.signbit(expected))[~np.isnan(x)].all()
    assert binaries.inspect("host.precast")["ops"]["portable"] == 0


def block(g):
    x = g.op("MatMul", g.input(2, 9, 128), g.normal(128, 192, deviation=0.1))
    x = g.op("Transpose", g.op("Reshape", x, g.ints(2, 9, 4, 48)), perm=[0, 2, 1, 3])
    query, key, value = g.op("Split", x, results=3, num_outputs=3, axis=3)
    scores = g.op("MatMul", query, g.op("Transpose", key, perm=[0, 1, 3, 2]))
    x = g.op("MatMul", g.op("Softmax", g.op("Mul", scores, g.constant(0.25))), value)
    return g.same_conv(x, 300, 5)


def narrowed(path, dtype):
    """Rounds the weights in `path`, and saves a copy that is of `dtype` but for its ports."""
    model = onnx.load(path)
    floats = [t for t in model.graph.initializer if t.data_type == onnx.TensorProto.FLOAT]
    for final in (np.float32, dtype):
        onnx.save(model, path)
        for tensor in floats:
            values = numpy_helper.to_array(tensor).astype(dtype).astype(final)
            tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
    nodes = model.graph.node
    nodes[0].input[0], nodes[-1].output[0] = "narrow_x", "narrow_y"
    nodes.insert(0, helper.make_node("Cast", ["x"], ["narrow_x"], to=code_of(dtype)))
    nodes.append(helper.make_node("Cast", ["narrow_y"], [model.graph.output[0].name], to=1))
    onnx.save(model, "narrow.onnx")
    return "narrow.onnx"


@pytest.mark.parametrize("dtype", [np.float16, bfloat16])
def test_model_keeps_its_size_and_loses_nothing_between_ops(dtype):
    g = graph_of(block, opset=22)
    wide = g.save()
    model = narrowed(wide, dtype)
    samples = [{"x": g.samples(1)[0]["x"].astype(dtype).astype(np.float32)}]
    for target in TARGETS:
        outputs = binaries.run_each(compile_for(target, model), samples)
        assert_near(outputs, expected_outputs(wide, samples), 100)

    report = binaries.inspect("host.precast")
    assert report["weights_bytes"] < 0.55 * wide.stat().st_size
    assert report["ops"]["portable"] == 0
    command = [binaries.PRECAST, "compile", model, "-o", "out.precast"]
    assert "graph.attention" in invoke(*command, "--print-ir-after", "simplify").stdout


def test_overflow_and_whole_numbers_are_those_of_the_narrow_type():
    def build(g):
        x = g.op("Cast", g.input(4), to=code_of(np.float16))
        tenths = g.op("Mul", x, g.constant(0.1, np.float16))
        results = [g.op("IsInf", g.op("Mul", x, x)), g.op("Floor", tenths)]
        return g.op("Concat", *(g.op("Cast", each, to=1) for each in results), axis=0)

    sample = {"x": np.float32([10, 70, 300, -400])}
    for output in run_on_each_target(graph_of(build).save(), sample):
        assert output.tolist() == [0, 0, 1, 1, 1, 7, 30, -40]


@pytest.mark.parametrize("dtype", [np.float16, bfloat16])
def test_gelu_is_found_with_rounded_constants(dtype):
    def build(g):
        x = g.op("Cast", g.input(4, 9), to=code_of(dtype))
        erf = g.op("Erf", g.op("Div", x, g.constant(2**0.5, dtype)))
        gated = g.op("Mul", x, g.op("Add", erf, g.constant(1, dtype)))
        return g.op("Cast", g.op("Mul", gated, g.constant(0.5, dtype)), to=1)

    command = [binaries.PRECAST, "compile", graph_of(build).save(), "-o", "out.precast"]
    assert "graph.gelu" in invoke(*command, "--print-ir-after", "simplify").stdout
