"""Transposes of the last axis, which go through registers in blocks."""

import numpy as np
import pytest

import checks
from devkit import binaries
from graphs import graph_of

TYPES = [np.float32, np.uint8, np.int16, np.int64]


@pytest.mark.parametrize("seed", range(12))
def test_random_extents(seed):
    rng = np.random.default_rng(seed)
    shape = [
        int(rng.choice(choices))
        for choices in ([1, 3], [2, 3, 4, 5, 8, 19, 64], [3, 7, 16, 45, 700])
    ]
    order = [[0, 2, 1], [2, 0, 1], [1, 2, 0]][seed % 3]
    dtype = TYPES[seed % 4]
    model = graph_of(lambda g: g.op("Transpose", g.input(*shape, dtype=dtype), perm=order)).save()
    x = rng.integers(0, 256, shape).astype(dtype)
    for target in checks.TARGETS:
        program = checks.compile_for(target, model)
        (actual,) = binaries.run(program, {"x": x}, "--threads", 2).values()
        np.testing.assert_array_equal(actual, x.transpose(order), strict=True, err_msg=target)
