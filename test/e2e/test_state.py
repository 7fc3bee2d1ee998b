"""`--state INPUT=OUTPUT`: tensors that a program keeps between runs."""

import json
from pathlib import Path

import numpy as np
import pytest

import checks
from devkit import binaries, onnx_runtime, tensors
from devkit.binaries import PRECAST
from graphs import Graph

PAIRS = ["--state", "past.*=present.*"]
COMPILE = [PRECAST, "compile", "model.onnx", "-o", "model.precast"]


def model_of(step, x_shape, seed=0, path="model.onnx", **states):
    """`step(g, x, **states)` gives the output, and then the next value of each state."""
    g = Graph(seed)
    x = g.input(*x_shape)
    past = {name: g.input(*shape, name=f"past.{name}") for name, shape in states.items()}
    values = [g.op("Identity", value) for value in step(g, x, **past)]
    for value, name in zip(values, ["y", *(f"present.{name}" for name in states)], strict=True):
        g.output(value, name)
    return g.save(path), x_shape, states


def frames(shape, count, seed=0):
    random = np.random.default_rng(seed)
    return [{"x": random.standard_normal(shape, np.float32)} for _ in range(count)]


def stream(model, states, samples):
    """What ONNX Runtime gives when the caller carries the states."""
    session = onnx_runtime.open_session(model, optimize=False)
    past = {f"past.{name}": np.zeros(shape, np.float32) for name, shape in states.items()}
    outputs = []
    for sample in samples:
        y, *present = session.run(None, sample | past)
        past = dict(zip(past, present, strict=True))
        outputs.append(y)
    return {"y": np.stack(outputs)}


def causal_convolutions(g, x, first, second):
    def layer(x, past):
        window = g.op("Concat", past, x, axis=2)
        y = g.conv(window, 16, (g.shape(window)[2],))
        return y, g.op("Slice", window, g.ints(1), g.ints(100), g.ints(2))

    hidden, first = layer(x, first)
    y, second = layer(g.op("Relu", hidden), second)
    return y, first, second


def plain_recurrence(g, x, h):
    h = g.op("Tanh", g.op("Add", g.linear(x, 32), g.linear(h, 32)))
    return g.linear(h, 8), h


def slow_average(g, x, mean):
    """Each change is far below a step of any 8-bit encoding of the average."""
    features = g.op("Relu", g.linear(x, 32))
    mean = g.op(
        "Add", g.op("Mul", mean, g.constant(0.998)), g.op("Mul", features, g.constant(0.002))
    )
    return g.linear(mean, 8), mean


def scatter_twice(g, x, cache):
    for row in (3, 5):
        cache = g.op(
            "ScatterElements", cache, g.constant([[row] * 4], np.int64), x, reduction="add"
        )
    return g.op("ReduceSum", cache, g.ints(0)), cache


STEPS = {
    "convolutions": (causal_convolutions, (1, 8, 1), {"first": (1, 8, 3), "second": (1, 16, 5)}),
    "recurrence": (plain_recurrence, (1, 16), {"h": (1, 32)}),
    "average": (slow_average, (1, 16), {"mean": (1, 32)}),
    "scatter": (scatter_twice, (1, 4), {"cache": (4096, 4)}),
    "delay": (lambda g, x, a: (a, x), (3,), {"a": (3,)}),
    "rotation": (
        lambda g, x, a, b, c: (c, g.op("Add", c, x), a, b),
        (3,),
        dict.fromkeys("abc", (3,)),
    ),
    "old_read_last": (
        lambda g, x, a: (g.op("Sub", g.op("Softmax", new := g.op("Add", a, x)), a), new),
        (5,),
        {"a": (5,)},
    ),
    "transposed": (
        lambda g, x, a: (g.op("Add", a, x), g.op("Transpose", g.op("Add", a, x))),
        (9, 9),
        {"a": (9, 9)},
    ),
    "twins": (
        lambda g, x, a, b: (new := g.op("Add", g.op("Sub", a, g.op("Tanh", b)), x), new, new),
        (4,),
        {"a": (4,), "b": (4,)},
    ),
    "unchanged": (lambda g, x, a: (g.op("Add", x, a), a), (4,), {"a": (4,)}),
}


def named_model(name):
    step, shape, states = STEPS[name]
    return model_of(step, shape, **states)


@pytest.mark.parametrize("name", STEPS)
def test_state_is_carried_as_a_caller_would(name):
    model, shape, states = named_model(name)
    samples = frames(shape, 9)
    for target in checks.TARGETS:
        program = checks.compile_for(target, model, *PAIRS)
        actual = binaries.run_each(program, samples, "--threads", 2)
        checks.assert_close(actual, stream(model, states, samples), target)


@pytest.mark.parametrize("seed", range(12))
def test_random_steps(seed):
    """Whichever values are read, returned and kept, none is overwritten too soon."""
    random = np.random.default_rng(seed)

    def step(g, x, **states):
        values = [x, *states.values()]
        for _ in range(6):
            lhs, rhs = random.choice(values, 2)
            kind = random.choice(["Add", "Sub", "MatMul", "Transpose", "Tanh"])
            values.append(g.op(kind, *([lhs] if kind in ("Transpose", "Tanh") else [lhs, rhs])))
        return [g.op("Sum", *values[:4], random.choice(values)), *random.choice(values, 3)]

    model, shape, states = model_of(step, (4, 4), **dict.fromkeys("abc", (4, 4)))
    samples = frames(shape, 4, seed)
    for target in ("host", "portable"):
        actual = binaries.run_each(checks.compile_for(target, model, *PAIRS), samples)
        checks.assert_near(actual, stream(model, states, samples), 90)


