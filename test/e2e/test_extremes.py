"""The greatest and the least of many floats, where NumPy says what a NaN or an infinity gives."""

import numpy as np
import pytest

import checks
from devkit import binaries
from graphs import graph_of

SPECIALS = [np.nan, -np.nan, np.inf, -np.inf]


def rows_with(special, length):
    """Row i has `special` in column i, and the last row has none."""
    rows = np.random.default_rng(length).standard_normal((length + 1, length), np.float32)
    np.fill_diagonal(rows, special)
    return rows


def assert_gives(build, x, expected):
    model = graph_of(build).save()
    for target in checks.TARGETS:
        (actual,) = binaries.run(checks.compile_for(target, model), {"x": x}).values()
        np.testing.assert_array_equal(actual, expected, err_msg=target)


@pytest.mark.parametrize("length", [5, 75])
@pytest.mark.parametrize(("op", "reduce"), [("ReduceMax", np.max), ("ReduceMin", np.min)])
def test_any_element_of_a_row_can_decide(op, reduce, length):
    x = np.stack([rows_with(special, length) for special in SPECIALS])
    expected = reduce(x, axis=-1, keepdims=True)
    assert_gives(lambda g: g.op(op, g.input(*x.shape), g.ints(-1)), x, expected)


def test_any_pixel_of_a_window_can_decide():
    x = np.stack([rows_with(special, 9) for special in SPECIALS]).reshape(1, -1, 3, 3)
    expected = x.max(axis=(2, 3), keepdims=True)
    assert_gives(lambda g: g.op("MaxPool", g.input(*x.shape), kernel_shape=[3, 3]), x, expected)
