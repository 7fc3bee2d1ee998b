"""The qnn delegate, run by its simulator."""

import json
from pathlib import Path

import numpy as np
import pytest

import checks
import networks
import quantizing
from checks import QNN, THREAD_COUNTS, assert_near, assert_refused, assert_same_bits
from devkit import binaries
from graphs import graph_of
from networks import seeded

MIN_SQNR_DB = 24
FULLY = "--require-full-delegation"


def assert_delegated_results(graph, *flags):
    """Near float, and the same bits whatever runs the rest. Returns what `inspect` says."""
    model, samples = graph.save(), graph.samples(4)
    flags = [*checks.calibration_flags(samples), *QNN, *flags]
    reference = binaries.run_each(checks.compile_for("portable", model, *flags), samples)
    assert_near(reference, checks.expected_outputs(model, samples), MIN_SQNR_DB)
    program = checks.compile_for("host", model, *flags)
    for threads in THREAD_COUNTS:
        assert_same_bits(binaries.run_each(program, samples, "--threads", threads), reference)
    return binaries.inspect(program)


def dilated_pool_in_the_middle(g):
    """The NPU has no such pool, and the layers on either side are worth its while."""
    x = g.op("Relu", g.same_conv(g.input(1, 48, 32, 32), 64))
    x = g.op("MaxPool", x, kernel_shape=[2, 2], dilations=[2, 2], name="sparse_pool")
    return g.same_conv(x, 48)


def convolution_3d_at_the_end(g):
    """Work that the NPU refuses and that is too heavy to be left to anything but the CPU."""
    x = g.op("Relu", g.same_conv(g.input(1, 3, 8, 8), 16))
    return g.conv(g.op("Reshape", x, g.ints(1, 4, 4, 8, 8)), 8, (3, 3, 3))


@pytest.mark.parametrize("family", [networks.resnet, networks.mobilenet])
def test_network_is_one_partition(family):
    report = assert_delegated_results(graph_of(family), FULLY, "--soc", "SM8650")
    assert report["partitions"] == {"qnn": 1, "cpu": 0}
    assert report["ops"]["qnn"] > 0
    assert report["ops"]["cpu"] == report["ops"]["portable"] == 0


@pytest.mark.parametrize(
    ("build", "seed"),
    [
        (networks.squeeze_and_excite, 0),
        (networks.densenet, 0),
        (networks.two_inputs_three_outputs, 0),
        *seeded(networks.random_convolution, range(200, 210)),
        *seeded(networks.random_pool, range(200, 204)),
        *seeded(networks.random_linear, range(200, 202)),
    ],
)
def test_delegated_results(build, seed):
    report = assert_delegated_results(graph_of(build, seed=seed))
    assert report["ops"]["qnn"] > 0 or "padding is as wide as its window" in json.dumps(report)


def test_refused_op_parts_the_graph():
    report = assert_delegated_results(graph_of(dilated_pool_in_the_middle))
    assert report["partitions"]["qnn"] == 2
    assert report["ops"]["cpu"] + report["ops"]["portable"] > 0


def test_work_is_split_between_qnn_and_cpu():
    report = assert_delegated_results(graph_of(convolution_3d_at_the_end))
    assert report["partitions"]["qnn"] == 1
    assert report["partitions"]["cpu"] >= 1


def test_full_delegation_names_the_node_that_prevents_it():
    g = graph_of(dilated_pool_in_the_middle)
    flags = [*checks.calibration_flags(g.samples(2)), *QNN, FULLY]
    command = [binaries.PRECAST, "compile", g.save(), "-o", Path("model.precast"), *flags]
    assert_refused(*command, mentions=["sparse_pool", "no dilation"])


def remaining_ops(g):
    """Each op of the delegate that the network families lack."""
    x, y = g.input(2, 3, 4, 6), g.input(2, 3, 4, 6)
    backwards = g.op("Slice", x, g.ints(-1), g.ints(-99), g.ints(3), g.ints(-2))
    return [
        g.op("Pad", backwards, g.ints(0, 0, 1, 2, 0, 1, 0, 3), g.constant(0.5)),
        g.op("Softmax", g.op("MatMul", x, g.op("Transpose", y, perm=[0, 1, 3, 2]))),
        g.op("Sub", g.op("Max", x, y), g.op("Min", g.op("Tanh", x), y)),
        g.op("Div", x, g.op("Sqrt", g.op("Add", g.op("Relu", y), g.positive(6)))),
        g.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], ceil_mode=1),
    ]


