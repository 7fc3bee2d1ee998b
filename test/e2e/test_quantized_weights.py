"""Weights of 4 to 16 bits keep their size, and integer products are exact."""

import numpy as np
import onnx
import pytest
from ml_dtypes import int4, uint4
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from checks import (
    TARGETS,
    assert_close,
    assert_refused,
    assert_same_bits,
    calibration_flags,
    compile_for,
    expected_outputs,
)
from devkit import binaries, tensors

RANGES = {int4: (-8, 8), uint4: (0, 16), np.int8: (-128, 128), np.uint8: (0, 256)}
WIDE_RANGES = RANGES | {np.int16: (-32768, 32768)}


def draw(random, dtype, *shape):
    return random.integers(*WIDE_RANGES[dtype], shape).astype(dtype)


def scales(random, *shape):
    return np.asarray(random.uniform(0.01, 0.03, shape), np.float32)


def node(op_type, inputs, output, **attributes):
    return helper.make_node(op_type, inputs.split(" "), [output], **attributes)


def save(nodes, inputs, constants):
    """The model's one output is `y`."""
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in inputs.items()
    ]
    stored = [numpy_helper.from_array(np.asarray(x), name) for name, x in constants.items()]
    graph = helper.make_graph(nodes, "g", declared, [onnx.ValueInfoProto(name="y")], stored)
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), "model.onnx")
    return "model.onnx"


def by_definition(model, inputs):
    (output,) = ReferenceEvaluator(model).run(None, inputs)
    return {"y": output}


def assert_results(model, inputs, expected, compare=assert_close):
    for target in TARGETS:
        compare(binaries.run(compile_for(target, model), inputs), expected, target)


def assert_all_generated():
    assert binaries.inspect("host.precast")["ops"]["portable"] == 0


def parameters(random, dtype, shape, symmetric):
    """Constants `s` and perhaps `z`, and the inputs of the op that dequantizes `w`."""
    if symmetric:
        return {"s": scales(random, *shape)}, "w s"
    return {"s": scales(random, *shape), "z": draw(random, dtype, *shape)}, "w s z"


