"""AIMET's encodings are imported, and exported with the adjusted model.

The oracle is ONNX Runtime, on the float model with each tensor rounded as AIMET's specification
says: by QuantizeLinear and DequantizeLinear, or for weights by NumPy.
"""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import networks
from checks import (
    QNN,
    assert_close,
    assert_near,
    assert_refused,
    compile_for,
    expected_outputs,
    invoke,
)
from devkit import binaries
from graphs import graph_of
from quantizing import calibration, encoder, token_samples

IMPORT = ["--aimet-encodings", "model.encodings"]
EXPORT = ["--export-aimet", "adjusted.onnx"]


def round_weights(values, entry):
    def spread(numbers):
        numbers, axis = np.asarray(numbers, np.float64), entry.get("axis", 0)
        if "block_size" in entry:
            numbers = numbers.reshape(numbers.shape + (1,) * (values.ndim - numbers.ndim))
            return numbers.take(np.arange(values.shape[axis]) // entry["block_size"], axis)
        return numbers.reshape([-1 if each == axis else 1 for each in range(values.ndim)])

    scale = spread(entry["y_scale"])
    zero_point = spread(entry["y_zero_point"]) if "y_zero_point" in entry else 0
    sign, bits = entry["output_dtype"].split("int")
    lowest = 0 if sign == "u" else -(2 ** (int(bits) - 1))
    stored = np.clip(np.rint(values / scale) + zero_point, lowest, lowest + 2 ** int(bits) - 1)
    return np.float32((stored - zero_point) * scale)


def simulate(path, entries):
    """The model with encodings of version 2 applied."""
    model = onnx.load(path)
    model.opset_import[0].version = 21
    graph, by_name = model.graph, {entry["name"]: entry for entry in entries}
    for tensor in graph.initializer:
        if entry := by_name.pop(tensor.name, None):
            rounded = round_weights(numpy_helper.to_array(tensor), entry)
            tensor.CopyFrom(numpy_helper.from_array(rounded, tensor.name))

    def rounding(name, source, result):
        entry = by_name[name]
        parameters = {
            f"{name}/scale": np.float32(entry["y_scale"]),
            f"{name}/zero": np.array(entry.get("y_zero_point", 0), entry["output_dtype"]),
        }
        graph.initializer.extend(numpy_helper.from_array(v, key) for key, v in parameters.items())
        yield helper.make_node("QuantizeLinear", [source, *parameters], [f"{name}/stored"])
        yield helper.make_node("DequantizeLinear", [f"{name}/stored", *parameters], [result])

    inputs = [each.name for each in graph.input if each.name in by_name]
    nodes = [node for name in inputs for node in rounding(name, name, f"{name}/rounded")]
    for node in graph.node:
        node.input[:] = [f"{name}/rounded" if name in inputs else name for name in node.input]
        nodes.append(node)
        if (name := node.output[0]) in by_name:
            node.output[0] = f"{name}/exact"
            nodes.extend(rounding(name, node.output[0], name))
    graph.CopyFrom(helper.make_graph(nodes, "", graph.input, graph.output, graph.initializer))
    onnx.save(model, "simulated.onnx")
    return Path("simulated.onnx")


def write_encodings(entries, version="2.0.0"):
    lists = {"encodings": entries}
    if version == "1.0.0":
        lists = {"activation_encodings": [], "param_encodings": entries}
    Path("model.encodings").write_text(json.dumps({"version": version, **lists}))


def version1(name, kind, bits, scales, offset=None, **more):
    scales = np.ravel(scales).tolist()
    offsets = [-(2 ** (bits - 1)) if offset is None else offset] * len(scales)
    fixed = {"name": name, "enc_type": kind, "dtype": "INT", "bw": bits, "is_sym": offset is None}
    return fixed | {"scale": scales, "offset": offsets} | more


def version2(name, dtype, scales, **more):
    return {"name": name, "output_dtype": dtype, "y_scale": np.asarray(scales).tolist()} | more


def two_layers(g):
    x = g.op("Relu", g.same_conv(g.input(1, 8, 5, 5), 8, name="conv"), name="relu")
    return g.op("MatMul", g.op("Flatten", x), g.normal(200, 8, deviation=0.1), name="fc")


def test_sparse_initializer_takes_an_encoding():
    g = graph_of(lambda g: g.op("Add", g.input(4), g.constant([0, 1.3, 0, 2.9])))
    model = onnx.load(g.save())
    values = numpy_helper.from_array(np.float32([1.3, 2.9]), model.graph.initializer.pop().name)
    indices = numpy_helper.from_array(np.int64([1, 3]))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [4]))
    onnx.save(model, "sparse.onnx")
    write_encodings([version2(values.name, "int8", 0.5)])
    (sample,) = g.samples(1)
    (actual,) = binaries.run(compile_for("host", Path("sparse.onnx"), *IMPORT), sample).values()
    np.testing.assert_array_equal(actual, sample["x"] + np.float32([0, 1.5, 0, 3]))


