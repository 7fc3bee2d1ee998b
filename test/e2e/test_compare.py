"""The figures of `precast compare`, against NumPy over ONNX Runtime's and precast-run's outputs."""

from pathlib import Path

import numpy as np
import onnx
import pytest

import networks
from checks import QNN, assert_refused, compare, compile_for, expected_outputs, invoke
from devkit import binaries, tensors
from graphs import Graph, graph_of
from quantizing import edit_encodings

SAMPLES = Path("samples")


def quantize(graph, *flags, target="host"):
    """A model, its program, and the samples that calibrated it, which are saved too."""
    model, samples = graph.save(), graph.samples(6)
    int8 = binaries.int8_flags(tensors.save_samples(SAMPLES, samples))
    return model, compile_for(target, model, *int8, *flags), samples


def assert_figures(figures, expected, actual, axis=-1):
    cosine = np.vdot(expected, actual) / np.linalg.norm(expected) / np.linalg.norm(actual)
    assert figures["sqnr_db"] == pytest.approx(tensors.sqnr_db(expected, actual), abs=0.01)
    assert figures["cosine"] == pytest.approx(cosine, abs=1e-5)
    assert figures["top1"] == pytest.approx(np.mean(expected.argmax(axis) == actual.argmax(axis)))


def get_sqnr(report, node, kind="own"):
    (layer,) = (layer for layer in report["layers"] if node in layer["nodes"])
    return float(layer[kind]["sqnr_db"])


def chain(weights, names=("first", "second", "third")):
    g = Graph()
    x = g.input(4, 8)
    for name, values in zip(names, weights, strict=True):
        x = g.op("MatMul", x, g.constant(values), name=name)
    return g.output(x, "y")


WEIGHTS = np.random.default_rng(0).normal(0, 0.35, (3, 8, 8))


@pytest.mark.parametrize("build", networks.FAMILIES)
@pytest.mark.parametrize("target", ["host", "portable"])
def test_networks(build, target):
    model, program, samples = quantize(graph_of(build), target=target)
    report = compare(model, program, SAMPLES)
    expected, actual = expected_outputs(model, samples), binaries.run_each(program, samples)
    assert report["samples"] == len(samples)
    for output in report["outputs"]:
        # The channels of an image, or the logits.
        assert_figures(output, expected[output["name"]], actual[output["name"]], axis=2)

    own = [float(layer["own"]["sqnr_db"]) for layer in report["layers"]]
    assert own == sorted(own)
    assert own[0] > 25, "a tensor was held against the wrong one"
    measured = {node for layer in report["layers"] for node in layer["nodes"]}
    assert {node.name for node in onnx.load(model).graph.node if node.op_type == "Conv"} <= measured


@pytest.mark.parametrize("error", [0.01, 0.1, 10])
def test_own_error_finds_the_layer_at_fault(error):
    changed = WEIGHTS.copy()
    changed[1] += np.random.default_rng(1).normal(0, error, (8, 8))
    program = compile_for("host", chain(changed).save("changed.onnx"))
    x = np.random.default_rng(2).standard_normal((20, 8), np.float32)
    np.save("x.npy", x)
    report = compare(chain(WEIGHTS).save(), program, "x.npy")

    right, wrong = x @ WEIGHTS[0] @ WEIGHTS[1], x @ changed[0] @ changed[1]
    assert report["layers"][0]["nodes"] == ["second"]
    assert get_sqnr(report, "second") == pytest.approx(tensors.sqnr_db(right, wrong), abs=0.01)
    assert min(get_sqnr(report, "first"), get_sqnr(report, "third")) > 100
    inherited = tensors.sqnr_db(right @ WEIGHTS[2], wrong @ WEIGHTS[2])
    assert get_sqnr(report, "third", "accumulated") == pytest.approx(inherited, abs=0.01)


def compile_edited(model, edit):
    """Compiles the text of the simplified model, after `edit`."""
    flags = ["-o", "unused.precast", "--print-ir-after", "simplify"]
    Path("edited.mlir").write_text(edit(invoke(binaries.PRECAST, "compile", model, *flags).stdout))
    return compile_for("host", "edited.mlir")


