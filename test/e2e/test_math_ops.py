"""What ONNX's node tests leave out: other types, older opsets, extreme values and bad nodes."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from checks import assert_refused, compile_for, invoke
from devkit import binaries, onnx_runtime

INF, NAN = np.inf, np.nan
MICROSOFT = "com.microsoft"


class Fixed:
    """An operand that is a constant of the model."""

    def __init__(self, values, dtype=np.float32):
        self.array = np.asarray(values, dtype)


def f32(*values):
    return np.array(values, np.float32)


def normal(*shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def save_node(op_type, operands, opset=29, outputs=("y",), **attributes):
    """Saves a model of one node, and returns it with its inputs."""
    named = {f"x{index}": operand for index, operand in enumerate(operands)}
    inputs = {name: x for name, x in named.items() if not isinstance(x, Fixed)}
    graph = helper.make_graph(
        [helper.make_node(op_type, named, outputs, "node", **attributes)],
        "test",
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in inputs.items()
        ],
        [helper.make_empty_tensor_value_info(name) for name in outputs if name],
        [numpy_helper.from_array(named[name].array, name) for name in named if name not in inputs],
    )
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid(MICROSOFT, 1)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), "model.onnx")
    return Path("model.onnx"), inputs


def assert_gives(model, inputs, expected):
    for target in ["host", "portable"]:
        actual = binaries.run(compile_for(target, model), inputs)
        assert actual.keys() == expected.keys()
        for name, wanted in expected.items():
            if wanted.dtype.kind != "f":
                np.testing.assert_array_equal(actual[name], wanted, strict=True)
                continue
            # Attributes are float32, which bounds how closely float64 results agree.
            tolerance = {2: 2e-3, 4: 1e-5, 8: 1e-7}[wanted.dtype.itemsize]
            np.testing.assert_allclose(actual[name], wanted, tolerance, tolerance, strict=True)


FLOAT_OPS = """
    Abs Celu Elu Erf Exp Gelu GlobalAveragePool HardSigmoid HardSwish Hardmax LeakyRelu LogSoftmax
    LpNormalization Mish Neg Reciprocal ReduceL2 ReduceLogSumExp ReduceMean Relu Round Selu Shrink
    Sigmoid Sign Softmax Softplus Softsign Swish Tanh ThresholdedRelu
