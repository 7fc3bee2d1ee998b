"""Inputs as camera frames, and quantized inputs and outputs."""

import numpy as np
import pytest

from checks import (
    TARGETS,
    assert_close,
    assert_near,
    assert_refused,
    calibration_flags,
    compile_for,
    expected_outputs,
)
from devkit import binaries
from graphs import graph_of

MEAN, SCALE = np.float32([123.5, 116, 103.25]), np.float32([0.017, 0.018, 0.016])
NORMALIZING = ["--frame-mean", ",".join(map(str, MEAN)), "--frame-scale", ",".join(map(str, SCALE))]


def network(g):
    return g.same_conv(g.op("Relu", g.same_conv(g.input(2, 3, 9, 7), 8)), 5)


def frames_and_samples(pixel_format):
    frames = np.random.default_rng(0).integers(0, 256, (4, 2, 9, 7, len(pixel_format)), np.uint8)
    rgb = frames[..., [pixel_format.index(channel) for channel in "rgb"]]
    images = ((rgb - MEAN) * SCALE).transpose(0, 1, 4, 2, 3)
    return [{"x": frame} for frame in frames], [{"x": image.copy()} for image in images]


@pytest.mark.parametrize("pixel_format", ["rgb", "bgr", "rgba", "bgra"])
def test_frames(pixel_format):
    model = graph_of(network).save()
    frames, samples = frames_and_samples(pixel_format)
    for target in TARGETS:
        program = compile_for(target, model, "--frame-input", pixel_format, *NORMALIZING)
        assert_close(binaries.run_each(program, frames), expected_outputs(model, samples), target)
    assert binaries.inspect("host.precast")["ops"]["portable"] == 0


def test_frames_into_a_quantized_model():
    model = graph_of(network).save()
    frames, samples = frames_and_samples("bgra")
    flags = ["--frame-input", "x=bgra", *NORMALIZING, *calibration_flags(samples)]
    program = compile_for("host", model, *flags)
    assert_near(binaries.run_each(program, frames), expected_outputs(model, samples), 30)


@pytest.mark.parametrize("pixel_format", ["rgb", "bgra"])
def test_frames_go_to_the_delegate_too(pixel_format):
    model = graph_of(network).save()
    frames, samples = frames_and_samples(pixel_format)
    flags = ["--frame-input", pixel_format, *NORMALIZING, *calibration_flags(samples)]
    program = compile_for("host", model, *flags, "--delegate", "qnn", "--require-full-delegation")
    assert_near(binaries.run_each(program, frames), expected_outputs(model, samples), 30)


def test_two_frames():
    model = graph_of(
        lambda g: g.op("Sub", g.input(1, 3, 2, 4, name="left"), g.input(1, 3, 2, 4, name="right"))
    ).save()
    left, right = np.random.default_rng(0).integers(0, 256, (2, 1, 2, 4, 3), np.uint8)
    program = compile_for("host", model, "--frame-input", "left=rgb", "--frame-input", "right=bgr")
    (output,) = binaries.run(program, {"left": left, "right": right}).values()
    expected = left.astype(np.float32) - right[..., ::-1]
    np.testing.assert_array_equal(output, expected.transpose(0, 3, 1, 2))


def test_port_that_is_not_quantized_stays_float_beside_one_that_is():
    g = graph_of(lambda g: g.op("Pow", g.op("Relu", network(g)), g.input(1, name="power")))
    model, samples = g.save(), g.samples(2)
    program = compile_for("host", model, *calibration_flags(samples), "--integer-inputs")
    inputs = binaries.inspect(program)["methods"][0]["inputs"]
    assert [port["type"] for port in inputs] == ["uint8", "float32"]


def test_gray_frames_for_a_channels_last_model():
    model = graph_of(lambda g: g.op("Neg", g.input(1, 4, 5, 1))).save()
    frame = np.arange(20, dtype=np.uint8).reshape(1, 4, 5, 1)
    program = compile_for("host", model, "--frame-input", "gray", "--frame-scale", "0.5")
    (output,) = binaries.run(program, {"x": frame}).values()
    np.testing.assert_array_equal(output, frame * -0.5)


def test_integer_ports_leave_only_the_conversions_to_the_caller():
    g = graph_of(network)
    model, samples = g.save(), g.samples(4)
    flags = calibration_flags(samples)
    (expected,) = binaries.run(compile_for("host", model, *flags), samples[0]).values()

    program = compile_for("host", model, *flags, "--integer-inputs", "--integer-outputs")
    (method,) = binaries.inspect(program)["methods"]
    (given,), (taken,) = method["inputs"], method["outputs"]
    assert (given["type"], given["shape"], taken["type"]) == ("uint8", [2, 3, 9, 7], "uint8")
    stored = np.rint(samples[0]["x"] / np.float32(given["scale"])) + given["zero_point"]
    (output,) = binaries.run(program, {"x": stored.clip(0, 255).astype(np.uint8)}).values()
    real = (output.astype(np.float32) - taken["zero_point"]) * np.float32(taken["scale"])
    np.testing.assert_array_equal(real, expected)


@pytest.mark.parametrize(
    ("flags", "mention"),
    [
        (["--integer-inputs"], 'input "x" cannot be integers'),
        (["--integer-outputs"], "cannot be integers"),
        (["--frame-input", "yuv"], "rgb, bgr"),
        (["--frame-input", "image=rgb"], '"x"'),
        (["--frame-input", "gray"], "1 channel"),
        (["--frame-input", "rgb", "--frame-mean", "1,2"], "1 or 3"),
    ],
)
def test_port_that_cannot_be_changed_is_refused(flags, mention):
    command = [binaries.PRECAST, "compile", graph_of(network).save(), "-o", "out.precast"]
    assert_refused(*command, *flags, mentions=[mention])