@pytest.mark.parametrize("build", [*networks.FAMILIES, remaining_ops])
def test_float_results(build):
    checks.assert_float_results(graph_of(build), flags=[*QNN, FULLY])


@pytest.mark.parametrize("family", [networks.resnet, networks.mobilenet, networks.densenet])
def test_equal_encodings_give_the_bits_of_the_cpu(family):
    g = graph_of(family)
    model, samples = g.save(), g.samples(4)
    flags = checks.calibration_flags(samples)
    on_cpu = binaries.run_each(checks.compile_for("host", model, *flags), samples)
    delegated = checks.compile_for("host", model, *flags, *QNN, FULLY, "--soc", "SM8350")
    assert_same_bits(binaries.run_each(delegated, samples), on_cpu)


def test_run_names_its_driver():
    program = checks.compile_for("host", graph_of(networks.resnet).save(), *QNN)
    result = checks.invoke(binaries.PRECAST_RUN, program, "--json", "--qnn-driver", "sim")
    assert json.loads(result.stdout)["qnn_driver"] == "sim"
    assert "simulator" in result.stderr
    assert_refused(binaries.PRECAST_RUN, program, "--qnn-driver", "htp", mentions=["--qnn-context"])


def test_soc_without_fp16_gets_its_fixed_encodings():
    g = graph_of(lambda g: g.op("Sigmoid", g.conv(g.input(1, 3, 6, 6), 4)))
    flags = [*QNN, "--soc", "SM8350", "--require-full-delegation"]
    program = checks.compile_for("host", g.save(), *flags, *checks.calibration_flags(g.samples(4)))
    assert binaries.inspect(program)["partitions"] == {"qnn": 1, "cpu": 0}


@pytest.mark.parametrize(
    ("scheme", "soc", "min_sqnr_db"),
    [
        ("w8a8", "SM8650", 20),
        ("w8a16", "SM8650", 38),
        ("w4a16", "SM8650", 15),
        ("w8a16", "SM8350", 32),
    ],
)
def test_transformer_with_a_mask_is_wholly_integer(scheme, soc, min_sqnr_db):
    g = graph_of(quantizing.encoder)
    model, samples = g.save(), quantizing.token_samples(g, 8)
    flags = ["--quantize", scheme, *quantizing.calibration(samples), *QNN, FULLY, "--soc", soc]
    program = checks.compile_for("host", model, *flags)
    report = binaries.inspect(program)
    assert report["partitions"] == {"qnn": 1, "cpu": 0}
    assert report["methods"][0]["fallbacks"] == []
    assert quantizing.sqnr_of(program, model, samples) >= min_sqnr_db


@pytest.mark.parametrize("hidden", [-np.inf, -3e38, -1e4])
@pytest.mark.parametrize("scheme", ["w8a8", "w8a16"])
def test_mask_does_not_set_the_scale(hidden, scheme):
    mask = np.where(np.tri(8), 0, hidden)
    g = graph_of(lambda g: g.op("Softmax", g.op("Add", g.input(4, 8, 8), g.constant(mask))))
    model, samples = g.save(), g.samples(4)
    flags = ["--quantize", scheme, *quantizing.calibration(samples), *QNN, FULLY, "--soc", "SM8350"]
    program = checks.compile_for("host", model, *flags)
    (shares,) = binaries.run_each(program, samples).values()
    assert (shares[..., mask != 0] == 0).all()
    assert quantizing.sqnr_of(program, model, samples) >= {"w8a8": 33, "w8a16": 70}[scheme]


MASKS = {
    "product": lambda g, seen: g.op("Mul", g.op("Sub", g.constant(1), seen), g.constant(-3e38)),
    "choice": lambda g, seen: g.op(
        "Where", g.op("Less", seen, g.constant(0.5)), g.constant(-1e4), g.constant(0)
    ),
    "input": lambda g, added: added,
}


