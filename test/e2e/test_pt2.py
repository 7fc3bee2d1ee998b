"""PyTorch's archives, written by hand. test/models has those that PyTorch itself writes."""

import operator
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest

from archives import Archive, symbol
from checks import TARGETS, assert_close, assert_refused, compare, compile_for, invoke
from devkit import binaries, tensors

STORAGE = np.arange(20, dtype=np.float32) - 9
X = np.linspace(-1, 1, 8, dtype=np.float32).reshape(2, 4)
LINEAR = X @ STORAGE[2:14].reshape(4, 3)
COMPILE = [binaries.PRECAST, "compile", "model.pt2", "-o", "model.precast"]


def layer(rows=2):
    """relu(x @ weight.T), where the weight is transposed and offset in its storage."""
    archive = Archive()
    weight = archive.weight("weight", STORAGE, (3, 4), (1, 3), offset=2)
    x = archive.input("x", rows, 4)
    linear = archive.op("linear.default", "linear", (rows, 3), {"input": x, "weight": weight})
    archive.output(archive.op("relu.default", "relu", (rows, 3), {"self": linear}))
    return archive


@pytest.mark.parametrize("target", TARGETS)
def test_layer(target):
    outputs = binaries.run(compile_for(target, layer().save()), {"x": X})
    assert_close(outputs, {"relu": np.maximum(LINEAR, 0)})


def test_cut():
    program = compile_for("host", layer().save(), "--output", "linear")
    assert_close(binaries.run(program, {"x": X}), {"linear": LINEAR})


def test_compare_takes_extents_from_the_program():
    model = layer(rows=symbol("s7")).save()
    np.save("x.npy", X)
    report = compare(model, compile_for("host", model, "--dim", "s7=2"), "x.npy")
    assert float(report["outputs"][0]["sqnr_db"]) > 100


def test_derived_extent():
    archive = layer(rows=f"Add(Mul(Integer(3), {symbol('s7')}), Integer(-4))")
    archive.program["range_constraints"]["s7"] = {"min_val": 2, "max_val": 5}
    model = archive.save()
    assert_refused(*COMPILE, "--dim", "x:0=3", mentions=["cannot be 3"])
    assert_refused(*COMPILE, "--dim", "x:0=14", mentions=["at most 5"])
    for flags in ([], ["--dim", "x:0=2"], ["--dim", "s7=2"], ["--dim", "x:0=2..8"]):
        outputs = binaries.run(compile_for("host", model, *flags), {"x": X})
        assert_close(outputs, {"relu": np.maximum(LINEAR, 0)})


def test_guards_mean_what_they_do_in_python():
    dice = random.Random(0)
    arithmetic = {"+": operator.add, "-": operator.sub, "*": operator.mul}
    division = {"//": operator.floordiv, "%": operator.mod}

    def make_formula(depth):
        if depth == 0:
            return dice.choice([("L['x'].size()[0]", 2), ("-3**2", -9), ("1 + 2*3", 7)])
        (left, a), (right, b) = make_formula(depth - 1), make_formula(depth - 1)
        sign, apply = dice.choice([*arithmetic.items(), *(division.items() if b > 0 else ())])
        return f"({left}) {sign} max({right}, {b})", apply(a, b)

    for text, value in (make_formula(3) for _ in range(8)):
        archive = layer(rows=symbol("s7"))
        truth = f"{value - 1} < {text} <= {value} and not 1 > 2"
        archive.program["guards_code"] = [truth, "unknown(3)", f"{text} != {value} or 0 < 2 < 1"]
        archive.save()
        assert_refused(*COMPILE, "--dim", "x:0=2", mentions=["0 < 2 < 1"])


def test_scalar_ports():
    archive = Archive()
    x, count = archive.input("x", 2, 4), archive.int_input("count", 0, 9)
    archive.fixed_input("gain", 0.1)
    archive.output(count)
    archive.output(archive.op("mul.Tensor", "mul", (2, 4), {"self": x, "other": count}))
    archive.output({"as_none": True})
    archive.output({"as_bool": True})
    program = compile_for("host", archive.save())

    samples = [{"x": X, "count": np.int64(count)} for count in (3, 9)]
    outputs = binaries.run_each(program, samples)
    assert list(outputs) == ["count", "mul", "output_3"]
    assert (outputs["count"].tolist(), outputs["output_3"].tolist()) == ([3, 9], [True, True])
    np.testing.assert_array_equal(outputs["mul"], np.stack([X * 3, X * 9]), strict=True)
    assert binaries.run(program, samples[0] | {"gain": np.float64(0.1)})["count"] == 3
    assert invoke(binaries.PRECAST_RUN, program).returncode == 0
    for name, value in {"gain": np.float64(0.2), "count": np.int64(10)}.items():
        file = tensors.save(Path("in.npz"), samples[0] | {name: value})
        assert_refused(binaries.PRECAST_RUN, program, "--inputs", file, mentions=[name])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda archive: archive.program.update(schema_version={"major": 99}), "version 99"),
        (lambda archive: archive.weights["weight"].update(use_pickle=True), "pickled"),
        (lambda archive: archive.storages.update(weight=bytes(52)), "outside its storage"),
        (lambda archive: archive.storages.clear(), "data/weights/weight"),
        (lambda archive: archive.graph["nodes"].reverse(), '"linear" is undefined'),
        (lambda archive: archive.graph["nodes"][1].update(target="made.up"), "made.up"),
        (lambda archive: archive.input("huge", 2**40, 2**40), "huge"),
    ],
)
def test_refusal(spoil, message):
    archive = layer()
    spoil(archive)
    archive.save()
    assert_refused(*COMPILE, mentions=[message])


def test_compressed_archive():
    layer().save(zipfile.ZIP_DEFLATED)
    assert_refused(*COMPILE, mentions=["compressed"])


def test_truncated_archive():
    model = layer().save()
    data = model.read_bytes()
    for length in np.linspace(4, len(data) - 22, 12, dtype=int):
        model.write_bytes(data[:length])
        assert_refused(*COMPILE, mentions=["cut short"])


@pytest.mark.parametrize("seed", range(3))
def test_damaged_program_never_crashes(seed):
    dice = random.Random(seed)

    def find_places(value):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            if isinstance(value[key], dict | list):
                yield from find_places(value[key])

    for _ in range(20):
        archive = layer()
        holder, key = dice.choice(list(find_places(archive.program)))
        holder[key] = dice.choice([None, -1, 0, 2**62, 0.5, "", "x", [], {}, {"as_int": -7}])
        archive.save()
        result = invoke(*COMPILE, "--target", "portable")
        assert (result.returncode, result.stderr.count("error:")) in [(0, 0), (1, 1)], result.stderr
