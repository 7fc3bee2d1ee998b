"""`--depfile`, as Ninja reads it."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import checks
import networks
from devkit import tensors
from devkit.binaries import PRECAST
from graphs import graph_of


def dependencies(*arguments):
    command = " ".join(f"'{each}'" for each in [PRECAST, "compile", *arguments]).replace("$", "$$")
    rule = f"rule r\n command = {command} -o $out --depfile out.d\n depfile = out.d\n deps = gcc\n"
    Path("build.ninja").write_text(f"{rule}build out.precast: r\n")
    subprocess.check_call(["ninja"])
    assert "no work" in subprocess.check_output(["ninja"], text=True)
    lines = subprocess.check_output(["ninja", "-t", "deps"], text=True).splitlines()
    return {os.path.relpath(line.strip()) for line in lines[1:] if line}


def test_it_lists_external_data_and_each_sample():
    g, name = graph_of(networks.resnet), "a b#$c:é"
    model = g.save(
        f"{name}.onnx", save_as_external_data=True, location="data.bin", size_threshold=0
    )
    tensors.save_samples(Path("samples/first"), g.samples(2))
    samples = {str(path) for path in Path("samples").rglob("*")}
    found = dependencies(
        model, "--quantize", "w8a8", "--calibration", "samples", "--save-encodings", "e.json"
    )
    assert found == {f"{name}.onnx", "data.bin", "samples", *samples}
    assert dependencies(model, "--encodings", "e.json") == {
        f"{name}.onnx",
        "data.bin",
        "e.json",
        "e.npz",
    }


def test_it_lists_the_files_of_an_input_list():
    g = graph_of(networks.resnet)
    np.save("one.npy", g.samples(1)[0]["x"])
    Path("list.txt").write_text("one.npy\n")
    found = dependencies(g.save(), "--quantize", "w8", "--calibration", "list.txt")
    assert found == {"model.onnx", "list.txt", "one.npy"}


@pytest.mark.parametrize(
    ("model", "depfile", "words"),
    [
        ("model.onnx", "model.onnx", "would replace"),
        ("a\nb.onnx", "out.d", "cannot name"),
        ("model.onnx", "absent/out.d", "absent"),
    ],
)
def test_what_cannot_be_written_is_refused(model, depfile, words):
    command = [PRECAST, "compile", graph_of(networks.resnet).save(model), "-o", "out.precast"]
    checks.assert_refused(*command, "--depfile", depfile, mentions=[words])


def test_make_goes_on_after_a_sample_is_deleted():
    g = graph_of(networks.resnet)
    flags = " ".join(map(str, checks.calibration_flags(g.samples(3))))
    recipe = f"{PRECAST} compile {g.save()} -o $@ --depfile out.d {flags}"
    Path("Makefile").write_text(f"out.precast:\n\t{recipe}\n-include out.d\n")
    assert "over 3 calibration" in subprocess.check_output(["make"], text=True)
    assert "up to date" in subprocess.check_output(["make"], text=True)
    Path("calibration/0001.npz").unlink()
    assert "over 2 calibration" in subprocess.check_output(["make"], text=True)


def test_it_lists_encodings_that_are_saved_in_place():
    g = graph_of(networks.resnet)
    saving = ["--save-encodings", "e.json"]
    checks.compile_for("portable", g.save(), *checks.calibration_flags(g.samples(2)), *saving)
    checks.compile_for("portable", g.save(), "--encodings", "e.json", *saving, "--depfile", "out.d")
    assert {"e.json", "e.npz"} <= set(Path("out.d").read_text().split())
