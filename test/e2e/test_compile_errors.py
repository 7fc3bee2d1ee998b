"""A compile that cannot be done gives one message and status 1, and keeps the earlier output."""

from pathlib import Path

import numpy as np
import onnx
import pytest

import networks
from checks import assert_refused, calibration_flags
from devkit import binaries, tensors
from graphs import CUSTOM_DOMAIN, Graph, graph_of


@pytest.fixture(autouse=True)
def _earlier_output(_work_in_a_scratch_directory):
    Path("out.precast").write_text("an earlier program")
    Path("out.weights").write_text("its weights")


@pytest.fixture
def graph():
    return graph_of(
        lambda g: networks.classifier_head(g, g.conv(g.input(1, 3, 8, 9, name="pixels"), 16))
    )


def assert_compile_refused(model, *flags, mentions):
    command = [binaries.PRECAST, "compile", model, "-o", "out.precast", *flags]
    return assert_refused(*command, mentions=mentions)


def test_missing_model():
    assert_compile_refused("absent.onnx", mentions=["absent.onnx"])


def test_folder_as_model():
    Path("folder.onnx").mkdir()
    assert_compile_refused("folder.onnx", mentions=["folder.onnx"])


@pytest.mark.parametrize("share_kept", [0, 0.01, 0.5, 0.99])
def test_cut_model(graph, share_kept):
    model = graph.save()
    whole = model.read_bytes()
    model.write_bytes(whole[: int(len(whole) * share_kept)])
    assert_compile_refused(model, mentions=[model])


@pytest.mark.parametrize(
    "contents", [b"<html>Not Found</html>\n", b"PK\x03\x04" + bytes(range(256))]
)
def test_foreign_model(contents):
    Path("foreign.onnx").write_bytes(contents)
    assert_compile_refused("foreign.onnx", mentions=["foreign.onnx"])


@pytest.mark.parametrize(
    "damage", [Path.unlink, lambda path: path.write_bytes(bytes(100))], ids=["missing", "cut"]
)
def test_damaged_external_data(graph, damage):
    model = graph.save(save_as_external_data=True, location="tensors.data")
    damage(Path("tensors.data"))
    assert_compile_refused(model, mentions=["tensors.data"])


def test_external_data_outside_the_models_folder(graph):
    model = onnx.load(
        graph.save(save_as_external_data=True, location="tensors.data"), load_external_data=False
    )
    for tensor in model.graph.initializer:
        for entry in tensor.external_data:
            if entry.key == "location":
                entry.value = "../tensors.data"
    Path("inner").mkdir()
    Path("inner/model.onnx").write_bytes(model.SerializeToString())
    assert_compile_refused("inner/model.onnx", mentions=["../tensors.data"])


def test_all_unsupported_ops_are_listed_together():
    g = Graph()
    x = g.op("Frobnicate", g.input(4), domain=CUSTOM_DOMAIN, name="/stem/first")
    x = g.op(
        "Quibble", g.op("Relu", x, name="/body/fine"), domain=CUSTOM_DOMAIN, name="/body/second"
    )
    g.output(g.op("Frobnicate", x, domain=CUSTOM_DOMAIN, name="/head/third"), name="y", like="x")
    unsupported = ["Frobnicate", "Quibble", "/stem/first", "/body/second", "/head/third"]
    assert "/body/fine" not in assert_compile_refused(g.save(), mentions=unsupported)


def test_familiar_op_name_in_a_foreign_domain():
    g = Graph()
    g.output(g.op("Relu", g.input(4), domain=CUSTOM_DOMAIN, name="impostor"), like="x")
    assert_compile_refused(g.save(), mentions=["impostor", CUSTOM_DOMAIN])


def test_operands_that_do_not_fit():
    g = Graph()
    g.output(g.op("Add", g.input(2, 13), g.input(2, 17), name="mismatch"), like="x")
    assert_compile_refused(g.save(), mentions=["mismatch", 13, 17])


def test_dimension_left_open():
    g = graph_of(lambda g: g.op("Relu", g.input(1, 4, declared_shape=["batch", 4])))
    assert_compile_refused(g.save(), mentions=["batch", "--dim"])


def test_dimension_that_the_model_lacks(graph):
    assert_compile_refused(graph.save(), "--dim", "bacth=1", mentions=["bacth"])


@pytest.mark.parametrize("shape", [(2**32, 2**32), (2**31, 2**31), (3, 2**62)])
def test_input_whose_size_wraps_64_bits(shape):
    g = graph_of(lambda g: g.op("Relu", g.input(*shape, name="vast")))
    assert_compile_refused(g.save(), mentions=["vast"])


@pytest.mark.parametrize("extent", [2**16, 2**32])
def test_constant_whose_size_wraps_to_that_of_its_data(extent):
    g = Graph()
    g.output(g.op("Add", g.input(1), g.constant([])), like="x")
    model = onnx.load(g.save())
    (constant,) = model.graph.initializer
    constant.dims[:] = [extent, extent]
    onnx.save(model, "model.onnx")
    assert_compile_refused("model.onnx", mentions=[constant.name])


def test_output_folder_that_does_not_exist(graph):
    command = [binaries.PRECAST, "compile", graph.save(), "-o", "absent/out.precast"]
    assert_refused(*command, mentions=["absent/out."])


def test_missing_calibration_folder(graph):
    assert_compile_refused(graph.save(), *binaries.int8_flags("absent"), mentions=["absent"])


def test_empty_calibration_folder(graph):
    assert_compile_refused(graph.save(), *calibration_flags([]), mentions=["calibration"])


@pytest.mark.parametrize(
    "sample",
    [
        pytest.param({"picture": np.zeros((1, 3, 8, 9), np.float32)}, id="name"),
        pytest.param({"pixels": np.zeros((1, 8, 9, 3), np.float32)}, id="shape"),
        pytest.param({"pixels": np.zeros((1, 3, 8, 9), np.int32)}, id="type"),
        pytest.param({"pixels": np.full((1, 3, 8, 9), np.nan, np.float32)}, id="nan"),
    ],
)
def test_wrong_calibration_sample_is_named(graph, sample):
    flags = calibration_flags(graph.samples(3))
    tensors.save(Path("calibration/odd_one.npz"), sample)
    assert_compile_refused(graph.save(), *flags, mentions=["odd_one.npz"])


@pytest.mark.parametrize(
    ("flags", "meant"),
    [
        (["--dim", "bacth=1"], "batch"),
        (["--dim", "batch=1", "--output", "/haed/Relu:0"], "/head/Relu:0"),
        (["--dim", "batch=1", "--pin", "/head/relu=cpu"], "/head/Relu"),
        (["--dim", "batch=1", "--pin", "*=portabel"], "portable"),
        (["--dim", "batch=1", "--state", "pixel=y"], "pixels"),
        (["--dim", "batch=1", "--delegate", "qnn", "--soc", "SN8650"], "SM8650"),
        (["--dim", "batch=1", "--quantize", "w8a8", "--calibration", "froward=a"], "forward"),
    ],
)
def test_a_mistyped_name_gets_a_suggestion(flags, meant):
    g = Graph()
    x = g.input(1, 4, name="pixels", declared_shape=["batch", 4])
    g.output(g.op("Neg", g.op("Relu", x, name="/head/Relu")), "y")
    assert_compile_refused(g.save(), *flags, mentions=[f"did you mean {meant}?"])
