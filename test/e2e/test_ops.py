"""Each ONNX op, in float, against ONNX Runtime."""

import numpy as np
import pytest
from onnx import TensorProto, numpy_helper

from checks import assert_float_results
from graphs import Graph, graph_of

INT64_MAX = 2**63 - 1
IMAGE = (2, 5, 9, 7)
WINDOW = {"kernel_shape": [3, 2], "strides": [2, 2]}


def image(g):
    return g.input(*IMAGE)


def tensor(values, dtype):
    return numpy_helper.from_array(np.array(values, dtype))


def on_inputs(op_type, *shapes, **attributes):
    return lambda g: g.op(op_type, *(g.input(*shape) for shape in shapes), **attributes)


def flatten_by_computed_shape(g):
    """How exporters write x.view(x.size(0), -1)."""
    x = image(g)
    batch = g.op("Gather", g.op("Shape", x), g.constant(0, np.int64))
    shape = g.op("Concat", g.op("Unsqueeze", batch, g.ints(0)), g.ints(-1), axis=0)
    return g.op("Reshape", x, shape)


def divide_by_own_width(g):
    x = image(g)
    return g.op("Div", x, g.op("Cast", g.op("Shape", x, start=-1), to=TensorProto.FLOAT))


def add_constant_of_shape(g):
    x = image(g)
    return g.op("Add", x, g.op("ConstantOfShape", g.op("Shape", x), value=tensor([1.5], "f")))


CONVOLUTIONS = {
    "Conv": lambda g: g.same_conv(image(g), 19),
    "Conv-pointwise-no-bias": lambda g: g.conv(image(g), 33, (1, 1), bias=False),
    "Conv-kernel-from-weights": lambda g: g.op("Conv", image(g), g.normal(4, 5, 2, 3)),
    "Conv-weights-as-input": on_inputs("Conv", IMAGE, (4, 5, 3, 3), (4,)),
    "Conv-kernel-wider-than-input": lambda g: g.same_conv(g.input(1, 3, 2, 2), 8, 7),
    "Conv-same-upper": lambda g: g.conv(image(g), 4, (4, 2), auto_pad="SAME_UPPER", strides=[2, 1]),
    "Conv-same-lower": lambda g: g.conv(image(g), 4, (4, 2), auto_pad="SAME_LOWER", strides=[2, 1]),
    "Conv-valid": lambda g: g.conv(image(g), 4, auto_pad="VALID"),
    "Conv-1d": lambda g: g.conv(g.input(2, 6, 21), 10, [3], pads=[2, 1], strides=[2], group=2),
    "Conv-3d": lambda g: g.conv(g.input(1, 3, 4, 6, 5), 7, [2, 3, 3], pads=[1, 0, 1, 0, 1, 1]),
    "BatchNormalization": lambda g: g.batch_norm(image(g), epsilon=0.1),
    "BatchNormalization-rank-2": lambda g: g.batch_norm(g.input(3, 11)),
    "BatchNormalization-after-Conv": lambda g: g.batch_norm(g.conv(image(g), 9), epsilon=0.1),
}

ELEMENTWISE = {
    **{name: on_inputs(name, IMAGE) for name in ["Relu", "HardSigmoid", "Identity", "Dropout"]},
    "HardSigmoid-attributes": on_inputs("HardSigmoid", IMAGE, alpha=0.7, beta=0.3),
    "Clip": lambda g: g.op("Clip", image(g), g.constant(-0.5), g.constant(0.25)),
    "Clip-upper-only": lambda g: g.op("Clip", image(g), "", g.constant(0.25)),
    "Clip-lower-only": lambda g: g.op("Clip", image(g), g.constant(-0.5)),
    "Sqrt": lambda g: g.op("Sqrt", g.op("Relu", image(g))),
    **{
        name: on_inputs(name, (2, 1, 9, 7), (5, 1, 7))
        for name in ["Add", "Sub", "Mul", "Max", "Min"]
    },
    "Div": lambda g: g.op("Div", image(g), g.op("Max", g.input(5, 1, 1), g.constant(0.5))),
    "Sub-from-scalar": lambda g: g.op("Sub", g.constant(1), image(g)),
    "Mul-rank-0": on_inputs("Mul", (), ()),
    "Max-three-operands": on_inputs("Max", (3, 7), (7,), (3, 1)),
    "Cast-truncates": lambda g: g.op(
        "Cast", g.op("Mul", image(g), g.constant(10)), to=TensorProto.INT32
    ),
}

