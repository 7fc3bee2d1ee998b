"""The edit that gives the benchmark's models a larger batch."""

from pathlib import Path

import numpy as np
import onnx
import pytest

from devkit import onnx_runtime
from devkit.models import batching

SAMPLES = np.array([[1, 2], [3, 4], [5, 6]], np.float32)


def save_both(constants, body):
    model = onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["": 20]>
        net (float[1,2] x) => (float[1,N] y) <{constants}> {{ {body} }}""")
    onnx.save(model, "single.onnx")
    batching.set_batch(model.graph, len(SAMPLES))
    onnx.save(model, "batched.onnx")
    return Path("single.onnx"), Path("batched.onnx")


@pytest.mark.parametrize(
    ("constants", "body", "expected"),
    [
        ("int64[2] c = {1, -1}", "y = Reshape(x, c)", [[1, 2], [3, 4], [5, 6]]),
        ("int64[2] c = {-1, 2}", "y = Reshape(x, c)", [[1, 2], [3, 4], [5, 6]]),
        ("float[1,1] c = {9}", "y = Concat<axis=1>(c, x)", [[9, 1, 2], [9, 3, 4], [9, 5, 6]]),
        ("int64[1,2,2] c = {0, 1, 0, 0}", "y = GatherND(x, c)", [[2, 1], [4, 3], [6, 5]]),
    ],
)
def test_each_sample_keeps_its_own_result(constants, body, expected):
    single, batched = save_both(constants, body)
    assert onnx_runtime.run_each(batched, [{"x": SAMPLES}])["y"][0].tolist() == expected
    batching.check(single, batched, [{"x": sample[None]} for sample in SAMPLES])


def test_model_that_mixes_samples_is_refused():
    single, batched = save_both("float c = {1}", "t = Softmax<axis=0>(x)  y = Mul(t, c)")
    with pytest.raises(RuntimeError, match="agrees with itself to only"):
        batching.check(single, batched, [{"x": sample[None]} for sample in SAMPLES])
