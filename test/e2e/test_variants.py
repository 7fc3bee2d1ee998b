"""`--dim NAME=A,B,C`: one method with a static variant for each size, over shared weights."""

import json
from pathlib import Path

import numpy as np
import pytest

import checks
from devkit import binaries, tensors
from devkit.binaries import PRECAST, PRECAST_RUN
from graphs import graph_of

LENGTHS = [1, 8, 21]
DIM = ["--dim", "length=21,1,8"]
COMPILE = [PRECAST, "compile", "model.onnx", "-o", "model.precast"]


def sequence_model():
    """Its outputs follow the input's length, follow it by arithmetic, and do not follow it."""

    def build(g):
        x = g.input(1, 8, 64, declared_shape=[1, "length", 64])
        hidden = g.op("Relu", g.op("MatMul", x, g.normal(64, 96, deviation=0.12)))
        y = g.op("MatMul", hidden, g.normal(96, 64, deviation=0.1))
        return [y, g.op("Concat", y, x, axis=1), g.op("Neg", g.op("ReduceMean", y, g.ints(1)))]

    return graph_of(build).save()


def sequences(lengths, seed=0):
    random = np.random.default_rng(seed)
    return [{"x": random.standard_normal((1, length, 64), np.float32)} for length in lengths]


def expected(model, sample):
    return {name: value[0] for name, value in checks.expected_outputs(model, [sample]).items()}


@pytest.mark.parametrize("target", checks.TARGETS)
def test_each_size_gives_what_onnx_runtime_does(target):
    model = sequence_model()
    program = checks.compile_for(target, model, *DIM)
    for sample in sequences(LENGTHS):
        checks.assert_close(binaries.run(program, sample, "--threads", 2), expected(model, sample))


def test_two_dimensions_have_every_combination():
    def build(g):
        x = g.input(1, 3, 8, 8, declared_shape=["batch", 3, "side", "side"])
        return g.op("MaxPool", g.same_conv(x, 5), kernel_shape=[2, 2], strides=[2, 2])

    model = graph_of(build).save()
    program = checks.compile_for("host", model, "--dim", "batch=1..3", "--dim", "side=6,9")
    for batch in (1, 2, 3):
        for side in (6, 9):
            x = np.random.default_rng(side).standard_normal((batch, 3, side, side), np.float32)
            checks.assert_close(binaries.run(program, {"x": x}), expected(model, {"x": x}))


@pytest.mark.parametrize("delegate", [[], checks.QNN], ids=["cpu", "qnn"])
@pytest.mark.parametrize("scheme", [None, "w8a8", "w4"])
def test_weights_and_arena_are_those_of_the_greatest_variant(scheme, delegate):
    model, flags = sequence_model(), list(delegate)
    if scheme:
        flags += ["--quantize", scheme, "--calibration"]
        flags.append(tensors.save_samples(Path("calibration"), sequences([21] * 4)))
    alone = binaries.inspect(checks.compile_for("host", model, "--dim", "length=21", *flags))
    together = binaries.inspect(checks.compile_for("host", model, *DIM, *flags))
    assert together["weights_bytes"] < 1.05 * alone["weights_bytes"]
    assert together["arena_bytes"] == alone["arena_bytes"]


@pytest.mark.parametrize(
    "delegate", [[], [*checks.QNN, "--require-full-delegation"]], ids=["cpu", "qnn"]
)
def test_samples_of_any_size_calibrate_every_variant(delegate):
    model = sequence_model()
    calibration = sequences([8, 21] * 6, seed=1)
    # Only one short sample shows how large the values get.
    calibration[0]["x"][0, 0, 0] = 5.5
    flags = [*checks.calibration_flags(calibration), "--save-encodings", "saved.json", *delegate]
    result = checks.invoke(*COMPILE, *DIM, *flags)
    assert result.returncode == 0, result.stderr
    assert (
        "no sample calibrates 1 variant(s) of forward, such as that for length=1" in result.stderr
    )
    assert binaries.inspect("model.precast")["int8_multiply_share"] == 1
    assert json.loads(Path("saved.json").read_text())["tensors"]["x"]["observed"][1] == 5.5
    for sample in sequences(LENGTHS):
        actual = binaries.run("model.precast", sample, "--qnn-driver", "sim")
        checks.assert_near(actual, expected(model, sample), 25)