def test_equalization_is_undone():
    factors = 2.0 ** np.arange(-4, 4)
    equalized = [WEIGHTS[0] / factors, WEIGHTS[1] * factors[:, None], WEIGHTS[2]]
    numbers = ", ".join(map(str, factors))
    table = f'graph.equalized = [{{nodes = ["first"], factors = array<f32: {numbers}>}}]'
    program = compile_edited(
        chain(equalized).save("equalized.onnx"),
        lambda text: text.replace('"y"}) {', f'"y"}}) attributes {{{table}}} {{'),
    )
    graph = chain(WEIGHTS)
    report = compare(graph.save(), program, tensors.save_samples(SAMPLES, graph.samples(2)))
    for kind in ("own", "accumulated"):
        assert min(get_sqnr(report, node, kind) for node in ("first", "second", "third")) > 100


def test_only_the_last_instruction_of_a_node_is_its_result():
    g = Graph()
    scaled = g.op("Mul", g.input(4, 8), g.constant(np.arange(1, 9)), name="helper")
    x = g.op("MatMul", scaled, g.constant(WEIGHTS[0] / np.arange(1, 9)[:, None]), name="only")
    split = g.output(x, "y").save("split.onnx")
    program = compile_edited(split, lambda text: text.replace('"helper"', '"only"'))
    graph = chain(WEIGHTS[:1], ["only"])
    report = compare(graph.save(), program, tensors.save_samples(SAMPLES, graph.samples(2)))
    assert get_sqnr(report, "only") > 100


def test_a_row_includes_the_unmeasured_end_of_a_node_that_has_a_row():
    g = Graph()
    x = g.op("MatMul", g.input(4, 8), g.constant(WEIGHTS[0]), name="first")
    x = g.op("Concat", x, x, axis=1, name="helper")
    x = g.op("MatMul", x, g.constant(np.tile(WEIGHTS[1] / 2, (2, 1))), name="second")
    doubled = g.output(x, "y").save("doubled.onnx")
    program = compile_edited(doubled, lambda text: text.replace('"helper"', '"first"'))
    graph = chain(WEIGHTS[:2], ["first", "second"])
    report = compare(graph.save(), program, tensors.save_samples(SAMPLES, graph.samples(2)))
    rows = sorted((layer["nodes"], layer["includes"]) for layer in report["layers"])
    assert rows == [(["first"], []), (["second"], ["first"])]


def test_nodes_with_one_name_have_a_row_each():
    def save_as_namesakes(weights, path):
        model = onnx.load(chain(weights).save(path))
        for node in model.graph.node:
            node.name = "same"
        onnx.save(model, path)
        return Path(path)

    changed = WEIGHTS * np.array([1, 1.1, 1])[:, None, None]
    program = compile_for("host", save_as_namesakes(changed, "changed.onnx"))
    samples = tensors.save_samples(SAMPLES, chain(WEIGHTS).samples(2))
    layers = compare(save_as_namesakes(WEIGHTS, "model.onnx"), program, samples)["layers"]
    assert [layer["nodes"] for layer in layers] == [["same"]] * 3
    assert layers[0]["own"]["sqnr_db"] == pytest.approx(20, abs=0.01)
    assert float(layers[1]["own"]["sqnr_db"]) > 100


def test_bytes_with_a_scale_of_one_are_not_taken_for_frames():
    g = Graph()
    encoding = g.constant(1), g.constant(0, np.uint8)
    x = g.op("DequantizeLinear", g.op("QuantizeLinear", g.input(1, 4, 4, 3), *encoding), *encoding)
    model = g.output(g.op("Sqrt", x)).save()
    program = compile_for("host", model, "--integer-inputs")
    assert "pixel_format" not in binaries.inspect(program)["methods"][0]["inputs"][0]
    report = compare(model, program, tensors.save_samples(SAMPLES, g.samples(2)))
    assert float(report["outputs"][0]["sqnr_db"]) > 100
    frames = compile_for("host", model, "--frame-input", "bgr")
    assert binaries.inspect(frames)["methods"][0]["inputs"][0]["pixel_format"] == "bgr"
    command = [binaries.PRECAST, "compare", model, frames, "--inputs", SAMPLES]
    assert_refused(*command, mentions=["--frame-input"])