@pytest.mark.parametrize("bits", [8, 16])
def test_both_versions_give_an_integer_program(bits):
    g = graph_of(two_layers)
    model, samples = g.save(), g.samples(3)
    step, middle = 10 / 2**bits, 2 ** (bits - 1)
    activations = {"x": middle - 7, "relu:0": 0, "fc:0": middle + 9}
    scales = np.linspace(0.003, 0.006, 8)
    weights = {"constant0": 0, "constant2": 1}
    second = [version2(n, f"uint{bits}", step, y_zero_point=z) for n, z in activations.items()]
    second += [version2(name, "int8", scales, axis=axis) for name, axis in weights.items()]
    first = [version1(n, "PER_TENSOR", bits, step, -z) for n, z in activations.items()]
    first += [version1(name, "PER_CHANNEL", 8, scales) for name in weights]
    first.append({"name": "conv:0", "enc_type": "PER_TENSOR", "dtype": "FLOAT", "bw": 16})

    expected = expected_outputs(simulate(model, second), samples)
    for entries, version in [(first, "1.0.0"), (second, "2.0.0")]:
        write_encodings(entries, version)
        program = compile_for("host", model, *IMPORT)
        # Only the rounding of the bias differs, which may move a result by a step.
        actual = binaries.run_each(program, samples)
        np.testing.assert_allclose(actual["fc:0"], expected["fc:0"], atol=max(1.01 * step, 1e-3))
        assert binaries.inspect(program)["int8_multiply_share"] == (bits == 8)


# For 3 output channels and 2 blocks of 4 input channels.
LAYERS = {
    "matmul": (lambda g: g.op("MatMul", g.input(2, 5, 8), g.normal(8, 3)), 0),
    "gemm": (lambda g: g.op("Gemm", g.input(5, 8), g.normal(8, 3)), 0),
    "transposed gemm": (lambda g: g.op("Gemm", g.input(5, 8), g.normal(3, 8), transB=1), 1),
    "transpose": (lambda g: g.op("MatMul", g.input(5, 8), g.op("Transpose", g.normal(3, 8))), 1),
    "conv": (lambda g: g.op("Conv", g.input(1, 8, 4, 4), g.normal(3, 8, 2, 2)), 1),
}