@pytest.mark.parametrize("kind", MASKS)
@pytest.mark.parametrize("scheme", ["w8a8", "w8a16"])
def test_mask_works_though_calibration_saw_no_padding(kind, scheme):
    def build(g):
        scores = g.input(4, 8, 8)
        return g.op("Softmax", g.op("Add", scores, MASKS[kind](g, g.input(1, 1, 8))))

    def with_length(length):
        seen, hidden = (0, -np.inf) if kind == "input" else (1, 0)
        mask = np.where(np.arange(8) < length, seen, hidden).reshape(1, 1, 8)
        return [sample | {"y": np.float32(mask)} for sample in g.samples(4)]

    g = graph_of(build)
    flags = ["--quantize", scheme, *quantizing.calibration(with_length(8)), *QNN, FULLY]
    # With no fp16 to fall back on, unless a comparison needs it.
    soc = "SM8650" if kind == "choice" else "SM8350"
    program = checks.compile_for("host", g.save(), *flags, "--soc", soc)
    assert quantizing.sqnr_of(program, Path("model.onnx"), with_length(5)) >= 30


@pytest.mark.parametrize("level", [-900, -1100, -20000])
@pytest.mark.parametrize("scheme", ["w8a8", "w8a16"])
def test_low_scores_are_not_taken_for_masked(level, scheme):
    g = graph_of(lambda g: g.op("Softmax", g.input(4, 8)))
    samples = [{"x": sample["x"] + np.float32(level)} for sample in g.samples(4)]
    program = checks.compile_for(
        "host", g.save(), "--quantize", scheme, *quantizing.calibration(samples), *QNN
    )
    assert quantizing.sqnr_of(program, Path("model.onnx"), samples) >= 35


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (lambda g: g.op("Pad", g.input(13, 8), g.ints(0, 0, 1, 2)), "cannot pad the end"),
        (lambda g: g.op("Pad", g.input(13, 8, 1), g.ints(1, 0, 0, 1, 2, 0)), "cannot pad the end"),
        (lambda g: g.conv(g.input(1, 3, 5, 5), 4, pads=[3, 0, 0, 3]), "as wide as its window"),
        (lambda g: g.op("IsNaN", g.input(4)), "cannot tell NaN"),
        (lambda g: g.op("IsInf", g.input(4)), "cannot tell NaN"),
    ],
)
def test_forms_that_the_htp_gets_wrong_are_declined(build, reason):
    command = [binaries.PRECAST, "compile", graph_of(build).save(), "-o", "model.precast"]
    assert_refused(*command, *QNN, FULLY, mentions=[reason])


def compile_with_profile(profile):
    Path("soc.json").write_text(json.dumps(profile))
    g = graph_of(lambda g: g.op("Tanh", g.input(2, 3, 4)))
    flags = [*QNN, FULLY, "--soc", "SM8650,soc.json"]
    return [binaries.PRECAST, "compile", g.save(), "-o", "model.precast", *flags]


NEW_SOC = {"name": "SM7675", "like": "SM8550", "model": 70}


def test_a_user_adds_a_soc():
    result = checks.invoke(*compile_with_profile(NEW_SOC | {"rank_limits": {"Tanh": 2}}))
    assert result.returncode == 0, result.stderr
    (delegate,) = binaries.inspect(Path("model.precast"))["delegates"]
    assert "SM7675" in json.dumps(delegate["socs"])
    # The simulator holds the graph to that profile, so the rank has been reduced.
    assert checks.invoke(binaries.PRECAST_RUN, "model.precast").returncode == 0


@pytest.mark.parametrize(
    ("profile", "mention"),
    [
        (NEW_SOC | {"has_float16": False}, "SM7675 (HTP V73) runs only quantized ops"),
        (NEW_SOC | {"name": "SM8650"}, "listed twice"),
        (NEW_SOC | {"name": " SM8650 "}, "listed twice"),
        (NEW_SOC | {"like": "SM1"}, 'unknown SoC "SM1"'),
        (NEW_SOC | {"vtcm": 2}, "no such key"),
        (NEW_SOC | {"rank_limits": {"Sofmax": 2}}, "did you mean Softmax?"),
        (NEW_SOC | {"max_rank": 9}, "from 1 to 8"),
        (NEW_SOC | {"has_float16": 1}, "true or false"),
        ({"name": "SM7675"}, "at least"),
        ([], "an object"),
    ],
)
def test_profile_is_checked_and_heeded(profile, mention):
    assert_refused(*compile_with_profile(profile), mentions=[mention])