def test_a_row_does_not_name_the_layer_that_it_quantizes_for():
    g = Graph()
    x = g.op("Exp", g.input(4, 8), name="float")
    model, program, _ = quantize(g.output(g.op("MatMul", x, g.normal(8, 8), name="integer")))
    rows = [layer["nodes"] for layer in compare(model, program, SAMPLES)["layers"]]
    assert sorted(rows) == [["float"], ["integer"]]


@pytest.mark.parametrize("seed", range(4))
def test_parts_are_judged_alone(seed):
    random = np.random.default_rng(seed)
    counts, axis = random.integers(2, 5, 2), 1 + seed % 2

    def detector(gain):
        g = Graph(seed)
        x = g.input(1, 4, 6)
        boxes = g.op("MatMul", x, g.normal(6, counts[0], deviation=100), name="boxes")
        logits = g.op("MatMul", x, g.normal(6, counts[1], deviation=gain))
        joined = g.op("Concat", boxes, g.op("Sigmoid", logits, name="scores"), axis=2)
        moved = g.op("Transpose", joined, perm=[0, 2, 1]) if axis == 1 else joined
        doubled = g.op("Mul", g.op("Reshape", moved, g.ints(0, 0, -1, 1)), g.constant(2))
        return g.output(doubled, "y")

    graph = detector(1)
    model, samples = graph.save(), graph.samples(3)
    program = compile_for("host", detector(0.1).save("faint.onnx"))
    (output,) = compare(model, program, tensors.save_samples(SAMPLES, samples))["outputs"]
    expected, actual = (
        np.split(outputs["y"], counts[:1], axis + 1)[1]
        for outputs in (expected_outputs(model, samples), binaries.run_each(program, samples))
    )
    boxes, scores = output["parts"]
    assert (boxes["source"], scores["source"]) == ("boxes", "scores")
    assert output["sqnr_db"] > 45
    assert scores["sqnr_db"] < 15
    assert float(boxes["sqnr_db"]) > 100
    assert_figures(scores, expected, actual, axis=-2)


def test_outputs_that_are_zero_or_not_finite_or_integers():
    def build(offset):
        g = Graph()
        x = g.op("Add", g.input(1, 4), g.constant([offset, 0, 0, 0]))
        g.output(g.op("Relu", x), "zeros").output(g.op("Log", g.op("Neg", x)), "nan")
        return g.output(g.op("Less", x, g.constant(0)), "flags")

    np.save("x.npy", np.float32([[-1, -2, -3, -4]]))
    model = build(0).save()
    same = compare(model, compile_for("host", model), "x.npy")["outputs"]
    assert (same[0]["sqnr_db"], same[0]["cosine"]) == ("Infinity", 1)
    other = compile_for("host", build(2).save("other.onnx"))
    zeros, nan, flags = compare(model, other, "x.npy")["outputs"]
    assert (zeros["sqnr_db"], zeros["cosine"], nan["sqnr_db"]) == ("-Infinity", 0, "-Infinity")
    assert flags["top1"] == 3 / 4


def test_integer_ports():
    model, program, _ = quantize(graph_of(networks.resnet))
    with_floats = compare(model, program, SAMPLES)["outputs"]
    _, program, _ = quantize(graph_of(networks.resnet), "--integer-inputs", "--integer-outputs")
    assert compare(model, program, SAMPLES)["outputs"] == with_floats


@pytest.mark.parametrize("build", [networks.resnet, networks.two_inputs_three_outputs])
def test_a_partition_is_one_row(build):
    model, program, _ = quantize(graph_of(build), *QNN)
    report = compare(model, program, SAMPLES)
    (layer,) = report["layers"]
    worst = min(output["sqnr_db"] for output in report["outputs"])
    assert layer["accumulated"]["sqnr_db"] == pytest.approx(worst, abs=0.01)