@pytest.mark.parametrize("layer", LAYERS)
def test_every_spelling_of_blocks(layer):
    build, axis = LAYERS[layer]
    g = graph_of(build)
    model, samples, name = g.save(), g.samples(2), "constant0"
    integers, channels = np.array([[9, 16], [16, 5], [11, 16]]), np.array([[1], [2], [3]]) / 128
    scales = integers * channels

    def laid_out(by_channel):
        return (by_channel if axis == 1 else by_channel.T).tolist()

    plain = version2(name, "int4", laid_out(scales), axis=axis, block_size=4)
    nested = {"x": laid_out(integers), "x_scale": channels.ravel().tolist(), "axis": 1 - axis}
    two_level = {key: plain[key] for key in plain if key != "y_scale"} | {
        "per_block_int_scale": laid_out(integers),
        "per_channel_float_scale": laid_out(channels),
    }
    compressed = {"compressed_bw": 4, "per_block_int_scale": integers.ravel().tolist()}
    expected = expected_outputs(simulate(model, [plain]), samples)
    for entry, version in [
        (plain, "2.0.0"),
        (two_level, "2.0.0"),
        (plain | {"y_scale": nested}, "2.1.0"),
        (version1(name, "PER_BLOCK", 4, scales, block_size=4), "1.0.0"),
        (version1(name, "LPBQ", 8, channels, block_size=4, **compressed), "1.0.0"),
    ]:
        write_encodings([entry], version)
        actual = binaries.run_each(compile_for("host", model, *IMPORT), samples)
        assert_close(actual, expected, str(entry))


@pytest.mark.parametrize(
    ("entries", "version", "mentions"),
    [
        ([version2("z", "int8", 1)], "2.0.0", 'no tensor "z"'),
        ([version2("x", "int8", 1)] * 2, "2.0.0", "twice"),
        ([version2("x", "int8", 0)], "2.0.0", "positive"),
        ([version2("x", "int8", [])], "2.0.0", "y_scale"),
        ([version2("x", "int8", 1) | {"y_scale": [[1], [1, 2]]}], "2.0.0", "even lists"),
        ([version2("x", "int8", [1, 2])], "2.0.0", "axis"),
        ([version2("x", "int8", [1, 2], axis=1)], "2.0.0", 'encoding of "x"'),
        ([version2("x", "int8", [1, 2], axis=9)], "2.0.0", 'encoding of "x"'),
        ([version2("x", "uint8", 1, y_zero_point=256)], "2.0.0", "zero point"),
        ([version2("x", "int2", 1)], "2.0.0", "bits"),
        ([version2("x", "float8e4m3fn", 1)], "2.0.0", "output_dtype"),
        ([version1("x", "PER_TENSOR", 8, 1, offset=3)], "1.0.0", "zero point"),
        ([version1("constant2", "PER_BLOCK", 4, [1] * 3, block_size=8)], "1.0.0", "constant2"),
        ([3], "1.0.0", "name"),
        ([], "0.6.1", "version 1 or 2"),
    ],
)
def test_bad_encodings_are_refused(entries, version, mentions):
    model = graph_of(two_layers).save()
    write_encodings(entries, version)
    command = [binaries.PRECAST, "compile", model, "-o", "model.precast", *IMPORT]
    assert_refused(*command, mentions=[mentions])


def export(g, samples, scheme, *flags):
    program = compile_for(
        "host", g.save(), "--quantize", scheme, *calibration(samples), *EXPORT, *flags
    )
    onnx.checker.check_model("adjusted.onnx", full_check=True)
    return binaries.run_each(program, samples)


@pytest.mark.parametrize("flags", [["w8a8"], ["w8a8", *QNN], ["w4a16"], ["w4"]], ids=" ".join)
@pytest.mark.parametrize("build", [*networks.FAMILIES, encoder])
def test_export_means_what_the_program_does(build, flags):
    g = graph_of(build)
    samples = token_samples(g, 8) if build is encoder else g.samples(8)
    ours = export(g, samples, *flags)
    entries = json.loads(Path("adjusted.encodings").read_text())["encodings"]
    theirs = expected_outputs(simulate("adjusted.onnx", entries), samples)
    # A value that falls between two steps may round either way, and scales by token are left out.
    # So is the rounding of activations that the kernels of w4 do.
    assert_near(ours, theirs, {"w8a8": 30, "w4": 40}.get(flags[0], 60))
    again = compile_for("portable", "adjusted.onnx", "--aimet-encodings", "adjusted.encodings")
    assert_near(binaries.run_each(again, samples), theirs, 35 if flags[0] == "w8a8" else 60)
    if flags[0] == "w8a8":
        in_float = expected_outputs("adjusted.onnx", samples)
        assert_near(in_float, expected_outputs("model.onnx", samples), 30)


