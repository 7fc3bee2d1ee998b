"""Results whose size depends on the data, and the ops that follow them."""

from pathlib import Path

import numpy as np
import onnx
import pytest

import checks
from devkit import binaries, tensors
from devkit.binaries import PRECAST, PRECAST_RUN
from graphs import Graph, graph_of


def assert_each_agrees(g, samples, *flags):
    model = g.save()
    for target in ("host", "portable"):
        program = checks.compile_for(target, model, *flags)
        for sample in samples:
            wanted = {name: x[0] for name, x in checks.expected_outputs(model, [sample]).items()}
            checks.assert_close(binaries.run(program, sample), wanted, target)


def sparse(*shape, seed=0):
    """From no element that counts to all of them."""
    random = np.random.default_rng(seed)
    values = random.integers(1, 5, shape).astype(np.float32)
    return [{"x": values * (random.random(shape) < share)} for share in (0, 0.1, 0.5, 1)]


def test_nonzero_of_an_input_that_varies():
    g = graph_of(lambda g: g.op("NonZero", g.input(3, 4, 5, declared_shape=[3, "n", 5])))
    assert_each_agrees(g, sparse(3, 4, 5) + sparse(3, 90, 5), "--dim", "n=1..90")


def test_layers_run_on_the_rows_that_were_kept():
    def build(g):
        x = g.input(40, 16)
        keeps = g.op("Greater", g.op("Gather", x, g.constant(0, np.int64), axis=1), g.constant(0))
        rows = g.op("Relu", g.op("MatMul", g.op("Compress", x, keeps, axis=0), g.normal(16, 24)))
        return [g.op("Softmax", rows), g.op("ReduceSum", rows, g.ints(0)), g.op("Shape", rows)]

    assert_each_agrees(graph_of(build), sparse(40, 16))


@pytest.mark.parametrize("is_sorted", [0, 1])
@pytest.mark.parametrize("axis", [{}, {"axis": 0}, {"axis": -1}], ids=str)
def test_unique(axis, is_sorted):
    g = graph_of(lambda g: g.op("Unique", g.input(30, 2), results=4, sorted=is_sorted, **axis))
    assert_each_agrees(g, sparse(30, 2))


def detector(limit=7):
    g = Graph()
    boxes = g.input(2, 50, 4, name="boxes", declared_shape=[2, "n", 4])
    scores = g.input(2, 3, 50, name="scores", declared_shape=[2, 3, "n"])
    thresholds = g.constant([0.3]), g.constant([0.4])
    g.output(g.op("NonMaxSuppression", boxes, scores, g.ints(limit), *thresholds), "kept")
    columns = g.op("Gather", "kept", g.ints(0, 2), axis=1)
    return g.output(g.op("GatherND", boxes, columns), "found")


def scene(count, seed, best=1):
    random = np.random.default_rng(seed)
    scores = random.random((2, 3, count), np.float32) * np.float32(best)
    return {"boxes": random.random((2, count, 4), np.float32), "scores": scores}


def test_a_detector_gives_the_boxes_that_it_keeps():
    samples = [scene(count, seed) for seed, count in enumerate([1, 5, 50, 200])]
    assert_each_agrees(detector(), [*samples, scene(9, 0, best=0.3)], "--dim", "n=1..200")


def test_the_bound_is_derived_or_given():
    model = detector().save()

    def bound(*flags):
        program = checks.compile_for("host", model, "--dim", "n=200", *flags)
        return binaries.inspect(program)["methods"][0]["outputs"][0]["shape"][0]["max"]

    assert bound() == 2 * 3 * 7
    assert bound("--dim", "kept=0..10") == 10
    inputs = tensors.save(Path("in.npz"), scene(200, 0))
    checks.assert_refused(PRECAST_RUN, "host.precast", "--inputs", inputs, mentions=["kept", "10"])


def test_a_quantized_detector():
    def build(g):
        x = g.op("Relu", g.op("MatMul", g.input(20, 16), g.normal(16, 16)))
        rows = g.op("Compress", x, g.op("Greater", g.input(20), g.constant(0)), axis=0)
        return g.op("MatMul", rows, g.normal(16, 8))

    g = graph_of(build)
    model, samples = g.save(), g.samples(8)
    for delegate in ([], checks.QNN):
        program = checks.compile_for("host", model, *checks.calibration_flags(samples), *delegate)
        wanted = {name: x[0] for name, x in checks.expected_outputs(model, samples[:1]).items()}
        checks.assert_near(binaries.run(program, samples[0], "--qnn-driver", "sim"), wanted, 28)
    command = [PRECAST, "compile", model, "-o", "out.precast", "--quantize", "w8"]
    checks.assert_refused(*command, "--export-aimet", "out.onnx", mentions=["depends on the data"])


def parse(text):
    onnx.save(
        onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 20]> {text}'), "model.onnx"
    )
    return "model.onnx"


def test_a_selection_inside_a_loop_and_a_branch():
    model = parse("""g (int64 n, float[8] x) => (float y) {
        zero = Constant <value = float {0}> ()
        y = Loop (n, "", zero) <body = b (int64 i, bool go, float total) => (bool on, float more) {
            on = Identity (go)
            least = Cast <to = 1> (i)
            keeps = Greater (x, least)
            kept = Compress (x, keeps)
            part = ReduceSum <keepdims = 0> (kept)
            large = Greater (part, least)
            more = If (large) <
                then_branch = t () => (float r) {
                    distinct = Unique (kept)
                    sum = ReduceSum <keepdims = 0> (distinct)
                    r = Add (total, sum)
                },
                else_branch = e () => (float r) { r = Neg (total) }>
        }>
    }""")
    for target in ("host", "portable"):
        program = checks.compile_for(target, model)
        for sample in sparse(8):
            inputs = sample | {"n": np.array(6)}
            wanted = {"y": checks.expected_outputs(model, [inputs])["y"][0]}
            checks.assert_close(binaries.run(program, inputs), wanted)


def test_a_size_cannot_leave_a_branch():
    model = parse("""g (bool c, float[8] x) => (float[N] y) {
        y = If (c) <then_branch = t () => (float[N] r) { r = Unique (x) },
                    else_branch = e () => (float[N] r) { z = Abs (x) r = Unique (z) }>
    }""")
    checks.assert_refused(PRECAST, "compile", model, "-o", "out.precast", mentions=["count(r)"])