REDUCTIONS = {
    "MaxPool": on_inputs("MaxPool", IMAGE, **WINDOW, pads=[1, 0, 1, 1]),
    "MaxPool-ceil": on_inputs("MaxPool", (1, 5, 8, 7), **WINDOW, ceil_mode=1),
    "MaxPool-dilated": on_inputs("MaxPool", IMAGE, **WINDOW, dilations=[2, 3]),
    "MaxPool-same-upper": on_inputs("MaxPool", IMAGE, **WINDOW, auto_pad="SAME_UPPER"),
    "MaxPool-1d": on_inputs("MaxPool", (2, 3, 11), kernel_shape=[3], strides=[2]),
    "AveragePool": on_inputs("AveragePool", IMAGE, **WINDOW, pads=[1, 0, 1, 1]),
    "AveragePool-counts-padding": on_inputs(
        "AveragePool", IMAGE, **WINDOW, pads=[1, 0, 1, 1], count_include_pad=1
    ),
    "AveragePool-ceil": on_inputs("AveragePool", (1, 5, 8, 7), **WINDOW, ceil_mode=1),
    "GlobalAveragePool": on_inputs("GlobalAveragePool", IMAGE),
    "GlobalAveragePool-1d": on_inputs("GlobalAveragePool", (2, 17, 9)),
    "ReduceMean-spatial": lambda g: g.op("ReduceMean", image(g), g.ints(-1, -2)),
    "ReduceMean-drops-axes": lambda g: g.op("ReduceMean", image(g), g.ints(1, 3), keepdims=0),
    "ReduceMean-all": lambda g: g.op("ReduceMean", g.op("Relu", image(g))),
    "ReduceMean-none": on_inputs("ReduceMean", IMAGE, noop_with_empty_axes=1),
    "Softmax": on_inputs("Softmax", (3, 19)),
    "Softmax-channels": lambda g: g.op("Softmax", g.conv(image(g), 6), axis=1),
}

PRODUCTS = {
    "Gemm": lambda g: g.linear(g.input(3, 37), 21),
    "Gemm-no-bias": lambda g: g.op("Gemm", g.input(3, 5), g.normal(5, 9)),
    "Gemm-transposed-inputs": on_inputs("Gemm", (5, 3), (9, 5), (3, 1), transA=1, transB=1),
    "MatMul": lambda g: g.op("MatMul", g.input(2, 7, 13), g.normal(13, 18)),
    "MatMul-constant-first": lambda g: g.op("MatMul", g.normal(4, 7), g.input(7, 5)),
    "MatMul-broadcast-batches": on_inputs("MatMul", (2, 1, 4, 5), (3, 5, 6)),
    "MatMul-vector-first": on_inputs("MatMul", (5,), (2, 5, 6)),
    "MatMul-vector-second": on_inputs("MatMul", (2, 4, 5), (5,)),
}

