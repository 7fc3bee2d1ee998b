"""The qnn delegate's rewrites keep a model's meaning, and put all of it on the NPU."""

from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto

import checks
import error_bounds
import quantizing
from checks import QNN, assert_near, needs_qualcomm
from devkit import binaries, qualcomm
from graphs import graph_of
from qnn_rewritten import MODELS
from random_graphs import RandomGraph

WHOLLY = [*QNN, "--require-full-delegation"]
MIN_SQNR_DB = {"float": 45, "w8a8": 18, "w8a16": 33}


@pytest.mark.parametrize("build", MODELS)
def test_float_results(build):
    g = graph_of(build, opset=23)
    model, samples = g.save(), g.samples(2)
    program = checks.compile_for("portable", model, *WHOLLY)
    assert binaries.inspect(program)["partitions"]["qnn"] == 1
    checks.assert_close(
        binaries.run_each(program, samples), checks.expected_outputs(model, samples)
    )


@needs_qualcomm
@pytest.mark.parametrize("scheme", MIN_SQNR_DB)
@pytest.mark.parametrize("build", MODELS)
def test_qualcomm_agrees(build, scheme):
    g = graph_of(build, opset=23)
    model, samples = g.save(), g.samples(2)
    flags = [] if scheme == "float" else ["--quantize", scheme, *quantizing.calibration(samples)]
    checks.compile_for("portable", model, *WHOLLY, *flags, "--emit-qdq", "qdq.onnx")
    actual = qualcomm.Emulator(Path("qdq.onnx")).run_each(samples)
    assert_near(actual, checks.expected_outputs(model, samples), MIN_SQNR_DB[scheme])


def test_wide_integers_that_a_model_gives_stay_exact():
    def build(g):
        x = g.input(4, dtype=np.int64)
        is_small = g.op("Less", x, g.ints(2**41))
        return [g.op("Add", x, x), g.op("Cast", is_small, to=TensorProto.INT64)]

    model, samples = graph_of(build).save(), [{"x": np.array([1, -(2**40), 2**40, 2**42])}]
    actual = binaries.run_each(checks.compile_for("host", model, *QNN), samples)
    checks.assert_same_bits(actual, checks.expected_outputs(model, samples))


def with_sentinel(g):
    limit = g.op("Where", g.op("Less", g.input(4), g.constant(0)), g.ints(2), g.ints(2**63 - 1))
    return g.op("Less", g.op("Cast", g.input(4), to=TensorProto.INT64), limit)


def with_large_square(g):
    x = g.op("Cast", g.op("Mul", g.input(4), g.constant(1e5)), to=TensorProto.INT64)
    return g.op("Cast", g.op("Mul", x, x), to=TensorProto.FLOAT)


def with_infinite_term(g):
    terms = g.op("Add", g.input(4), g.constant([0, 0, 0, -np.inf]))
    return g.op("CumSum", terms, g.constant(0, np.int64))


def with_temperature(g):
    scores = g.op("Add", g.input(4), g.constant([0, 0, 0, -np.inf]))
    return g.op("Softmax", g.op("Mul", scores, g.constant(1e-4)))


def with_huge_scale(g):
    return g.op("Softmax", g.op("Mul", g.input(4), g.constant(-1e9)))


@pytest.mark.parametrize(
    "build",
    [with_sentinel, with_large_square, with_infinite_term, with_temperature, with_huge_scale],
)
def test_extreme_values_keep_their_meaning(build):
    checks.assert_float_results(graph_of(build), flags=QNN)


@pytest.mark.parametrize("index", [5, -6])
def test_index_out_of_range_is_still_an_error(index):
    g = graph_of(lambda g: g.op("Gather", g.normal(5, 4), g.input(1, dtype=np.int64)))
    program = checks.compile_for("host", g.save(), *WHOLLY)
    np.savez("in.npz", x=[index])
    checks.assert_refused(
        binaries.PRECAST_RUN, program, "--inputs", "in.npz", mentions=["out of range"]
    )


@pytest.mark.parametrize("seed", range(1000, 1030))
def test_random_graph(seed):
    """The program and the QDQ file both mean what the model does."""
    g = RandomGraph(seed)
    model, samples = g.save(), g.samples(2)
    expected = checks.expected_outputs(model, samples)
    bounds = error_bounds.float_bounds(model, samples, expected)
    program = checks.compile_for("portable", model, *QNN, "--emit-qdq", "qdq.onnx")
    error_bounds.assert_within(binaries.run_each(program, samples), expected, bounds, "sim")
    error_bounds.assert_within(
        checks.expected_outputs(Path("qdq.onnx"), samples), expected, bounds, "QDQ"
    )
