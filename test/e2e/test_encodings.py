"""Encodings are saved, edited and fed back, and a rebuild needs no data."""

import json
from pathlib import Path

import numpy as np
import pytest

import networks
from checks import assert_refused, compile_for
from devkit import binaries, tensors
from graphs import graph_of
from quantizing import calibration, edit_encodings, encoder, sqnr_of, token_samples

REBUILD = ["--encodings", "saved.json"]


def chain(g):
    x = g.input(1, 8, 6, 6)
    for name in ['/stem/"Conv"', "/body[0]/Conv", "/body[1]/Conv", "/head/Conv"]:
        x = g.op("Relu", g.same_conv(x, 16, name=name))
    return x


def save(g, samples, *flags, scheme="w8a8"):
    flags = ["--quantize", scheme, *calibration(samples), "--save-encodings", "saved.json", *flags]
    return compile_for("host", g.save(), *flags)


def read_pair(program):
    return program.read_bytes(), program.with_suffix(".weights").read_bytes()


@pytest.mark.parametrize("scheme", ["w8a8", "w4a16", "w4"])
@pytest.mark.parametrize("build", [networks.resnet, encoder])
def test_rebuild_gives_the_same_bytes(build, scheme):
    g = graph_of(build)
    first = read_pair(
        save(g, token_samples(g, 4) if build is encoder else g.samples(4), scheme=scheme)
    )
    again = compile_for("host", "model.onnx", *REBUILD, "--save-encodings", "again.json")
    assert read_pair(again) == first
    for suffix in (".json", ".npz"):
        assert Path(f"again{suffix}").read_bytes() == Path(f"saved{suffix}").read_bytes()


def test_arrays_hold_the_weights():
    g = graph_of(
        lambda g: g.op("MatMul", g.input(4, 8), g.constant(np.eye(8, 3) * [1, 2, -4]), name="fc")
    )
    save(g, g.samples(4))
    arrays = tensors.load(Path("saved.npz"))
    np.testing.assert_allclose(
        arrays["fc:weights"] * arrays["fc:scales"], np.eye(8, 3) * [1, 2, -4], atol=1e-6
    )


def kept_in_float(program):
    (method,) = binaries.inspect(program)["methods"]
    return {each["node"]: each["reason"][-4:] for each in method["fallbacks"]}


def test_precision_by_pattern_and_by_name():
    g = graph_of(chain)
    samples = g.samples(8)
    before = sqnr_of(save(g, samples), g.save(), samples)
    layers = json.loads(Path("saved.json").read_text())["layers"]
    assert list(layers) == ['/stem/"Conv"', "/body[0]/Conv", "/body[1]/Conv", "/head/Conv"]
    overrides = [{"nodes": "/body[*", "precision": "fp16"}]
    edit_encodings(
        "saved.json", {"overrides": overrides, "layers": layers | {"/body[1]/Conv": "fp32"}}
    )
    program = compile_for("host", g.save(), *REBUILD)
    assert kept_in_float(program) == {"/body[0]/Conv": "fp16", "/body[1]/Conv": "fp32"}
    assert sqnr_of(program, g.save(), samples) > before + 1


def test_file_written_by_hand():
    g = graph_of(lambda g: g.op("Add", g.input(3), g.input(3), name="sum"))
    ranges = {"x": [0, 2.55], "y": [0, 255], "sum": [-10, 500]}
    contents = {"format": "precast-encodings", "version": 1, "scheme": "w8a8"}
    contents["tensors"] = {name: {"range": ends} for name, ends in ranges.items()}
    Path("saved.json").write_text(json.dumps(contents), encoding="utf-8-sig")
    program = compile_for("host", g.save(), *REBUILD, "--integer-inputs", "--integer-outputs")
    (method,) = binaries.inspect(program)["methods"]
    found = [(port["scale"], port["zero_point"]) for port in method["inputs"] + method["outputs"]]
    np.testing.assert_allclose(found, [(0.01, 0), (1, 0), (2, 5)], rtol=1e-6)


@pytest.mark.parametrize(
    ("flags", "low", "high"),
    [
        (["--ranges", "minmax"], 40, 40),
        (["--ranges", "percentile", "--percentile", "99"], 2.4, 2.8),
        ([], 5, 38),
    ],
)
def test_range_methods_on_an_outlier(flags, low, high):
    """Of the positive half of a normal distribution, 99% lies below 2.58."""
    g = graph_of(lambda g: g.op("Tanh", g.input(100_000)))
    samples = g.samples(4)
    samples[0]["x"][0] = 40
    save(g, samples, *flags)
    assert low <= json.loads(Path("saved.json").read_text())["tensors"]["x"]["range"][1] <= high


def refuse(*mentions, model="model.onnx"):
    assert_refused(
        binaries.PRECAST, "compile", model, "-o", "out.precast", *REBUILD, mentions=mentions
    )


@pytest.mark.parametrize(
    ("changes", "mention"),
    [
        ({"version": 2}, "version 2"),
        ({"format": "other"}, "not a file of"),
        ({"scheme": "int8"}, "w8a8 w8a16"),
        ({"overides": []}, '"overides"'),
        ({"overrides": [{"nodes": "/neck/*", "precision": "w8"}]}, '"/neck/*"'),
        ({"layers": {"/neck/Conv": "w8"}}, '"/neck/Conv"'),
        ({"tensors": {"x": {"range": [1, -1]}}}, "[least, greatest]"),
        ({"tensors": {"z": {"range": [0, 1]}}}, 'no tensor "z"'),
        ({"group_size": 0}, "group_size"),
        ({"id": "1"}, "other encodings"),
    ],
)
def test_slip_is_named(changes, mention):
    g = graph_of(chain)
    save(g, g.samples(2))
    edit_encodings("saved.json", changes)
    refuse("saved.", mention)


def test_files_of_other_weights_and_damaged_files_are_refused():
    g = graph_of(chain)
    save(g, g.samples(2))
    refuse("other weights", "calibrate again", model=graph_of(chain, seed=1).save("retrained.onnx"))

    arrays = dict(tensors.load(Path("saved.npz")))
    tensors.save(Path("saved.npz"), arrays | {"/head/Conv:scales": np.zeros(16, np.float32)})
    refuse("/head/Conv:scales", "out of range")
    del arrays["/head/Conv:input_factors"]
    tensors.save(Path("saved.npz"), arrays)
    refuse("change the meaning")
    Path("saved.npz").unlink()
    refuse("saved.npz")
    Path("saved.json").write_text("[" * 100_000)
    refuse("nests")


def test_saving_does_not_replace_the_samples():
    g = graph_of(chain)
    tensors.save(Path("data.npz"), g.samples(1)[0])
    flags = ["--quantize", "w8a8", "--calibration", "data.npz", "--save-encodings", "data.json"]
    assert_refused(
        binaries.PRECAST, "compile", g.save(), "-o", "a.precast", *flags, mentions=["samples"]
    )


def test_name_with_a_control_character():
    g = graph_of(lambda g: g.same_conv(g.input(1, 8, 6, 6), 4, name="a\x1b[31m"))
    first = read_pair(save(g, g.samples(2)))
    assert read_pair(compile_for("host", "model.onnx", *REBUILD)) == first
