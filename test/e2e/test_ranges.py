"""`--dim NAME=LO..HI`: one function for every size within the bounds."""

from pathlib import Path

import numpy as np
import onnx
import pytest

import checks
import error_bounds
from devkit import binaries, tensors
from devkit.binaries import PRECAST, PRECAST_RUN
from graphs import Graph, graph_of
from random_graphs import RandomGraph

COMPILE = [PRECAST, "compile", "model.onnx", "-o", "model.precast"]
WIDTH, HEADS = 48, 3
TEXT = ["--dim", "batch=1..3", "--dim", "length=1..100"]
TEXT_SIZES = [(1, 1), (3, 2), (2, 7), (1, 33), (3, 100), (2, 64)]


def expected(model, sample):
    return {name: value[0] for name, value in checks.expected_outputs(model, [sample]).items()}


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def encoder(g):
    """It works out its shapes as exporters do, from those of its input."""
    x = g.input(2, 6, WIDTH, declared_shape=["batch", "length", WIDTH])
    mask = g.input(2, 6, name="mask", declared_shape=["batch", "length"])
    leading = g.op("Shape", x, end=2)

    def dense(x, inputs=WIDTH, outputs=WIDTH):
        product = g.op("MatMul", x, g.normal(inputs, outputs, deviation=inputs**-0.5))
        return g.op("Add", product, g.normal(outputs, deviation=0.1))

    def heads(x, *order):
        split = g.op("Reshape", dense(x), g.op("Concat", leading, g.ints(HEADS, -1), axis=0))
        return g.op("Transpose", split, perm=order)

    positions = g.op("Slice", g.normal(100, WIDTH), g.ints(0), g.op("Shape", x, start=1, end=2))
    x = g.op("LayerNormalization", g.op("Add", x, positions), g.positive(WIDTH))
    scores = g.op("MatMul", heads(x, 0, 2, 1, 3), heads(x, 0, 2, 3, 1))
    scores = g.op("Add", g.op("Div", scores, g.constant(4)), g.op("Unsqueeze", mask, g.ints(1, 2)))
    mixed = g.op("MatMul", g.op("Softmax", scores), heads(x, 0, 2, 1, 3))
    mixed = g.op("Reshape", g.op("Transpose", mixed, perm=[0, 2, 1, 3]), g.op("Shape", x))
    x = g.op("LayerNormalization", g.op("Add", x, dense(mixed)), g.positive(WIDTH))
    x = g.op("Add", x, dense(g.op("Gelu", dense(x, WIDTH, 96)), 96, WIDTH))
    return [x, g.op("ReduceMean", x, g.ints(1))]


