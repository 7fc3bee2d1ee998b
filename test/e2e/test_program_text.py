"""A program written as text, with a loop, a bounded extent and state."""

from pathlib import Path

import numpy as np
import pytest

from checks import assert_refused
from devkit import binaries, tensors

SOURCE = Path(__file__).with_name("accumulate.mlir")
FIBONACCI = [0, 1, 1, 2, 3, 5, 8]


@pytest.fixture
def program():
    return binaries.compile_model(SOURCE, Path("accumulate.precast"))


def sample(rows, times):
    return {"x": np.arange(rows * 4, dtype=np.float32).reshape(rows, 4), "times": np.int64(times)}


@pytest.mark.parametrize("rows", [1, 3, 8])
def test_loop_over_a_bounded_extent_with_state(program, rows):
    counts = [1, 6, 3]
    samples = [sample(rows, times) for times in counts]
    outputs = binaries.run_each(program, samples)

    products = np.stack([each["x"] * int(each["times"]) for each in samples])
    np.testing.assert_array_equal(outputs["y"], products, strict=True)
    np.testing.assert_allclose(outputs["running"], products.mean(1, keepdims=True).cumsum(0))
    assert outputs["fibonacci"].tolist() == [FIBONACCI[times] for times in counts]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (sample(9, 1), "x"),
        (sample(2, 0), "times must be positive"),
        (sample(2, 100), "overflow"),
    ],
)
def test_run_that_must_fail(program, inputs, message):
    file = tensors.save(Path("inputs.npz"), inputs)
    assert_refused(binaries.PRECAST_RUN, program, "--inputs", file, mentions=[message])


def test_inspect_shows_the_bounds_and_the_state(program):
    report = binaries.inspect(program)
    assert report["methods"][0]["inputs"] == [
        {
            "name": "x",
            "type": "float32",
            "bytes": 128,
            "shape": [{"symbol": "n", "min": 1, "max": 8}, 4],
        },
        {"name": "times", "type": "int"},
    ]
    assert report["states"] == [{"name": "total", "type": "float32", "shape": [1, 4], "bytes": 16}]
