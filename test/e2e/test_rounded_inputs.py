"""The kernels of w4 may round each group of activations to 8 bits."""

import numpy as np
import pytest

import checks
from devkit import binaries
from graphs import graph_of


def product(rows, depth, columns, declared_rows=None):
    def build(g):
        x = g.input(rows, depth, declared_shape=[declared_rows or rows, depth])
        y = g.op(
            "Add", g.op("MatMul", g.op("Tanh", x), g.normal(depth, columns)), g.normal(columns)
        )
        return g.op("Relu", y)

    return graph_of(build)


def assert_near_unrounded(model, samples, *flags):
    """The portable kernel has the same weights, and leaves the activations as they are."""
    programs = [
        checks.compile_for(target, model, "--quantize", "w4", *flags) for target in checks.TARGETS
    ]
    for sample, threads in zip(samples, checks.THREAD_COUNTS * 3, strict=False):
        *others, unrounded = (binaries.run(each, sample, "--threads", threads) for each in programs)
        for actual in others:
            checks.assert_near(actual, unrounded, 38)


@pytest.mark.parametrize(
    ("rows", "depth", "columns"),
    [
        (1, 64, 64),
        (1, 576, 200),
        (2, 96, 17),
        (5, 32, 130),
        (13, 160, 48),
        (40, 100, 33),
        (67, 256, 96),
    ],
)
def test_sizes_around_the_tiles(rows, depth, columns):
    g = product(rows, depth, columns)
    assert_near_unrounded(g.save(), g.samples(3))


@pytest.mark.parametrize("group", [16, 64, 128])
def test_other_groups(group):
    g = product(9, 256, 40)
    assert_near_unrounded(g.save(), g.samples(1), "--group-size", group)


def test_rows_that_vary():
    random = np.random.default_rng(0)
    samples = [{"x": random.standard_normal((rows, 128), np.float32)} for rows in (1, 2, 7, 31, 90)]
    assert_near_unrounded(product(4, 128, 72, "n").save(), samples, "--dim", "n=1..90")


def test_zeros_stay_finite_and_nan_stays_in_its_row():
    g = product(3, 64, 32)
    (sample,) = g.samples(1)
    sample["x"][0], sample["x"][2, 5] = 0, np.nan
    for target in checks.TARGETS:
        (y,) = binaries.run(
            checks.compile_for(target, g.save(), "--quantize", "w4"), sample
        ).values()
        assert np.isfinite(y[:2]).all(), target
        assert np.isnan(y[2]).all(), target