def text(batch, length, seed=0):
    mask = np.zeros((batch, length), np.float32)
    mask[-1, length // 2 + 1 :] = -1e9
    return {"x": noise(batch, length, WIDTH, seed=seed), "mask": mask}


@pytest.mark.parametrize("target", checks.TARGETS)
def test_an_encoder_takes_every_size(target):
    model = graph_of(encoder).save()
    program = checks.compile_for(target, model, *TEXT)
    if target != "portable":
        assert binaries.inspect(program)["ops"]["portable"] == 0
    for threads, size in zip(checks.THREAD_COUNTS * 2, TEXT_SIZES, strict=True):
        actual = binaries.run(program, text(*size), "--threads", threads)
        checks.assert_close(actual, expected(model, text(*size)), str(size))


@pytest.mark.parametrize(("scheme", "sqnr"), [("w8a8", 25), ("w8a16", 35), ("w8", 35), ("w4", 15)])
def test_samples_of_mixed_sizes_quantize_it(scheme, sqnr):
    model = graph_of(encoder).save()
    samples = [text(*size, seed=seed) for seed, size in enumerate(TEXT_SIZES * 2, 1)]
    flags = ["--quantize", scheme, "--calibration", tensors.save_samples(Path("samples"), samples)]
    for target in checks.TARGETS:
        program = checks.compile_for(target, model, *TEXT, *flags)
        for size in TEXT_SIZES[1::2]:
            actual = binaries.run(program, text(*size), "--threads", 2)
            checks.assert_near(actual, expected(model, text(*size)), sqnr)


def test_compare_takes_the_sizes_of_the_program():
    model = graph_of(encoder).save()
    samples = [text(*size) for size in TEXT_SIZES]
    program = checks.compile_for("host", model, *TEXT, *checks.calibration_flags(samples))
    report = checks.compare(model, program, "calibration")
    assert all(25 < output["sqnr_db"] < 60 for output in report["outputs"])
    assert len(report["layers"]) >= 6


@pytest.mark.parametrize("unidirectional", [0, 1])
def test_onnx_runtimes_own_attention(unidirectional):
    g = Graph()
    x = g.input(2, 6, WIDTH, declared_shape=["batch", "length", WIDTH])
    mask = g.input(2, 6, name="mask", declared_shape=["batch", "length"], dtype=np.int32)
    operands = x, g.normal(WIDTH, 3 * WIDTH, deviation=0.1), g.normal(3 * WIDTH), mask
    attributes = {"domain": "com.microsoft", "num_heads": HEADS, "unidirectional": unidirectional}
    result = g.op("Attention", *operands, **attributes)
    model = onnx.load(g.save())
    model.graph.output.add(name=result)
    model.opset_import.add(domain="com.microsoft", version=1)
    onnx.save(model, "model.onnx")
    program = checks.compile_for("host", "model.onnx", *TEXT)
    for size in TEXT_SIZES:
        sample = text(*size) | {"mask": np.int32(text(*size)["mask"] == 0)}
        checks.assert_close(binaries.run(program, sample), expected("model.onnx", sample))


def test_onnx_runtimes_causal_attention_with_any_number_of_keys():
    g = Graph()
    x = g.input(1, 3, WIDTH, declared_shape=[1, "queries", WIDTH])
    k = g.input(1, 5, WIDTH, name="k", declared_shape=[1, "keys", WIDTH])
    attributes = {"domain": "com.microsoft", "num_heads": HEADS, "unidirectional": 1}
    result = g.op("MultiHeadAttention", x, k, k, **attributes)
    model = onnx.load(g.save())
    model.graph.output.add(name=result)
    model.opset_import.add(domain="com.microsoft", version=1)
    onnx.save(model, "model.onnx")
    flags = ["--dim", "queries=1..9", "--dim", "keys=1..20"]
    program = checks.compile_for("host", "model.onnx", *flags)
    for queries, keys in [(1, 1), (1, 20), (4, 4), (3, 7), (9, 2)]:
        sample = {"x": noise(1, queries, WIDTH), "k": noise(1, keys, WIDTH, seed=1)}
        checks.assert_close(binaries.run(program, sample), expected("model.onnx", sample))


def image_network(g):
    x = g.input(1, 3, 12, 12, declared_shape=["batch", 3, "height", "width"])
    x = g.op("Relu", g.same_conv(x, 16, strides=[2, 2]))
    y = g.op("Add", x, g.conv(g.relu6(g.same_conv(x, 16, group=16)), 16, (1, 1)))
    y = g.op("MaxPool", g.same_conv(y, 24), kernel_shape=[2, 2], strides=[2, 2])
    doubled = g.op("Resize", y, "", g.constant([1, 1, 2, 2]))
    return [doubled, g.op("Flatten", g.op("GlobalAveragePool", y))]


@pytest.mark.parametrize("is_quantized", [False, True])
def test_images_of_any_size(is_quantized):
    model = graph_of(image_network).save()
    sizes = [(1, 4, 4), (2, 40, 40), (1, 9, 31), (2, 22, 5)]
    samples = [{"x": noise(batch, 3, height, width)} for batch, height, width in sizes]
    flags = ["--dim", "batch=1..2", "--dim", "height=4..40", "--dim", "width=4..40"]
    flags += checks.calibration_flags(samples) if is_quantized else []
    for target in checks.TARGETS:
        program = checks.compile_for(target, model, *flags)
        for sample in samples:
            actual = binaries.run(program, sample, "--threads", 2)
            checks.assert_near(actual, expected(model, sample), 22 if is_quantized else 110)


def test_a_range_and_a_size_beside_it():
    model = graph_of(encoder).save()
    program = checks.compile_for("host", model, "--dim", "batch=1", "--dim", "length=2..40,64")
    for length in (2, 40, 64):
        checks.assert_close(
            binaries.run(program, text(1, length)), expected(model, text(1, length))
        )
    inputs = tensors.save(Path("in.npz"), text(1, 41))
    checks.assert_refused(PRECAST_RUN, program, "--inputs", inputs, mentions=["2..40,64"])


@pytest.mark.parametrize(
    ("inputs", "mentions"),
    [
        (text(1, 101), ["length=1..100", "101"]),
        (text(1, 5) | {"mask": np.zeros((1, 6), np.float32)}, ["disagree", "5", "6"]),
    ],
)
def test_other_inputs_are_refused(inputs, mentions):
    program = checks.compile_for("host", graph_of(encoder).save(), *TEXT)
    inputs = tensors.save(Path("in.npz"), inputs)
    checks.assert_refused(PRECAST_RUN, program, "--inputs", inputs, mentions=mentions)


def test_what_only_some_sizes_allow_is_checked_in_each_run():
    def build(g):
        pairs = g.op("Reshape", g.input(4, declared_shape=["n"]), g.ints(-1, 2))
        return g.op("Add", pairs, g.input(2, 2, declared_shape=["m", 2]))

    model = graph_of(build).save()
    program = checks.compile_for("host", model, "--dim", "n=2..200", "--dim", "m=2..100")
    good = {"x": noise(6), "y": noise(3, 2)}
    checks.assert_close(binaries.run(program, good), expected(model, good))
    for bad in ({"x": noise(7)}, {"y": noise(4, 2)}):
        inputs = tensors.save(Path("in.npz"), good | bad)
        checks.assert_refused(PRECAST_RUN, program, "--inputs", inputs, mentions=["n"])


def determinants(g):
    return g.op("Det", g.input(2, 3, 3, declared_shape=["n", 3, 3]))


def test_an_op_that_needs_a_size_gets_variants_and_says_so():
    model = graph_of(determinants).save()
    result = checks.invoke(*COMPILE, "--dim", "n=1..3")
    assert "compiling 3 static variants" in result.stderr
    assert "Det" in result.stderr
    sample = {"x": noise(2, 3, 3)}
    checks.assert_close(binaries.run("model.precast", sample), expected(model, sample))
    checks.assert_refused(*COMPILE, "--dim", "n=1..99", mentions=["Det", "do not vary"])


def test_a_delegate_gets_a_variant_for_each_size():
    def build(g):
        return g.op("MatMul", g.input(2, 8, declared_shape=["n", 8]), g.normal(8, 8))

    model, samples = graph_of(build).save(), [{"x": noise(rows, 8)} for rows in (2, 3, 4)]
    flags = [*checks.calibration_flags(samples), *checks.QNN, "--require-full-delegation"]
    program = checks.compile_for("host", model, "--dim", "n=2..4", *flags)
    for sample in samples:
        actual = binaries.run(program, sample, "--qnn-driver", "sim")
        checks.assert_near(actual, expected(model, sample), 30)


def test_a_range_cannot_be_exported():
    graph_of(encoder).save()
    flags = ["--quantize", "w8", "--export-aimet", "out.onnx"]
    checks.assert_refused(*COMPILE, *TEXT, *flags, mentions=["one extent for each --dim"])


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        first = metafunc.config.getoption("--first-seed")
        metafunc.parametrize("seed", range(first, first + metafunc.config.getoption("--graphs")))


def test_random_graph_with_an_open_axis(seed):
    """Constants often pin an axis, so each is tried until one can vary."""
    is_quantized = seed % 3 == 0
    graph = RandomGraph(seed, favors_integers=is_quantized)
    model, samples = graph.save(), graph.samples(2)
    flags = []
    if is_quantized:
        checks.compile_for(
            "host", model, *checks.calibration_flags(samples), "--save-encodings", "e.json"
        )
        flags = ["--encodings", "e.json"]
    wanted = checks.expected_outputs(model, samples)
    bounds = (error_bounds.int8_bounds if is_quantized else error_bounds.float_bounds)(
        model, samples, wanted
    )
    shape = samples[0]["x"].shape
    for axis in graph.random.permutation(len(shape)):
        opened = onnx.load(model)
        opened.graph.input[0].type.tensor_type.shape.dim[axis].dim_param = "n"
        for port in opened.graph.output:
            port.type.tensor_type.ClearField("shape")
        onnx.save(opened, "opened.onnx")
        dim = ["--dim", f"n={max(shape[axis] - 2, 1)}..{shape[axis] + 70}"]
        command = [PRECAST, "compile", "opened.onnx", "-o", "host.precast", *dim, *flags]
        result = checks.invoke(*command)
        if result.returncode == 0:
            break
        assert (result.returncode, result.stderr.count("error:")) == (1, 1), result.stderr
        assert "graph." not in result.stderr, "a verifier spoke, and not the importer"
    else:
        return
    actual = binaries.run_each(
        Path("host.precast"), samples, "--threads", graph.pick(checks.THREAD_COUNTS)
    )
    if is_quantized:
        for name, bound in bounds.items():
            assert error_bounds.root_mean_square(actual[name] - wanted[name]) <= bound, name
    else:
        error_bounds.assert_within(actual, wanted, bounds, f"axis {axis}")


@pytest.mark.parametrize("mode", ["SAME_UPPER", "SAME_LOWER"])
@pytest.mark.parametrize(("size", "stride"), [(1, 2), (3, 2), (4, 3), (3, 1)])
def test_automatic_padding_with_a_stride(size, stride, mode):
    def build(g):
        x = g.input(1, 3, 9, 9, declared_shape=[1, 3, "height", "width"])
        window = {"strides": [stride] * 2, "auto_pad": mode}
        results = [g.conv(x, 4, (size, size), **window)]
        # ONNX Runtime's pools fail where a narrow window leaves the last element out.
        if size >= stride:
            window["kernel_shape"] = [size] * 2
            results.append(g.op("MaxPool", x, **window))
            results += [g.op("AveragePool", x, count_include_pad=n, **window) for n in (0, 1)]
        return results

    model = graph_of(build).save()
    program = checks.compile_for("host", model, "--dim", "height=4..90", "--dim", "width=4..90")
    for height, width in [(4, 5), (9, 6), (7, 8), (90, 89)]:
        sample = {"x": noise(1, 3, height, width) - 2}
        checks.assert_close(binaries.run(program, sample), expected(model, sample))


@pytest.mark.parametrize(
    ("op", "operand", "rounding"),
    [("Mul", [2, 0.75], "Floor"), ("Div", [3, 7], "Ceil"), ("Mul", 1.5, "Identity")],
)
def test_sizes_that_pass_through_floats(op, operand, rounding):
    g = Graph()
    x = g.input(1, 2, 9, 9, declared_shape=[1, 2, "height", "width"])
    real = g.op("Cast", g.op("Shape", x, start=2), to=onnx.TensorProto.FLOAT)
    real = g.op(rounding, g.op(op, real, g.constant(operand)))
    sizes = g.op("Concat", g.ints(1, 2), g.op("Cast", real, to=onnx.TensorProto.INT64), axis=0)
    model = g.output(g.op("Resize", x, "", "", sizes, mode="linear")).save()
    program = checks.compile_for("host", model, "--dim", "height=4..90", "--dim", "width=4..90")
    for height, width in [(4, 5), (9, 21), (90, 89)]:
        sample = {"x": noise(1, 2, height, width)}
        checks.assert_near(binaries.run(program, sample), expected(model, sample), 90)
