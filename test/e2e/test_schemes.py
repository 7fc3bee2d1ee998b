"""Every scheme, and each technique that keeps a quantized model accurate."""

import numpy as np
import pytest

import networks
from checks import TARGETS, assert_near, assert_same_bits, compile_for, expected_outputs, invoke
from devkit import binaries, tensors
from graphs import graph_of
from quantizing import calibration, encoder, sqnr_with, token_samples

# The least SQNR in dB, and the greatest share of the float weights' size.
SCHEMES = {
    "w8a8": (24, 0.35),
    "w8a16": (36, 0.35),
    "w4a16": (12, 0.25),
    "w8": (36, 0.35),
    "w4": (12, 0.25),
    "fp16": (60, 0.56),
}


def convolutional(g):
    x = g.op("Relu", g.same_conv(g.input(1, 8, 6, 6), 64))
    x = g.op("Add", x, g.same_conv(g.op("Relu", g.same_conv(x, 64, group=64)), 64))
    return g.linear(g.op("Flatten", g.op("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])), 32)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("build", [convolutional, encoder])
def test_scheme(build, scheme):
    min_sqnr_db, max_share = SCHEMES[scheme]
    g = graph_of(build)
    model = g.save()
    samples = token_samples(g, 16) if build is encoder else g.samples(16)
    flags = ["--quantize", scheme, *(calibration(samples) if "a" in scheme else [])]
    results = []
    for target in TARGETS:
        float_report = binaries.inspect(compile_for(target, model))
        program = compile_for(target, model, *flags)
        results.append(binaries.run_each(program, samples[:4]))
        assert_near(results[-1], expected_outputs(model, samples[:4]), min_sqnr_db)
        report = binaries.inspect(program)
        assert report["weights_bytes"] < max_share * float_report["weights_bytes"], target
        if target != "portable":
            (method,) = report["methods"]
            slow = {each["op"] for each in method["fallbacks"] if each["backend"] == "cpu"}
            assert slow <= {"gather", "dequantize_blocks"}
            assert report["int8_multiply_share"] == (scheme == "w8a8")
        if "a" in scheme and build is convolutional:
            assert_same_bits(results[-1], results[0], target)


def test_wide_activations_on_qnn():
    g = graph_of(networks.resnet)
    samples = g.samples(8)
    flags = ["--quantize", "w8a16", *calibration(samples)]
    on_cpu = binaries.run_each(compile_for("host", g.save(), *flags), samples)
    program = compile_for(
        "host", g.save(), *flags, "--delegate", "qnn", "--require-full-delegation"
    )
    assert_near(binaries.run_each(program, samples), on_cpu, 60)


def test_delegate_is_given_no_scales_for_tokens():
    g = graph_of(encoder)
    flags = [
        "--quantize",
        "w8a8",
        *calibration(token_samples(g, 4)),
        "--print-ir-after",
        "quantize",
    ]
    command = [binaries.PRECAST, "compile", g.save(), "-o", "out.precast", *flags]
    assert "graph.reduce max" in invoke(*command).stdout
    delegated = invoke(*command, "--delegate", "qnn")
    assert delegated.returncode == 0
    assert "graph.reduce max" not in delegated.stdout


def test_sentence_is_the_same_alone_and_padded_in_a_batch():
    alone, batched = (graph_of(lambda g, s=shape: encoder(g, *s)) for shape in [(1, 5), (3, 9)])
    saved = ["--save-encodings", "saved.json"]
    flags = ["--quantize", "w8a8", *calibration(token_samples(batched, 8)), *saved]
    (batch,) = token_samples(batched, 1)
    batch["mask"][1, ..., 5:] = -np.inf
    (padded,) = binaries.run(compile_for("host", batched.save(), *flags), batch).values()

    sentence = {"ids": batch["ids"][1:2, :5], "mask": batch["mask"][1:2, ..., :5]}
    program = compile_for("host", alone.save(), "--encodings", "saved.json")
    (expected,) = binaries.run(program, sentence).values()
    assert tensors.sqnr_db(expected[0], padded[1, :5]) > 60


@pytest.mark.parametrize("scheme", ["w8a8", "w8a16", "w8"])
def test_equalization_evens_out_channels(scheme):
    def build(g):
        gains = np.geomspace(1, 30, 32).reshape(32, 1, 1)
        x = g.op("Relu", g.op("Mul", g.same_conv(g.input(1, 8, 8, 8), 32), g.constant(gains)))
        x = g.op("MaxPool", x, kernel_shape=[2, 2])
        return g.op("Conv", x, g.constant(g.random.normal(size=(8, 32, 1, 1)) / gains))

    g = graph_of(build)
    samples = g.samples(24)
    flags = ["--quantize", scheme]
    plain = sqnr_with(g, samples, *flags, "--without", "equalization")
    assert sqnr_with(g, samples, *flags) > plain + 6


@pytest.mark.parametrize("family", networks.FAMILIES)
def test_equalization_keeps_the_meaning(family):
    g = graph_of(family)
    assert sqnr_with(g, g.samples(4), edit={"scheme": "fp32"}) > 100


def test_smoothing_moves_outliers_into_the_weights():
    def build(g):
        gains = np.where(np.arange(64) % 16 == 0, 40, 1)
        x = g.op("LayerNormalization", g.input(1, 12, 64), g.constant(gains))
        return g.op("MatMul", x, g.constant(g.random.normal(size=(64, 32)) / gains[:, None]))

    g = graph_of(build)
    samples = g.samples(24)
    assert sqnr_with(g, samples) > sqnr_with(g, samples, "--without", "smoothing") + 6


def test_bias_takes_the_mean_error_of_the_weights():
    g = graph_of(lambda g: g.op("MatMul", g.input(16, 128), g.normal(128, 16)))
    samples = [{"x": sample["x"] + 10} for sample in g.samples(12)]
    flags = ["--quantize", "w4", "--without"]
    plain = sqnr_with(g, samples, *flags, "error-compensation,bias-correction")
    assert sqnr_with(g, samples, *flags, "error-compensation") > plain + 12


@pytest.mark.parametrize("groups", [1, 2])
def test_rounding_makes_up_for_its_errors_where_inputs_are_alike(groups):
    window = {"strides": [2, 1], "dilations": [1, 2], "pads": [1, 0, 0, 2], "group": groups}
    g = graph_of(lambda g: g.conv(g.input(2, 16, 12, 12), 8, **window))
    # Neighbours in an image are alike.
    samples = [{"x": each["x"].cumsum(2).cumsum(3)} for each in g.samples(24)]
    plain = sqnr_with(g, samples, "--quantize", "w4", "--without", "error-compensation")
    assert sqnr_with(g, samples, "--quantize", "w4") > plain + 4


def test_smaller_groups_are_more_accurate():
    def build(g):
        gains = np.repeat(g.random.lognormal(size=(16, 8)), 16, axis=0)
        return g.op("MatMul", g.input(4, 256), g.constant(g.random.normal(size=(256, 8)) * gains))

    g = graph_of(build)
    samples = g.samples(8)
    small, large = (sqnr_with(g, samples, "--quantize", "w4", "--group-size", n) for n in (16, 100))
    assert small > large + 2


def test_shared_weights_stay_shared():
    def build(g, repeats):
        x, weights = g.input(4, 128), g.normal(128, 128, deviation=0.1)
        for _ in range(repeats):
            x = g.op("Relu", g.op("MatMul", x, weights))
        return x

    sizes = []
    for g in (graph_of(lambda g, count=count: build(g, count)) for count in (1, 5)):
        program = compile_for("host", g.save(), "--quantize", "w8a8", *calibration(g.samples(4)))
        sizes.append(binaries.inspect(program)["weights_bytes"])
    assert sizes[1] < 1.5 * sizes[0]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_weights_that_do_not_fit_stay_as_they_are(scheme):
    g = graph_of(lambda g: g.op("MatMul", g.input(2, 40), g.normal(40, 3, deviation=1e12)))
    assert sqnr_with(g, g.samples(4), "--quantize", scheme) > 100


@pytest.mark.parametrize(
    "flags",
    [
        ["--quantize", "w8a16"],
        ["--quantize", "w8", "--min-sqnr", "30"],
        ["--quantize", "w8", "--encodings", "a.json"],
        ["--quantize", "w4", "--group-size", "0"],
        ["--save-encodings", "a.json"],
        ["--quantize", "w8a8", "--calibration", ".", "--percentile", "99"],
        ["--quantize", "w8a8", "--calibration", ".", "--without", "magic"],
        ["--calibration", ".", "--min-sqnr", "nan"],
    ],
)
def test_flags_that_clash_are_wrong_usage(flags):
    assert invoke(binaries.PRECAST, "compile", "a.onnx", "-o", "a.precast", *flags).returncode == 2


@pytest.mark.parametrize("on_the_left", [True, False])
def test_weights_with_no_narrow_form_are_named(on_the_left):
    def build(g):
        operands = [g.input(3, 64, 64), g.normal(3, 64, 64)]
        return g.op("MatMul", *(operands[::-1] if on_the_left else operands), name="odd")

    model = graph_of(build).save()
    summary = invoke(binaries.PRECAST, "compile", model, "-o", "out.precast", "--quantize", "w4")
    assert "odd" in summary.stdout
    assert "not one matrix on the right" in summary.stdout