def test_recurrence():
    g = Graph()
    weights = g.normal(1, 16, 3), g.normal(1, 16, 4)
    model = g.output(g.op("Tanh", g.op("LSTM", g.input(200, 1, 3), *weights, hidden_size=4))).save()
    report = compare(
        model, compile_for("portable", model), tensors.save_samples(SAMPLES, g.samples(2))
    )
    assert float(report["layers"][0]["own"]["sqnr_db"]) > 80


def test_extents_come_from_the_program_and_cuts_from_the_user():
    g = Graph()
    hidden = g.op("Tanh", g.input(3, 5, 2, declared_shape=["batch", None, 2]))
    model = g.output(g.op("Neg", hidden)).save()
    program = compile_for("host", model, "--dim", "batch=3", "--dim", "x:1=5", "--output", hidden)
    command = [binaries.PRECAST, "compare", model, program, "--inputs", SAMPLES]
    tensors.save_samples(SAMPLES, g.samples(1))
    assert compare(model, program, SAMPLES, "--output", hidden)["outputs"][0]["name"] == hidden
    assert_refused(*command, mentions=["--output"])
    assert_refused(*command, "--dim", "batch=2", "--dim", "x:1=5", mentions=["[2, 5, 2]"])


def test_programs_that_cannot_be_compared():
    graph = graph_of(networks.densenet)
    model = graph.save()
    tensors.save_samples(SAMPLES, graph.samples(1))
    for program, mention in [
        (compile_for("aarch64", model), "--target host"),
        (compile_for("host", model, "--frame-input", "rgb"), "--frame-input"),
        (compile_for("portable", chain(WEIGHTS).save("other.onnx")), "[4, 8]"),
        (model, model.name),
    ]:
        command = [binaries.PRECAST, "compare", model, program, "--inputs", SAMPLES]
        assert_refused(*command, mentions=[mention])


def test_names_stay_text():
    names = ["a, b", '"{0}\x1b[2J\n', "b"]
    model, program, _ = quantize(chain(WEIGHTS, names))
    report = compare(model, program, SAMPLES)
    assert sorted(layer["nodes"] for layer in report["layers"]) == sorted([name] for name in names)
    table = invoke(binaries.PRECAST, "compare", model, program, "--inputs", SAMPLES).stdout
    assert '"{0}\\x1b[2J\\x0a' in table
    assert f"{report['outputs'][0]['sqnr_db']:.1f}" in table.splitlines()[1]


def test_share_of_multiplications():
    g = Graph()
    x = g.op("Flatten", g.same_conv(g.input(1, 4, 5, 5), 6, group=2))
    model, program, _ = quantize(g.output(g.linear(x, 7)))
    count = 5 * 5 * 6 * (3 * 3 * 2) + 150 * 7
    for path, share in ((program, 1), (compile_for("portable", model), 0)):
        report = binaries.inspect(path)
        assert (report["weight_multiplies"], report["int8_multiply_share"]) == (count, share)
    assert f"100.0% of {count:,}" in invoke(binaries.PRECAST, "inspect", program).stdout


def test_smoothed_layers_have_rows_of_their_own():
    def build(g):
        def dense(x, name):
            return g.op("MatMul", x, g.normal(64, 64, deviation=0.125), name=name)

        x = g.op("LayerNormalization", g.input(1, 12, 64), g.positive(64), name="norm")
        return [dense(g.op("Gelu", dense(x, "up")), "down"), dense(x, "beside")]

    model, _, _ = quantize(graph_of(build), "--save-encodings", "saved.json")
    edit_encodings("saved.json", {"layers": {"up": "w4"}})
    report = compare(model, compile_for("host", model, "--encodings", "saved.json"), SAMPLES)
    assert get_sqnr(report, "up") < 25
    assert min(get_sqnr(report, "down"), get_sqnr(report, "beside")) > 35
    assert get_sqnr(report, "norm") > 90
    assert not any(layer["includes"] for layer in report["layers"])