def test_weights_that_depend_on_the_size_are_not_shared():
    def build(g):
        x = g.input(1, 8, 64, declared_shape=[1, "length", 64])
        length = g.op("Cast", g.op("Shape", x, start=1, end=2), to=1)
        weights = g.op("Div", g.normal(64, 64), g.op("Sqrt", length))
        return g.op("MatMul", g.op("Relu", g.op("MatMul", x, weights)), g.normal(64, 64))

    model = graph_of(build).save()
    flags = checks.calibration_flags(sequences([8, 21] * 6, seed=1))
    program = checks.compile_for("host", model, "--dim", "length=8,21", *flags)
    for sample in sequences([8, 21]):
        checks.assert_near(binaries.run(program, sample), expected(model, sample), 25)


def test_saved_encodings_give_the_same_program():
    model = sequence_model()
    flags = checks.calibration_flags(sequences(LENGTHS * 2))
    first = binaries.compile_model(
        model, Path("a.precast"), *DIM, *flags, "--save-encodings", "e.json"
    )
    second = binaries.compile_model(model, Path("b.precast"), *DIM, "--encodings", "e.json")
    assert first.read_bytes() == second.read_bytes()


def test_min_sqnr_holds_in_each_variant():
    model = sequence_model()
    flags = checks.calibration_flags(sequences([8] * 8 + [21] * 8, seed=1))
    program = checks.compile_for("host", model, "--dim", "length=8,21", *flags, "--min-sqnr", 55)
    for sample in sequences([8, 21]):
        checks.assert_near(binaries.run(program, sample), expected(model, sample), 52)


def test_inspect_lists_the_sizes():
    program = checks.compile_for("host", sequence_model(), *DIM)
    (method,) = binaries.inspect(program)["methods"]
    length = {"symbol": "length", "min": 1, "max": 21, "values": LENGTHS}
    assert method["inputs"][0]["shape"] == [1, length, 64]
    assert method["outputs"][1]["shape"][1]["max"] == 42
    assert "[1, length=1|8|21, 64]" in checks.invoke(PRECAST, "inspect", program).stdout


@pytest.mark.parametrize(("length", "dim"), [(21, []), (8, ["--dim", "length=8"])])
def test_compare_measures_the_layers_of_one_variant(length, dim):
    model = sequence_model()
    flags = checks.calibration_flags(sequences(LENGTHS * 3, seed=1))
    program = checks.compile_for("host", model, *DIM, *flags)
    inputs = tensors.save_samples(Path("inputs"), sequences([length] * 2))
    report = checks.compare(model, program, inputs, *dim)
    assert all(20 < output["sqnr_db"] < 60 for output in report["outputs"])
    assert len(report["layers"]) >= 2


@pytest.mark.parametrize(
    ("length", "mentions"), [(9, ["no variant", "length=1,8,21"]), (22, ["length=1..21", "22"])]
)
def test_another_size_is_refused(length, mentions):
    program = checks.compile_for("host", sequence_model(), *DIM)
    inputs = tensors.save(Path("in.npz"), sequences([length])[0])
    checks.assert_refused(PRECAST_RUN, program, "--inputs", inputs, mentions=mentions)


def test_inputs_that_disagree_are_refused():
    def build(g):
        return g.op("Add", *(g.input(2, declared_shape=["n"]) for _ in range(2)))

    program = checks.compile_for("host", graph_of(build).save(), "--dim", "n=2,3")
    arrays = {"x": np.ones(2, np.float32), "y": np.ones(3, np.float32)}
    inputs = tensors.save(Path("in.npz"), arrays)
    checks.assert_refused(PRECAST_RUN, program, "--inputs", inputs, mentions=["disagree"])


def test_a_size_that_the_model_cannot_take_is_named():
    def build(g):
        return g.op("Reshape", g.input(4, declared_shape=["n"]), g.ints(2, -1))

    graph_of(build).save()
    checks.assert_refused(*COMPILE, "--dim", "n=2,5", mentions=["--dim n=5"])


def test_too_many_variants_are_refused():
    sequence_model()
    listed = ",".join(map(str, range(1, 66)))
    checks.assert_refused(*COMPILE, "--dim", f"length={listed}", mentions=["more than 64"])
    ranged = ["--dim", "length=1..1000000", *checks.QNN]
    checks.assert_refused(*COMPILE, *ranged, mentions=["more than 64", "a delegate"])