"""


@pytest.mark.parametrize("dtype", [np.float16, np.float64])
@pytest.mark.parametrize("op_type", FLOAT_OPS.split())
def test_other_float_types(op_type, dtype):
    model, inputs = save_node(op_type, [normal(2, 3, 5, dtype=dtype)])
    (y,) = ReferenceEvaluator(str(model)).run(None, {"x0": inputs["x0"].astype(np.float64)})
    assert_gives(model, inputs, {"y": np.asarray(y, dtype)})


# Each is an op, its operands, its attributes and its result.
KNOWN_RESULTS = {
    "softplus of extremes": ("Softplus", [f32(-200, 200, INF)], {}, f32(0, 200, INF)),
    "mish of extremes": ("Mish", [f32(-200, 200)], {}, f32(0, 200)),
    "log softmax of extremes": ("LogSoftmax", [f32(-INF, 0, 1e4)], {}, f32(-INF, -1e4, 0)),
    "log sum exp of extremes": (
        "ReduceLogSumExp",
        [f32([-INF, -INF], [INF, 0], [1e4, 0]), Fixed([1], np.int64)],
        {"keepdims": 0},
        f32(-INF, INF, 1e4),
    ),
    "a norm that overflows": ("LpNormalization", [f32(3e30, -4e30)], {}, f32(0.6, -0.8)),
    "a steep leak": ("LeakyRelu", [f32(-1, 1, NAN)], {"alpha": 3.0}, f32(-3, 1, NAN)),
    "the sign of NaN": ("Sign", [f32(NAN, 0, -INF)], {}, f32(NAN, 0, -1)),
    "the sign of unsigned": ("Sign", [np.uint8([0, 200])], {}, np.uint8([0, 1])),
    "floored remainders": (
        "Mod",
        [f32(-1, 1, -1, 6), f32(3, -3, INF, -3)],
        {},
        f32(2, -2, INF, 0),
    ),
    "a cube beyond a double": (
        "Pow",
        [np.int64([2**20 + 1]), Fixed(3)],
        {},
        np.int64([(2**20 + 1) ** 3]),
    ),
    "an exponent that adds axes": ("Pow", [f32(4, 9), Fixed([[0.5]])], {}, f32([2, 3])),
    "a mean whose sum overflows": ("ReduceMean", [np.int32([2**30] * 4)], {}, np.int32([2**30])),
    "a half sum that overflows": ("ReduceMean", [np.float16([6e4] * 4)], {}, np.float16([6e4])),
    "squares over no axes": (
        "ReduceSumSquare",
        [f32(-3, 2)],
        {"noop_with_empty_axes": 1},
        f32(9, 4),
    ),
    "equal bools": ("Equal", [np.bool([0, 0, 1]), np.bool([0, 1, 1])], {}, np.bool([1, 0, 1])),
    "hardmax before opset 13": (
        "Hardmax",
        [f32([[1, 2], [4, 3]])],
        {"opset": 11},
        f32([[0, 0], [1, 0]]),
    ),
    "top k before opset 10": ("TopK", [f32(1, 3, 2)], {"opset": 9, "k": 2}, f32(3, 2)),
    "a scale for each group": (
        "GroupNormalization",
        [f32([1, 3, 9, 5]), f32(1, 10), f32(0, 100)],
        {"opset": 18, "num_groups": 2, "epsilon": 0.0},
        f32([-1, 1, 110, 90]),
    ),
    "a scale for each row": (
        "LayerNormalization",
        [f32([1, 3], [9, 5]), f32([2], [3])],
        {"epsilon": 0.0},
        f32([-2, 2], [3, -3]),
    ),
    "an even number of neighbours": (
        "LRN",
        [f32([1, 2, 3])],
        {"size": 2, "alpha": 2.0, "beta": 1.0, "bias": 0.0},
        f32([1 / 5, 2 / 13, 3 / 9]),
    ),
    "a global 3-norm": ("GlobalLpPool", [f32([[-3, 4, 5]])], {"p": 3}, f32([[6]])),
    "a product of integers": (
        "MatMul",
        [np.int64([[[1, 2]], [[2**60, 1]]]), np.int64([3, 4])],
        {},
        np.int64([[11], [3 * 2**60 + 4]]),
    ),
    "a product of halves": (
        "MatMul",
        [np.float16([[1, 2]]), Fixed([[3], [4]], np.float16)],
        {},
        np.float16([[11]]),
    ),
}


@pytest.mark.parametrize("name", KNOWN_RESULTS)
def test_known_results(name):
    op_type, operands, attributes, y = KNOWN_RESULTS[name]
    assert_gives(*save_node(op_type, operands, **attributes), {"y": y})


def test_layer_norm_of_halves_has_float32_statistics():
    operands = [np.float16([[1, 5]]), np.float16([1, 2])]
    model, inputs = save_node("LayerNormalization", operands, outputs=["y", "mean", "inverse"])
    assert_gives(
        model, inputs, {"y": np.float16([[-1, 2]]), "mean": f32([3]), "inverse": f32([0.5])}
    )


@pytest.mark.parametrize(
    ("op_type", "operands", "attributes"),
    [
        ("Gelu", [normal(2, 5)], {}),
        ("BiasGelu", [normal(2, 5), normal(5)], {}),
        ("FastGelu", [normal(2, 5), normal(5)], {}),
        ("QuickGelu", [normal(2, 5)], {}),
        ("FusedMatMul", [normal(2, 5, 3), normal(4, 5)], {"alpha": 0.5, "transA": 1, "transB": 1}),
        (
            "SkipLayerNormalization",
            [normal(2, 3, 5), -(normal(2, 3, 5) ** 2), normal(5), normal(5) + 1, normal(5) * 2],
            {"outputs": ["y", "", "", "sum"]},
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_microsoft_ops(op_type, operands, attributes):
    model, inputs = save_node(op_type, operands, opset=20, domain=MICROSOFT, **attributes)
    stacked = onnx_runtime.run_each(model, [inputs], optimize=False)
    assert_gives(model, inputs, {name: outputs[0] for name, outputs in stacked.items()})


@pytest.mark.parametrize(
    ("op_type", "operands", "expected"),
    [
        ("Gelu", [normal(8)], "graph.gelu"),
        ("Swish", [normal(8)], "graph.silu"),
        ("Pow", [normal(8), Fixed(2)], "graph.mul"),
        ("Pow", [normal(8), Fixed(0.5)], "graph.sqrt"),
        ("LayerNormalization", [normal(2, 8), Fixed(normal(8))], "graph.layer_norm"),
        ("RMSNormalization", [normal(2, 8), Fixed(normal(8))], "graph.rms_norm"),
        ("Transpose", [normal(2, 8, dtype=np.float16)], "graph.transpose"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_imports_as_one_op(op_type, operands, expected):
    model, _ = save_node(op_type, operands)
    flags = ["-o", "model.precast", "--print-ir-after", "import"]
    lines = invoke(binaries.PRECAST, "compile", model, *flags).stdout.splitlines()
    ops = [line.split()[2] for line in lines if " = graph." in line]
    assert [op for op in ops if op != "graph.constant"] == [expected]


BAD_NODES = [
    ("LeakyRelu", [np.int32([1])], {}, "expected floats, found int32"),
    ("Sign", [np.bool([1])], {}, "no arithmetic on bool"),
    ("And", [np.int8([1]), np.int8([1])], {}, "expected bool"),
    ("Mod", [normal(2), normal(3)], {}, "do not broadcast"),
    ("Mod", [normal(2), normal(2)], {"fmod": 2}, "fmod"),
    ("BitShift", [np.uint8([1]), np.uint8([1])], {"direction": "UP"}, "UP"),
    ("Gelu", [normal(2)], {"approximate": "sigmoid"}, "sigmoid"),
    ("PRelu", [normal(1), normal(3)], {}, "slope"),
    ("ArgMax", [normal(0)], {}, "no element"),
    ("TopK", [normal(2), Fixed([3], np.int64)], {}, "cannot take 3"),
    ("TopK", [np.bool([1]), Fixed([1], np.int64)], {}, "no arithmetic on bool"),
    ("CumSum", [normal(2), np.int64([0])], {}, "must be known when compiling"),
    ("LayerNormalization", [normal(2, 3), normal(2)], {}, "scale"),
    ("LayerNormalization", [normal(3), normal(3)], {"stash_type": 7}, "stash_type"),
    ("GroupNormalization", [normal(1, 3), normal(3), normal(3)], {"num_groups": 2}, "group"),
    ("InstanceNormalization", [normal(3), normal(3), normal(3)], {}, "rank 2"),
    ("LRN", [normal(1, 3)], {"size": 0}, "size"),
    ("NegativeLogLikelihoodLoss", [normal(2, 3), np.int64([0])], {}, "labels"),
    ("HannWindow", [Fixed(2**62, np.int64)], {}, "at most"),
]


@pytest.mark.parametrize("bad", BAD_NODES, ids=lambda bad: bad[0])
def test_bad_nodes_are_refused(bad):
    op_type, operands, attributes, message = bad
    model, _ = save_node(op_type, operands, **attributes)
    command = [binaries.PRECAST, "compile", model, "-o", "model.precast"]
    assert_refused(*command, mentions=['node "node"', message])
