"""A cache that an ONNX model grows by concatenation becomes a state of bounded size."""

from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto

import checks
from devkit import binaries, onnx_runtime, tensors
from devkit.binaries import PRECAST, PRECAST_GENERATE
from graphs import Graph

VOCABULARY, HEADS, FEATURES = 23, 2, 16
WIDTH = HEADS * FEATURES
STATE = ["--state", "past.*=present.*"]
DIMS = ["--dim", "length=1..80", "--dim", "past=0..99", "--dim", "total=1..100"]
PROMPT = [3, 1, 4, 1, 5, 9, 2]


def decoder(rescales=False):
    """With `rescales`, the next cache is no mere concatenation."""
    g = Graph()
    ids = g.input(1, 1, name="input_ids", declared_shape=[1, "length"], dtype=np.int64)
    mask = g.input(1, 1, name="attention_mask", declared_shape=[1, "total"], dtype=np.int64)
    at = g.input(1, 1, name="position_ids", declared_shape=[1, "length"], dtype=np.int64)
    x = g.op(
        "Add",
        g.op("Gather", g.normal(VOCABULARY, WIDTH), ids),
        g.op("Gather", g.normal(200, WIDTH), at),
    )

    def heads():
        projected = g.op("MatMul", x, g.normal(WIDTH, WIDTH, deviation=WIDTH**-0.5))
        split = g.op("Reshape", projected, g.ints(1, -1, HEADS, FEATURES))
        return g.op("Transpose", split, perm=[0, 2, 1, 3])

    def grow(name):
        past = g.input(
            1, HEADS, 1, FEATURES, name=f"past.{name}", declared_shape=[1, HEADS, "past", FEATURES]
        )
        joined = g.op("Concat", past, heads(), axis=2)
        return g.op("Mul", joined, g.constant(0.9)) if rescales else joined

    keys, values = grow("key"), grow("value")
    total = g.op("Squeeze", g.op("Shape", keys, start=2, end=3))
    steps = g.op("Range", g.constant(0, np.int64), total, g.constant(1, np.int64))
    sees = g.op("LessOrEqual", steps, g.op("Unsqueeze", at, g.ints(2)))
    sees = g.op("And", sees, g.op("Cast", mask, to=TensorProto.BOOL))
    scores = g.op("MatMul", heads(), g.op("Transpose", keys, perm=[0, 1, 3, 2]))
    mixed = g.op(
        "MatMul", g.op("Softmax", g.op("Where", sees, scores, g.constant(-np.inf))), values
    )
    mixed = g.op("Reshape", g.op("Transpose", mixed, perm=[0, 2, 1, 3]), g.ints(1, -1, WIDTH))
    g.output(g.op("MatMul", g.op("Add", x, mixed), g.normal(WIDTH, VOCABULARY)), "logits")
    return g.output(keys, "present.key").output(values, "present.value")


def step(tokens, start):
    end = start + len(tokens)
    return {
        "input_ids": np.array([tokens]),
        "attention_mask": np.ones((1, end), np.int64),
        "position_ids": np.arange(start, end)[None],
    }


def greedy(model, count):
    caches = dict.fromkeys(["key", "value"], np.zeros((1, HEADS, 0, FEATURES), np.float32))
    text, fed = list(PROMPT), 0
    for _ in range(count):
        inputs = step(text[fed:], fed) | {f"past.{name}": x for name, x in caches.items()}
        outputs = onnx_runtime.run_each(model, [inputs], optimize=False)
        caches, fed = {name: outputs[f"present.{name}"][0] for name in caches}, len(text)
        text.append(int(outputs["logits"][0, 0, -1].argmax()))
    return text[len(PROMPT) :]


@pytest.mark.parametrize("rescales", [False, True])
@pytest.mark.parametrize("target", ["host", "portable"])
def test_it_generates_what_onnx_runtime_does(target, rescales):
    model = decoder(rescales).save()
    program = checks.compile_for(target, model, *STATE, *DIMS)
    assert binaries.generate(program, PROMPT, 30, "--threads", 2)["tokens"] == greedy(model, 30)


def test_the_cache_is_not_copied():
    flags = ["--dim", "length=1", "--dim", "past=0..9999", "--dim", "total=1..10000"]
    report = binaries.inspect(checks.compile_for("host", decoder().save(), *STATE, *flags))
    assert report["arena_bytes"] < 10000 * WIDTH * 4 / 2


def test_a_full_cache_is_a_clear_error():
    flags = ["--dim", "length=1..4", "--dim", "past=0..9", "--dim", "total=1..100"]
    program = checks.compile_for("host", decoder().save(), *STATE, *flags)
    result = checks.invoke(PRECAST_GENERATE, program, "--tokens", "1,2", "--max-new", 20, "--json")
    assert result.returncode == 1
    assert "past" in result.stderr
    assert "--context" in result.stderr
    assert binaries.generate(program, [1, 2], 20, "--context", 10)["stop"] == "context_full"


def test_the_masks_range_is_the_context():
    model, flags = decoder().save(), [*DIMS[:4], "--dim", "total=1..12"]
    report = binaries.generate(checks.compile_for("host", model, *STATE, *flags), PROMPT, 20)
    assert (report["stop"], report["tokens"]) == ("context_full", greedy(model, 5))


def test_it_quantizes_from_a_sequence():
    model = decoder().save()
    samples = [step(PROMPT, 0), *(step([token], 7 + token) for token in range(20))]
    flags = ["--quantize", "w8a16", "--calibration", tensors.save_samples(Path("samples"), samples)]
    program = checks.compile_for("host", model, *STATE, *DIMS, *flags)
    assert binaries.generate(program, PROMPT, 4)["tokens"] == greedy(model, 4)


def test_a_cache_must_start_empty():
    flags = ["--dim", "length=1", "--dim", "past=1..99", "--dim", "total=1..100"]
    command = [PRECAST, "compile", decoder().save(), "-o", "model.precast", *STATE, *flags]
    checks.assert_refused(*command, mentions=["past.key", "--dim NAME=0..N"])