def test_exported_cnn_has_no_transposes_between_layers():
    g = graph_of(networks.resnet)
    export(g, g.samples(2), "w8a8")
    nodes = onnx.load("adjusted.onnx").graph.node
    assert sum(node.op_type == "Transpose" for node in nodes) <= 1
    encoded = {e["name"] for e in json.loads(Path("adjusted.encodings").read_text())["encodings"]}
    assert {"x", nodes[-1].output[0]} <= encoded
    assert all(set(node.input) <= encoded for node in nodes if node.op_type in ("Conv", "Gemm"))
    assert not any(node.input[0] in encoded for node in nodes if node.op_type == "Relu")


def long_tail(g):
    x = g.op("MaxPool", g.input(2, 4, 7, 6), kernel_shape=[2, 1], strides=[2, 1], ceil_mode=1)
    order = g.op("TopK", x, g.ints(2), axis=1, results=2)[1]
    positive = g.op("Abs", x)
    return [
        g.op("Pad", x, g.ints(0, 1, 0, 2, 0, 0, 3, 1), g.constant(0.5)),
        g.op("Slice", x, g.ints(-1, 1), g.ints(-99, 5), g.ints(2, 3), g.ints(-2, 3)),
        *(g.op(f"Reduce{kind}", x, g.ints(1, 3)) for kind in ("Sum", "Prod", "Max", "Min")),
        *(g.op(kind, positive) for kind in ("Log", "Softplus", "Elu", "Erf", "Floor", "Sqrt")),
        g.op("Where", g.op("And", g.op("Less", x, g.normal(6)), g.op("LessOrEqual", x, x)), x, x),
        g.op("ScatterElements", x, order, g.op("GatherElements", positive, order, axis=1), axis=1),
        g.op("CumSum", x, g.constant(2, np.int64)),
        g.op("Softmax", x, axis=1),
        g.op("Gelu", x, approximate="tanh"),
        g.op("Mod", x, g.positive(4, 1, 1), fmod=1),
        g.op("Expand", g.op("ReduceMean", x, g.ints(2)), g.ints(2, 4, 3, 6)),
    ]


def test_other_ops_are_exported():
    g = graph_of(long_tail)
    samples = g.samples(2)
    export(g, samples, "fp16")
    expected = expected_outputs("model.onnx", samples)
    assert_close(expected_outputs("adjusted.onnx", samples), expected)


def test_export_does_not_replace_the_model():
    model = graph_of(two_layers).save()
    command = [binaries.PRECAST, "compile", model, "-o", "model.precast", "--quantize", "w8"]
    assert_refused(*command, "--export-aimet", model, mentions=["would replace"])


def test_refused_export_keeps_the_calibration():
    def build(g):
        stored = g.constant(g.random.integers(0, 256, (64, 4)), np.uint8)
        zero_points = g.constant(np.full((2, 4), 100), np.uint8)
        blocks = g.op(
            "DequantizeLinear", stored, g.positive(2, 4), zero_points, axis=0, block_size=32
        )
        return g.op("Add", g.input(64, 4), blocks)

    g = graph_of(build, opset=21)
    flags = ["--quantize", "w8", *calibration(g.samples(2)), "--save-encodings", "saved.json"]
    result = invoke(binaries.PRECAST, "compile", g.save(), "-o", "model.precast", *flags, *EXPORT)
    assert result.returncode == 1
    assert "cannot describe the blocks" in result.stderr
    assert Path("saved.json").exists()
    assert not Path("adjusted.onnx").exists()
