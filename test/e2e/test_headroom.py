"""Bytes that are multiplied through 16-bit sums, which must never saturate or wrap."""

import re
from pathlib import Path

import numpy as np
import pytest

import checks
from devkit import binaries
from devkit.inner_loops.disassembly import disassemble
from graphs import graph_of

ON_AVX2 = ["--target", "x86-64-v3"]


def find_multiplies(model, *flags):
    flags = [*ON_AVX2, "--emit", "object", "--external-weights", *flags]
    code = disassemble(binaries.compile_model(model, Path("m.o"), *flags))
    return set(re.findall(r"\b(vpmaddubsw|vpmaddwd)\s.*ymm", code))


def assert_exact(weights, dtype=np.uint8):
    """Over rows that drive each sum to each of its ends."""
    limits = np.iinfo(dtype)
    rows = np.where(np.concatenate([weights.T > 0, weights.T < 0]), limits.max, limits.min)

    def build(g):
        x = g.input(*rows.shape, dtype=dtype)
        return g.op("MatMulInteger", x, g.constant(weights, np.int8), g.constant(3, dtype))

    model = graph_of(build).save()
    for target in {*checks.TARGETS, "x86-64-v2"}:
        program = checks.compile_for(target, model)
        (actual,) = binaries.run(program, {"x": rows.astype(dtype)}).values()
        np.testing.assert_array_equal(actual, (rows - 3) @ weights, err_msg=target)
    return model


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("column", "takes_bytes"),
    [
        ([32, 32, 64, 0, 32, 32, 0, 64], True),
        ([32, 32, 0, 0, 32, 33, 0, 0], True),
        ([127, 1, 127, -127, 127, 1, -127, 127], True),
        ([0, 0, 0, 0, 0, 0, 64, 65], False),
        ([127] * 8, False),
    ],
    ids=["full", "full for one step", "mixed", "one over", "greatest"],
)
def test_sums_at_their_limit(column, takes_bytes, sign):
    weights = np.ones((24, 20), np.int64)
    weights[16:, -1] = sign * np.array(column)
    assert ("vpmaddubsw" in find_multiplies(assert_exact(weights))) == takes_bytes


@pytest.mark.parametrize("seed", range(8))
def test_random_weights_near_the_limit(seed):
    rng = np.random.default_rng(seed)
    greatest = [32, 36, 64, 66][seed % 4]
    weights = rng.integers(greatest // 2, greatest + 1, rng.integers(1, 40, 2))
    assert_exact(weights * rng.choice([-1, 1], weights.shape[1]), [np.uint8, np.int8][seed // 4])


@pytest.mark.parametrize(
    "attributes",
    [
        {"kernel": (1, 1)},
        {"kernel": (3, 3), "strides": [2, 2], "pads": [1, 1, 1, 1]},
        {"kernel": (2, 3), "dilations": [1, 2]},
        {"kernel": (3, 3), "group": 3},
    ],
    ids=str,
)
def test_quantizer_leaves_it_unless_told_not_to(attributes):
    g = graph_of(lambda g: g.conv(g.input(1, 21, 40, 40), 48, **attributes))
    calibration, samples = g.samples(4), g.samples(1)
    actual = checks.int8_results(g, calibration, samples)
    checks.assert_near(actual, checks.expected_outputs("model.onnx", samples), 32)
    flags = checks.calibration_flags(calibration)
    assert "vpmaddubsw" in find_multiplies("model.onnx", *flags)
    assert find_multiplies("model.onnx", *flags, "--without", "headroom") == {"vpmaddwd"}
