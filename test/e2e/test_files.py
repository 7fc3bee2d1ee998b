"""What goes into a compile and what comes out: external data, dimensions, the two files."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import checks
import networks
from checks import assert_close, assert_refused, expected_outputs
from devkit import binaries, tensors
from graphs import graph_of


def contents(program):
    return program.read_bytes(), program.with_suffix(".weights").read_bytes()


@pytest.mark.parametrize("mode", ["float", "portable", "int8", "qnn"])
def test_two_compiles_give_the_same_bytes(mode):
    g = graph_of(networks.resnet)
    int8 = checks.calibration_flags(g.samples(6))
    flags = {
        "float": [],
        "portable": ["--target", "portable"],
        "int8": int8,
        "qnn": [*int8, *checks.QNN],
    }[mode]
    programs = []
    # Different folders, so that a path that leaks into the output shows.
    for folder in (Path("first"), Path("second")):
        folder.mkdir()
        model = g.save(folder / "model.onnx")
        programs.append(binaries.compile_model(model, folder / "model.precast", *flags))
    assert contents(programs[0]) == contents(programs[1])


@pytest.mark.parametrize("one_file", [True, False])
def test_external_data_is_found_beside_the_model(one_file):
    g = graph_of(networks.resnet)
    Path("elsewhere").mkdir()
    options = {"all_tensors_to_one_file": one_file, "size_threshold": 128}
    model = g.save("elsewhere/model.onnx", save_as_external_data=True, **options)
    assert len(list(model.parent.iterdir())) > 1
    program = checks.compile_for("host", model)
    samples = g.samples(1)
    assert_close(binaries.run_each(program, samples), expected_outputs(g.save(), samples))


def test_program_and_weights_suffice_wherever_they_are_moved():
    g = graph_of(networks.mobilenet)
    Path("built").mkdir()
    model, samples = g.save(), g.samples(1)
    expected = expected_outputs(model, samples)
    binaries.compile_model(model, Path("built/model.precast"))
    model.unlink()
    for name in ("model.precast", "model.weights"):
        shutil.copy(Path("built", name), name)
    shutil.rmtree("built")
    assert_close(binaries.run_each(Path("model.precast"), samples), expected)


def test_compiling_again_replaces_both_files_and_leaves_no_others():
    for seed in (1, 2):
        g = graph_of(networks.mobilenet, seed=seed)
        program = binaries.compile_model(g.save(), Path("model.precast"))
    assert {path.name for path in Path().iterdir()} == {
        "model.onnx",
        "model.precast",
        "model.weights",
    }
    samples = g.samples(1)
    assert_close(binaries.run_each(program, samples), expected_outputs(g.save(), samples))


def test_named_dimensions_are_set_by_flags():
    def build(g):
        x = g.input(3, 4, 9, 6, declared_shape=["batch", 4, "height", 6])
        return g.op("Flatten", g.same_conv(x, 5))

    checks.assert_float_results(graph_of(build), flags=["--dim", "batch=3", "--dim", "height=9"])


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_one_sample_goes_in_and_out_unstacked(save):
    g = graph_of(networks.two_inputs_three_outputs)
    model, (sample,) = g.save(), g.samples(1)
    # In another order than the model's, as inputs are matched by name.
    save("inputs.npz", **dict(reversed(sample.items())))
    program = checks.compile_for("host", model)
    command = [binaries.PRECAST_RUN, program, "--inputs", "inputs.npz", "--outputs", "outputs.npz"]
    result = checks.invoke(*command)
    assert result.returncode == 0, result.stderr
    actual = tensors.stack([tensors.load(Path("outputs.npz"))])
    assert_close(actual, expected_outputs(model, [sample]))


def test_external_data_of_the_model_is_not_replaced():
    g = graph_of(lambda g: g.linear(g.input(1, 64), 64))
    model = g.save(save_as_external_data=True, location="model.weights")
    command = [binaries.PRECAST, "compile", model, "-o", "model.precast"]
    assert_refused(*command, mentions=["model.weights"])


def test_programs_that_differ_only_in_extension_keep_their_own_weights():
    for seed, name in enumerate(["net.a", "net.b"]):
        g = graph_of(lambda g: g.linear(g.input(1, 8), 8), seed=seed)
        binaries.compile_model(g.save(), Path(name))
    assert Path("net.a.weights").read_bytes() != Path("net.b.weights").read_bytes()
    assert binaries.inspect(Path("net.a"))["ops"]["cpu"] == 1


def test_pipe_is_not_replaced_by_a_program():
    os.mkfifo("pipe")
    model = graph_of(lambda g: g.op("Relu", g.input(4))).save()
    assert_refused(binaries.PRECAST, "compile", model, "-o", "pipe", mentions=["regular file"])


def test_cut_at_a_named_tensor_drops_what_follows():
    def build(g):
        inner = g.op("Relu", g.input(2, 3), name="inner")
        return g.op("NonZero", g.op("Add", inner, g.input(2, 3)))

    g = graph_of(build)
    program = binaries.compile_model(g.save(), Path("cut.precast"), "--output", "inner:0")
    x = g.samples(1)[0]["x"]
    assert_close(binaries.run(program, {"x": x}), {"inner:0": np.maximum(x, 0)})
    command = [binaries.PRECAST, "compile", g.save(), "-o", program, "--output", "absent"]
    assert_refused(*command, mentions=["absent"])