def test_a_cache_is_updated_in_place():
    model, _, _ = named_model("scatter")
    description = binaries.inspect(checks.compile_for("host", model, *PAIRS))
    (state,) = description["states"]
    assert state == {"name": "past.cache", "type": "float32", "shape": [4096, 4], "bytes": 65536}
    (method,) = description["methods"]
    assert [port["name"] for port in method["inputs"] + method["outputs"]] == ["x", "y"]
    assert description["arena_bytes"] < state["bytes"] / 8
    assert "copy" not in description["portable_kernels"]


def save_sequences(folder, shape, count, length):
    for sequence in range(count):
        Path(folder).mkdir(exist_ok=True)
        tensors.save_samples(Path(folder, str(sequence)), frames(shape, length, seed=10 + sequence))
    return folder


@pytest.mark.parametrize(
    ("name", "types", "delegate"),
    [
        ("convolutions", ["uint8", "uint8"], []),
        ("convolutions", ["uint8", "uint8"], [*checks.QNN, "--require-full-delegation"]),
        ("recurrence", ["uint8"], []),
        ("average", ["float32"], []),
    ],
)
def test_int8_does_not_drift_over_a_thousand_frames(name, types, delegate):
    model, shape, states = named_model(name)
    calibration = tensors.save(Path("frames.npz"), tensors.stack(frames(shape, 1200, seed=1)))
    program = checks.compile_for(
        "host", model, *PAIRS, *binaries.int8_flags(calibration), *delegate
    )
    description = binaries.inspect(program)
    assert [state["type"] for state in description["states"]] == types
    assert description["int8_multiply_share"] == 1

    samples = frames(shape, 1000)
    actual = binaries.run_each(program, samples, "--qnn-driver", "sim")["y"]
    wanted = stream(model, states, samples)["y"]
    for part in (slice(0, 1), slice(0, 100), slice(900, 1000)):
        assert tensors.sqnr_db(wanted[part], actual[part]) > 25


def counter(g, x, total):
    total = g.op("Add", total, g.op("Abs", x))
    return g.linear(total, 4), total


def test_each_folder_is_a_sequence_from_fresh_state():
    model, shape, _ = model_of(counter, (1, 4), total=(1, 4))
    flags = binaries.int8_flags(save_sequences("sequences", shape, count=4, length=5))
    checks.compile_for("host", model, *PAIRS, *flags, "--save-encodings", "saved.json")
    totals = [sum(np.abs(f["x"]) for f in frames(shape, 5, seed=10 + each)) for each in range(4)]
    saved = json.loads(Path("saved.json").read_text())["tensors"]
    assert saved["past.total"]["observed"][1] == pytest.approx(np.max(totals), rel=1e-5)


def test_compare_and_min_sqnr_carry_the_state():
    model, shape, states = named_model("recurrence")
    flags = binaries.int8_flags(save_sequences("sequences", shape, count=3, length=20))
    program = checks.compile_for("host", model, *PAIRS, *flags, "--min-sqnr", 45)
    samples = frames(shape, 30)
    wanted = stream(model, states, samples)["y"]
    measured = tensors.sqnr_db(wanted, binaries.run_each(program, samples)["y"])
    assert measured > 42
    inputs = tensors.save(Path("frames.npz"), tensors.stack(samples))
    (output,) = checks.compare(model, program, inputs, *PAIRS)["outputs"]
    assert output["sqnr_db"] == pytest.approx(measured, abs=0.2)


def test_a_reader_is_calibrated_after_the_method_that_writes_its_state():
    writer = Graph()
    writer.output(writer.op("Mul", writer.input(1, 4), writer.constant(100)), "present.memory")
    writer.save("write.onnx")
    reader = Graph()
    total = reader.op("Add", reader.input(1, 4), reader.input(1, 4, name="past.memory"))
    reader.output(reader.linear(total, 4), "y").save("read.onnx")
    samples = save_sequences("sequences", (1, 4), count=6, length=1)
    result = checks.invoke(
        *[PRECAST, "compile", "write=write.onnx", "read=read.onnx", "-o", "model.precast", *PAIRS],
        *[*binaries.int8_flags(samples), "--save-encodings", "saved.json"],
    )
    assert result.returncode == 0, result.stderr
    assert [each["name"] for each in binaries.inspect("model.precast")["states"]] == ["past.memory"]
    greatest = max(frames((1, 4), 1, seed=10 + each)[0]["x"].max() for each in range(6))
    saved = json.loads(Path("saved.json").read_text())["tensors"]
    assert saved["read/Add0"]["observed"][1] == pytest.approx(101 * greatest, rel=1e-5)


def test_a_state_may_have_the_name_of_a_method_or_a_backend():
    g = Graph()
    total = g.op("Add", g.input(2, name="cpu"), g.op("Add", g.input(2, name="forward"), g.input(2)))
    g.output(g.op("Neg", total), "a").output(g.op("Abs", total), "b").output(
        g.op("Exp", total), "y"
    )
    program = checks.compile_for("host", g.save(), "--state", "cpu=a", "--state", "forward=b")
    assert [state["name"] for state in binaries.inspect(program)["states"]] == ["cpu", "forward"]


@pytest.mark.parametrize(
    ("pair", "mentions"),
    [
        ("past.h=present.x", ['no output "present.x"', '"present.h"']),
        ("pats.h=present.h", ['no input "pats.h"', '"past.h"']),
        ("a*=b*", ['no input "a*"']),
        ("past.h=y", ['"past.h"', "[1, 32]", "[1, 8]", "keeps its shape"]),
    ],
)
def test_refusals(pair, mentions):
    named_model("recurrence")
    checks.assert_refused(*COMPILE, "--state", pair, mentions=mentions)