@pytest.mark.parametrize("dtype", WIDE_RANGES)
@pytest.mark.parametrize("granularity", ["tensor", "channel", "block"])
@pytest.mark.parametrize("symmetric", [False, True])
def test_float_times_quantized_matrix(dtype, granularity, symmetric):
    random = np.random.default_rng([len(granularity), symmetric, WIDE_RANGES[dtype][1]])
    rows, depth, columns = (int(random.choice(each)) for each in ([1, 13], [33, 75], [5, 37]))
    shape, attributes = {
        "tensor": ((), {}),
        "channel": ((columns,), {"axis": 0}),
        "block": ((columns, -(-depth // 16)), {"axis": 1, "block_size": 16}),
    }[granularity]
    constants, operands = parameters(random, dtype, shape, symmetric)
    constants |= {"w": draw(random, dtype, columns, depth), "b": scales(random, columns)}
    inputs = {"x": random.standard_normal((rows, depth), np.float32)}
    nodes = [
        node("DequantizeLinear", operands, "r", **attributes),
        node("Gemm", "x r b", "y", transB=1),
    ]
    model = save(nodes, inputs, constants)
    assert_results(model, inputs, by_definition(model, inputs))
    assert binaries.inspect("host.precast")["ops"]["cpu"] <= 2
    assert_all_generated()


@pytest.mark.parametrize(
    ("dtype", "shape", "groups", "axis", "block"),
    [
        (int4, (37, 64, 3, 3), 1, 1, 32),
        (uint4, (37, 21, 3, 2), 1, 1, 8),
        (int4, (5, 40, 1, 1), 1, 1, 16),
        (uint4, (18, 20, 3), 1, 1, 16),
        (np.uint8, (18, 6, 3, 3), 3, 1, 4),
        (int4, (18, 6, 3, 3), 3, 1, 16),
        (uint4, (20, 3, 3, 3), 1, 0, 8),
        (int4, (20, 5, 3, 5), 1, 2, 2),
        (uint4, (20, 5, 3, 5), 1, 3, 2),
        (uint4, (20, 1, 3, 3), 20, 0, 8),
    ],
)
def test_conv_with_filter_in_blocks(dtype, shape, groups, axis, block):
    random = np.random.default_rng(shape)
    grid = [-(-extent // block) if index == axis else extent for index, extent in enumerate(shape)]
    constants, operands = parameters(random, dtype, grid, symmetric=dtype is int4)
    constants |= {"w": draw(random, dtype, *shape), "b": scales(random, shape[0])}
    pixels = (6, 7)[: len(shape) - 2]
    inputs = {"x": random.standard_normal((2, groups * shape[1], *pixels), np.float32)}
    nodes = [
        node("DequantizeLinear", operands, "r", axis=axis, block_size=block),
        node("Conv", "x r b", "y", group=groups, pads=[1] * 2 * len(pixels)),
    ]
    model = save(nodes, inputs, constants)
    assert_results(model, inputs, by_definition(model, inputs))
    assert_all_generated()


def test_filter_in_blocks_stays_narrow_for_convolutions_in_two_partitions():
    random = np.random.default_rng(0)
    constants = {"w": draw(random, int4, 64, 64, 3, 3), "s": scales(random, 64, 2, 3, 3)}
    inputs = {"x": random.standard_normal((1, 64, 5, 5), np.float32)}
    nodes = [
        node("DequantizeLinear", "w s", "r", axis=1, block_size=32),
        node("Conv", "x r", "a"),
        node("Sin", "a", "b"),
        node("Conv", "b r", "y"),
    ]
    model = save(nodes, inputs, constants)
    assert_results(model, inputs, by_definition(model, inputs))
    report = binaries.inspect("host.precast")
    assert report["ops"]["portable"] == 1
    # Five bits a weight with the scales, stored once, and never all decoded.
    assert report["weights_bytes"] < constants["w"].size * 0.75
    assert report["arena_bytes"] < constants["w"].size


@pytest.mark.parametrize("dtype", [int4, uint4, np.uint8])
@pytest.mark.parametrize("groups", [1, 3, 9])
@pytest.mark.parametrize("quantized", ["weights", "input too", "output too"])
def test_conv_with_quantized_filter(dtype, groups, quantized):
    random = np.random.default_rng(groups)
    constants, operands = parameters(random, dtype, (9,), symmetric=dtype is int4)
    constants |= {"w": draw(random, dtype, 9, 9 // groups, 3, 3)}
    constants |= {"step": np.float32(0.05), "zero": np.uint8(120)}
    # In whole units of the sums, as a quantizer leaves it.
    constants["b"] = draw(random, np.int8, 9) * constants["step"] * constants["s"]
    inputs = {"x": random.standard_normal((2, 9, 7, 5), np.float32)}

    def rounded(source, target, wanted):
        if not wanted:
            return [node("Identity", source, target)]
        return [
            node("QuantizeLinear", f"{source} step zero", f"{target}q"),
            node("DequantizeLinear", f"{target}q step zero", target),
        ]

    nodes = [
        *rounded("x", "a", quantized != "weights"),
        node("DequantizeLinear", operands, "r", axis=0),
        node("Conv", "a r b", "c", group=groups, pads=[1, 1, 0, 2]),
        *rounded("c", "y", quantized == "output too"),
    ]
    model = save(nodes, inputs, constants)
    expected = by_definition(model, inputs)
    if quantized == "output too":
        # A sum that lies near a half may round the other way.
        portable = binaries.run(compile_for("portable", model), inputs)
        steps = np.rint(np.abs(portable["y"] - expected["y"]) / constants["step"])
        assert steps.max() <= 1
        assert steps.mean() < 0.01
        assert_results(model, inputs, portable, assert_same_bits)
    else:
        assert_results(model, inputs, expected)
    assert_all_generated()


@pytest.mark.parametrize("dtype", [int4, np.uint8])
@pytest.mark.parametrize(
    ("shape", "attributes"),
    [
        ((), {}),
        ((2001,), {"axis": 0}),
        ((65,), {"axis": 1}),
        ((2001, 3), {"axis": 1, "block_size": 32}),
    ],
    ids=["tensor", "row", "column", "block"],
)
def test_table_is_gathered_before_it_is_dequantized(dtype, shape, attributes):
    random = np.random.default_rng(0)
    constants, operands = parameters(random, dtype, shape, symmetric=False)
    constants["w"] = draw(random, dtype, 2001, 65)
    inputs = {"i": random.integers(-2001, 2001, (3, 5))}
    nodes = [node("DequantizeLinear", operands, "r", **attributes), node("Gather", "r i", "y")]
    model = save(nodes, inputs, constants)
    assert_results(model, inputs, by_definition(model, inputs))
    report = binaries.inspect("host.precast")
    assert report["arena_bytes"] < 8000
    assert report["weights_bytes"] < 2001 * 65 * (0.8 if dtype is int4 else 1.3)


@pytest.mark.parametrize("dtype", [int4, uint4])
@pytest.mark.parametrize("attributes", [{}, {"axis": 1}, {"axis": 1, "block_size": 2}], ids=str)
def test_activations_of_four_bits(dtype, attributes):
    random = np.random.default_rng(0)
    shape = [(), (5,), (3, 3)][len(attributes)]
    constants = {"s": scales(random, *shape) * 10, "z": draw(random, dtype, *shape)}
    inputs = {"x": 2 * random.standard_normal((3, 5), np.float32)}
    nodes = [
        node("QuantizeLinear", "x s z", "q", **attributes),
        node("DequantizeLinear", "q s z", "y", **attributes),
    ]
    model = save(nodes, inputs, constants)
    assert_results(model, inputs, by_definition(model, inputs))


def n_bits_model(random, bits, zero_points, depth, columns, **changes):
    blocks = -(-depth // 32)
    constants = {
        "w": draw(random, np.uint8, columns, blocks, 4 * bits),
        "s": scales(random, columns * blocks),
        "b": scales(random, columns),
    }
    if zero_points == "packed":
        constants["z"] = draw(random, np.uint8, columns, -(-blocks * bits // 8))
    if zero_points == "float":
        constants["z"] = scales(random, columns, blocks) * 300
    inputs = {"x": random.standard_normal((2, 5, depth), np.float32)}
    attributes = {"K": depth, "N": columns, "bits": bits, "block_size": 32} | changes
    operands = f"x w s {'z' if zero_points else ''}  b"
    nodes = [node("MatMulNBits", operands, "y", domain="com.microsoft", **attributes)]
    return save(nodes, inputs, constants), inputs


@pytest.mark.parametrize(
    ("bits", "zero_points"),
    [(2, None), (4, None), (8, None), (2, "packed"), (4, "packed"), (8, "packed"), (4, "float")],
)
def test_matmul_n_bits(bits, zero_points):
    model, inputs = n_bits_model(np.random.default_rng(bits), bits, zero_points, 80, 21)
    assert_results(model, inputs, {"y": expected_outputs(model, [inputs])["y"][0]})
    assert_all_generated()


@pytest.mark.parametrize("target", TARGETS)
def test_four_bits_stay_four_bits(target):
    model, _ = n_bits_model(np.random.default_rng(0), 4, "packed", 1024, 512)
    report = binaries.inspect(compile_for(target, model))
    assert report["weights_bytes"] < 1.02 * onnx.load(model).ByteSize()
    assert report["arena_bytes"] < 50_000


@pytest.mark.parametrize(
    ("change", "mention"),
    [
        ({"bits": 3}, "2, 4 or 8"),
        ({"K": 800}, "bytes of weights"),
        ({"block_size": 2**62}, "blocks"),
    ],
)
def test_matmul_n_bits_that_does_not_add_up_is_refused(change, mention):
    model, _ = n_bits_model(np.random.default_rng(0), 4, None, 80, 21)
    proto = onnx.load(model)
    for attribute in proto.graph.node[0].attribute:
        attribute.i = change.get(attribute.name, attribute.i)
    onnx.save(proto, model)
    assert_refused(binaries.PRECAST, "compile", model, "-o", "out.precast", mentions=[mention])


def test_quantizing_leaves_weights_that_came_quantized():
    random = np.random.default_rng(0)
    constants = {"w": draw(random, int4, 33, 7), "s": scales(random, 7)}
    inputs = {"x": random.standard_normal((9, 33), np.float32)}
    nodes = [
        node("DequantizeLinear", "w s", "r"),
        node("MatMul", "x r", "p"),
        node("Tanh", "p", "y"),
    ]
    model = save(nodes, inputs, constants)
    program = compile_for("host", model, *calibration_flags([inputs]))
    assert (
        tensors.sqnr_db(by_definition(model, inputs)["y"], binaries.run(program, inputs)["y"]) > 30
    )


@pytest.mark.parametrize("seed", range(12))
def test_integer_matmul_is_exact(seed):
    random = np.random.default_rng(seed)
    left, right = (random.choice([np.int8, np.uint8]) for _ in range(2))
    rows, depth, columns = random.choice([2, 7, 35], 3).tolist()
    values = {
        "a": draw(random, left, 2, rows, depth),
        "b": draw(random, right, *[(), (), (2,)][seed % 3], depth, columns),
        "za": draw(random, left, *([rows] if seed % 4 == 3 else [])),
        "zb": draw(random, right, *([columns] if seed % 2 else [])),
    }
    inputs = {name: x for name, x in values.items() if name == "a" or random.random() < 0.3}
    constants = {name: x for name, x in values.items() if name not in inputs}
    model = save([node("MatMulInteger", "a b za zb", "y")], inputs, constants)
    a, b, za, zb = (x.astype(np.int32) for x in values.values())
    assert_results(model, inputs, {"y": (a - za.reshape(-1, 1)) @ (b - zb)}, assert_same_bits)


@pytest.mark.parametrize("groups", [1, 5])
@pytest.mark.parametrize("run_time_zero_point", [False, True])
@pytest.mark.parametrize("axes", [1, 2])
def test_integer_conv_is_exact(groups, run_time_zero_point, axes):
    random = np.random.default_rng(0)
    inputs = {"x": draw(random, np.uint8, 2, 5, *[9] * axes)}
    constants = {"w": draw(random, np.uint8, 5, 5 // groups, *[3] * axes), "zw": np.uint8(3)}
    (inputs if run_time_zero_point else constants)["zx"] = np.array(250, np.uint8)
    attributes = {"group": groups, "pads": [2, 1] * axes, "strides": [2] * axes}
    model = save([node("ConvInteger", "x w zx zw", "y", **attributes)], inputs, constants)
    expected = {"y": expected_outputs(model, [inputs])["y"][0]}
    assert_results(model, inputs, expected, assert_same_bits)
