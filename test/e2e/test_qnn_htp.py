"""Contexts from Qualcomm's compiler, run by the htp driver on Qualcomm's emulator."""

import json
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto

import checks
import networks
import quantizing
from checks import QNN, assert_near, assert_refused
from devkit import binaries, qualcomm
from graphs import graph_of

LIBRARIES = ["--qnn-libs", qualcomm.find_libraries()]
CONTEXT = [*QNN, "--qnn-context", *LIBRARIES]
HTP = ["--qnn-driver", "htp", *LIBRARIES]

needs_htp = pytest.mark.skipif(
    bool(qualcomm.why_no_htp_driver()), reason=str(qualcomm.why_no_htp_driver())
)


def compile_int8(g, *flags):
    samples = g.samples(4)
    flags = [*checks.calibration_flags(samples), *CONTEXT, *flags]
    return checks.compile_for("host", g.save(), *flags), samples


def assert_drivers_agree(program, samples, min_sqnr_db):
    emulated = binaries.run_each(program, samples, *HTP)
    assert_near(emulated, binaries.run_each(program, samples, "--qnn-driver", "sim"), min_sqnr_db)
    return emulated


def report_of(program, *flags):
    result = checks.invoke(binaries.PRECAST_RUN, program, "--json", *flags)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def split_in_two(g):
    """The CPU has the pool, and several tensors cross in each direction."""
    first = g.op("Relu", g.same_conv(g.input(1, 48, 32, 32), 64))
    second = g.same_conv(first, 64, 1)
    pooled = g.op("MaxPool", first, kernel_shape=[2, 2], dilations=[2, 2], pads=[1] * 4)
    return [g.same_conv(g.op("Add", pooled, second), 48), g.op("Tanh", second)]


@needs_htp
@pytest.mark.parametrize("family", networks.FAMILIES)
def test_network(family):
    program, samples = compile_int8(graph_of(family), "--require-full-delegation")
    emulated = assert_drivers_agree(program, samples, 24)
    assert_near(emulated, checks.expected_outputs(Path("model.onnx"), samples), 22)


@needs_htp
def test_split_model():
    program, samples = compile_int8(graph_of(split_in_two))
    assert binaries.inspect(program)["partitions"]["qnn"] == 2
    emulated = assert_drivers_agree(program, samples, 28)
    assert_near(emulated, checks.expected_outputs(Path("model.onnx"), samples), 24)


@needs_htp
@pytest.mark.parametrize(
    ("scheme", "soc", "min_sqnr_db"),
    [
        ("w8a8", "SM8650", 18),
        ("w8a16", "SM8650", 50),
        ("w4a16", "SM8850", 50),
        ("w8a16", "SM8350", 40),
    ],
)
def test_transformer(scheme, soc, min_sqnr_db):
    g = graph_of(quantizing.encoder)
    samples = quantizing.token_samples(g, 4)
    flags = ["--quantize", scheme, *quantizing.calibration(samples), *CONTEXT, "--soc", soc]
    program = checks.compile_for("host", g.save(), *flags, "--require-full-delegation")
    assert_drivers_agree(program, samples, min_sqnr_db)


@needs_htp
def test_ports_of_every_type_keep_their_order():
    def build(g):
        x, scalar, counts = g.input(2, 3), g.input(), g.input(3, dtype=np.int32)
        return [
            g.op("Less", x, scalar),
            g.op("Cast", g.op("Add", counts, counts), to=TensorProto.INT64),
            g.op("Mul", scalar, scalar),
            g.op("Sub", x, scalar),
        ]

    model = graph_of(build).save()
    sample = {
        "x": np.float32([[1, 2, 3], [4, 5, 6]]),
        "y": np.array(3.5, np.float32),
        "z": np.int32([7, -8, 9]),
    }
    program = checks.compile_for("host", model, *CONTEXT, "--require-full-delegation")
    assert_near(
        binaries.run_each(program, [sample], *HTP), checks.expected_outputs(model, [sample]), 60
    )


@needs_htp
def test_frames_in_and_integers_out():
    g = graph_of(networks.resnet)
    flags = [
        "--frame-input",
        "rgb",
        "--frame-mean",
        128,
        "--frame-scale",
        0.02,
        "--integer-outputs",
    ]
    program, _ = compile_int8(g, *flags, "--require-full-delegation")
    frames = [{"x": g.random.integers(0, 256, (g.shape("x")[0], 19, 19, 3), np.uint8)}]
    assert_drivers_agree(program, frames, 30)


@needs_htp
def test_transposed_integers_both_leave_and_are_read():
    def build(g):
        turned = g.op("Transpose", g.op("Add", g.input(4, 8, 6), g.input(4, 8, 6)), perm=[0, 2, 1])
        return [turned, g.op("Gather", turned, g.ints(3, 1, 0, 2))]

    program, samples = compile_int8(graph_of(build), "--integer-outputs")
    assert_drivers_agree(program, samples, 30)


@needs_htp
def test_fleet():
    options = ["--qnn-vtcm-mb", 2, "--qnn-finalization-level", 3]
    g = graph_of(networks.resnet)
    program, _ = compile_int8(g, "--soc", "SM8350,SM8650", *options, "--cpu-alternative")
    (contexts,) = (
        each["contexts"]
        for each in binaries.inspect(program)["delegates"]
        if each["backend"] == "qnn"
    )
    assert [(each["soc"], each["vtcm_mb"], each["finalization_level"]) for each in contexts] == [
        ("SM8350", 2, 3),
        ("SM8650", 2, 3),
    ]
    assert all(each["sdk_version"] for each in contexts)
    for soc in ("SM8350", "SM8650"):
        assert report_of(program, *LIBRARIES, "--qnn-soc", soc)["qnn_driver"] == "htp"
    elsewhere = report_of(program, *LIBRARIES, "--qnn-soc", "SM8750")
    assert elsewhere.get("qnn_driver") != "htp"
    assert "SM8750" in json.dumps(elsewhere)


@needs_htp
def test_context_for_another_soc_is_refused():
    program, _ = compile_int8(graph_of(networks.resnet))
    assert_refused(
        binaries.PRECAST_RUN, program, *HTP, "--qnn-soc", "SM8550", mentions=["SM8550", "SM8650"]
    )


@needs_htp
def test_contexts_repeat():
    g = graph_of(networks.resnet)
    flags = [*checks.calibration_flags(g.samples(2)), *CONTEXT]
    first, second = (
        binaries.compile_model(g.save(), Path(f"{name}.precast"), *flags)
        .with_suffix(".weights")
        .read_bytes()
        for name in "ab"
    )
    assert first == second


@pytest.mark.parametrize(
    ("flags", "mention"),
    [(["--qnn-libs", "nowhere"], "no context was built"), (["--qnn-vtcm-mb", 9], "8 MB of VTCM")],
)
def test_context_that_cannot_be_built(flags, mention):
    command = [binaries.PRECAST, "compile", graph_of(networks.resnet).save(), "-o", "m.precast"]
    assert_refused(*command, *QNN, "--qnn-context", *flags, mentions=[mention])