DATA_MOVEMENT = {
    "Reshape-zero-and-minus-one": lambda g: g.op("Reshape", image(g), g.ints(0, -1, 3)),
    "Flatten-after-Conv": lambda g: g.op("Flatten", g.conv(image(g), 6)),
    "Flatten-negative-axis": on_inputs("Flatten", IMAGE, axis=-1),
    "Squeeze": lambda g: g.op("Squeeze", g.input(1, 4, 1, 3), g.ints(-2)),
    "Squeeze-all": on_inputs("Squeeze", (1, 4, 1, 3)),
    "Unsqueeze": lambda g: g.op("Unsqueeze", g.input(4, 3), g.ints(-1, 0)),
    "Transpose": on_inputs("Transpose", IMAGE, perm=[2, 0, 3, 1]),
    "Transpose-default": on_inputs("Transpose", IMAGE),
    "Concat-channels": lambda g: g.op(
        "Concat", g.same_conv(image(g), 3), "x", g.normal(2, 1, 9, 7), axis=1
    ),
    "Concat-negative-axis": on_inputs("Concat", (3, 2), (3, 5), axis=-1),
    "Slice": lambda g: g.op("Slice", image(g), g.ints(1, -4), g.ints(2, INT64_MAX)),
    "Slice-steps": lambda g: g.op(
        "Slice", image(g), g.ints(-1, 1), g.ints(-100, 8), g.ints(-1, 2), g.ints(-2, 3)
    ),
    "Split-sizes": lambda g: g.op("Split", g.conv(image(g), 7), g.ints(2, 5), axis=1, results=2),
    "Split-uneven": on_inputs("Split", IMAGE, axis=-1, num_outputs=3, results=3),
    "Gather": lambda g: g.op("Gather", image(g), g.constant([[4, 0], [1, 1]], np.int64), axis=1),
    "Gather-scalar": lambda g: g.op("Gather", image(g), g.constant(2, np.int32), axis=-2),
    "Pad": lambda g: g.op("Pad", image(g), g.ints(0, 1, 2, 0, 0, 0, 1, 3), g.constant(1.5)),
    "Pad-axes": lambda g: g.op("Pad", image(g), g.ints(1, 2), "", g.ints(-1)),
    "Pad-negative": lambda g: g.op("Pad", image(g), g.ints(0, 0, -2, 1, 0, 0, 1, -3)),
}

CONSTANTS = {
    "Shape-Reshape": flatten_by_computed_shape,
    "Shape-Cast": divide_by_own_width,
    "ConstantOfShape": add_constant_of_shape,
    "Constant": lambda g: g.op(
        "Mul", g.input(2, 3), g.op("Constant", value=tensor([1, 2, 3], "f"))
    ),
    "Constant-float": lambda g: g.op("Mul", g.input(2, 3), g.op("Constant", value_float=2.5)),
    "Constant-ints": lambda g: g.op("Reshape", g.input(2, 3), g.op("Constant", value_ints=[3, 2])),
    "Constant-as-output": lambda g: [g.op("Relu", image(g)), g.op("Relu", g.normal(3, 4))],
}

# Before opset 11 or 13, these were attributes and not operands.
OLD_FORMS = {
    "Clip": on_inputs("Clip", IMAGE, min=-0.5, max=0.25),
    "Pad": on_inputs("Pad", (3, 4), pads=[1, 0, 0, 2], value=1.5),
    "ReduceMean": on_inputs("ReduceMean", IMAGE, axes=[2, 3], keepdims=0),
    "Split": on_inputs("Split", IMAGE, axis=1, split=[2, 3], results=2),
    "Squeeze": on_inputs("Squeeze", (1, 4, 1), axes=[2]),
    "Unsqueeze": on_inputs("Unsqueeze", (4, 3), axes=[1]),
}

CASES = CONVOLUTIONS | ELEMENTWISE | REDUCTIONS | PRODUCTS | DATA_MOVEMENT | CONSTANTS


@pytest.mark.parametrize("case", CASES)
def test_op(case):
    assert_float_results(graph_of(CASES[case]))


@pytest.mark.parametrize("case", OLD_FORMS)
def test_op_in_opset_10(case):
    assert_float_results(graph_of(OLD_FORMS[case], opset=10))


@pytest.mark.parametrize("op_type", ["Sigmoid", "Tanh", "HardSwish"])
def test_activation_over_its_whole_range(op_type):
    g = Graph()
    values = np.concatenate([np.linspace(-12, 12, 193), [-1e3, -100, -88.8, 88.8, 100, 1e3]])
    g.output(g.op(op_type, g.input(len(values))))
    assert_float_results(g, [{"x": values.astype(np.float32)}])


def test_softmax_of_large_values_does_not_overflow():
    g = graph_of(on_inputs("Softmax", (2, 3)))
    assert_float_results(g, [{"x": np.float32([[1000, 1001, 999], [-1000, -1001, -np.inf]])}])
