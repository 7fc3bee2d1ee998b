"""--min-sqnr raises as little as it can, or says that nothing will do."""

import re
from pathlib import Path

import numpy as np
import pytest

from checks import assert_refused, compile_for, expected_outputs, invoke
from devkit import binaries, tensors
from graphs import graph_of
from quantizing import calibration, encoder, sqnr_of, token_samples

PROGRAM = Path("out.precast")


def one_fragile_layer(g):
    """The input of `fragile` has a channel that it ignores, and that sets the scale."""
    x = g.op("Tanh", g.same_conv(g.input(1, 8, 8, 8), 16, name="first"))
    loud = np.float32([60] + [1] * 15).reshape(16, 1, 1)
    x = g.op("Abs", g.op("Mul", g.same_conv(x, 16, name="second"), g.constant(loud)))
    x = g.op(
        "Conv",
        x,
        g.constant(g.random.normal(size=(16, 16, 1, 1)) / 4 * (loud == 1)),
        name="fragile",
    )
    return g.same_conv(x, 8, name="last")


def compile_to(target_db, g, samples, *flags):
    command = [binaries.PRECAST, "compile", g.save(), "-o", PROGRAM, *calibration(samples)]
    result = invoke(*command, "--min-sqnr", target_db, *flags)
    assert result.returncode == 0, result.stderr
    return result.stderr


def test_only_the_layer_at_fault_is_raised():
    g = graph_of(one_fragile_layer)
    report = compile_to(28, g, g.samples(32), "--save-encodings", "saved.json")
    assert re.findall(r"raised to (\w+): (\w+)", report) == [("w8", "fragile")]
    assert "8 sample(s) set aside" in report
    assert "kB of weights" in report
    assert sqnr_of(PROGRAM, g.save(), g.samples(8)) > 28 - 1.5
    rebuilt = compile_for("host", g.save(), "--encodings", "saved.json")
    assert rebuilt.read_bytes() == PROGRAM.read_bytes()


def test_nothing_is_raised_that_need_not_be():
    g = graph_of(one_fragile_layer)
    assert "nothing was raised" in compile_to(5, g, g.samples(8))
    assert binaries.inspect(PROGRAM)["int8_multiply_share"] == 1


@pytest.mark.parametrize(
    ("scheme", "target_db"), [("w4", 25), ("w8a8", 55), ("w4a16", 30), ("w8a16", 48)]
)
def test_weights_widen_too(scheme, target_db):
    g = graph_of(one_fragile_layer)
    assert "raised to" in compile_to(target_db, g, g.samples(16), "--quantize", scheme)
    assert sqnr_of(PROGRAM, g.save(), g.samples(8)) > target_db - 1.5


def test_delegate_keeps_what_is_raised():
    def build(g):
        x = g.input(1, 8, 8, 8)
        for _ in range(4):
            x = g.op("Relu", g.same_conv(x, 16))
        return x

    g = graph_of(build)
    report = compile_to(43, g, g.samples(32), "--delegate", "qnn", "--require-full-delegation")
    assert "raised to w8a16" in report
    assert sqnr_of(PROGRAM, g.save(), g.samples(8)) > 43 - 1.5


def test_each_part_of_an_output_is_judged_alone():
    def build(g):
        x = g.input(1, 8, 8, 8)
        boxes = g.op("Mul", g.op("Sigmoid", g.same_conv(x, 4)), g.constant(640))
        scores = g.same_conv(g.op("Tanh", g.same_conv(g.op("Tanh", g.same_conv(x, 16)), 16)), 3)
        return g.op("Concat", boxes, scores, axis=1)

    g = graph_of(build)
    report = compile_to(40, g, g.samples(32))
    assert "part 2" in report
    assert "raised to" in report
    samples = g.samples(8)
    (expected,) = expected_outputs(g.save(), samples).values()
    (actual,) = binaries.run_each(PROGRAM, samples).values()
    assert tensors.sqnr_db(expected[:, :, 4:], actual[:, :, 4:]) > 40 - 1.5


def test_figure_out_of_reach_writes_nothing():
    g = graph_of(one_fragile_layer)
    command = [binaries.PRECAST, "compile", g.save(), "-o", PROGRAM, "--save-encodings", "a.json"]
    assert_refused(*command, *calibration(g.samples(1)), "--min-sqnr", 20, mentions=["2 samples"])
    assert_refused(
        *command, *calibration(g.samples(8)), "--min-sqnr", 200, mentions=["200 dB", "best"]
    )


def test_model_with_a_table():
    g = graph_of(encoder)
    model, samples = g.save(), token_samples(g, 16)
    program = compile_for("host", model, "--min-sqnr", 42, *calibration(samples))
    assert sqnr_of(program, model, token_samples(g, 8)) > 42 - 1.5
