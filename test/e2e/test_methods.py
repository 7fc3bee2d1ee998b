"""`NAME=MODEL`: several methods in one program."""

from pathlib import Path

import numpy as np
import pytest

import checks
from devkit import binaries, tensors
from devkit.binaries import PRECAST
from graphs import graph_of

MODELS = ["embed=embed.onnx", "score=score.onnx"]
COMPILE = [PRECAST, "compile", *MODELS, "-o", "model.precast"]


@pytest.fixture
def graphs():
    """Two models that start with the same layers, and whose nodes have the same names."""

    def trunk(g):
        return g.linear(g.op("Relu", g.linear(g.input(4, 128), 128)), 128)

    embed = graph_of(lambda g: g.op("Tanh", trunk(g)))
    score = graph_of(lambda g: g.linear(g.op("Relu", trunk(g)), 3))
    embed.save("embed.onnx")
    score.save("score.onnx")
    return {"embed": embed, "score": score}


def compile_both(*flags):
    result = checks.invoke(*COMPILE, *flags)
    assert result.returncode == 0, result.stderr
    return Path("model.precast")


def calibration_flags(graphs):
    flags = []
    for name, g in graphs.items():
        flags += ["--calibration", f"{name}={tensors.save_samples(Path(name), g.samples(16))}"]
    return flags


def test_each_method_gives_what_its_model_does(graphs):
    program = compile_both()
    assert [each["name"] for each in binaries.inspect(program)["methods"]] == list(graphs)
    for name, g in graphs.items():
        samples = g.samples(2)
        actual = binaries.run_each(program, samples, "--method", name)
        checks.assert_close(actual, checks.expected_outputs(f"{name}.onnx", samples))


@pytest.mark.parametrize(("scheme", "min_db"), [(None, 100), ("w8a8", 22), ("w4", 12)])
def test_common_weights_are_stored_once(graphs, scheme, min_db):
    quantize = ["--quantize", scheme] if scheme else []
    program = compile_both(*quantize, *(calibration_flags(graphs) if scheme else []))
    samples = ["--calibration", "score"] if scheme else []
    alone = binaries.compile_model("score.onnx", "alone.precast", *quantize, *samples)
    assert (
        binaries.inspect(program)["weights_bytes"] < 1.2 * binaries.inspect(alone)["weights_bytes"]
    )
    for name, g in graphs.items():
        samples = g.samples(2)
        actual = binaries.run_each(program, samples, "--method", name)
        checks.assert_near(actual, checks.expected_outputs(f"{name}.onnx", samples), min_db)


def test_encodings_name_the_method_of_each_node(graphs):
    flags = ["--quantize", "w8a8", *calibration_flags(graphs), "--save-encodings", "saved.json"]
    first = compile_both(*flags).read_bytes()
    text = Path("saved.json").read_text()
    assert '"embed/Gemm0"' in text
    assert '"score/Gemm0"' in text
    assert compile_both("--encodings", "saved.json").read_bytes() == first


def test_min_sqnr_holds_for_each_method(graphs):
    program = compile_both(*calibration_flags(graphs), "--min-sqnr", 50)
    for name, g in graphs.items():
        samples = g.samples(4)
        actual = binaries.run_each(program, samples, "--method", name)
        checks.assert_near(actual, checks.expected_outputs(f"{name}.onnx", samples), 47)


def test_compare_takes_the_method_by_name(graphs):
    program = compile_both("--quantize", "w8a8", *calibration_flags(graphs))
    (output,) = checks.compare("score=score.onnx", program, "score")["outputs"]
    assert 22 < output["sqnr_db"] < 60
    command = [PRECAST, "compare", "score.onnx", program, "--inputs", "score"]
    checks.assert_refused(*command, mentions=["METHOD=MODEL", "embed", "score"])


def test_a_dim_applies_to_the_models_that_have_it_or_to_one():
    def save(name, symbol):
        graph_of(lambda g: g.op("Neg", g.input(2, declared_shape=[symbol]))).save(name)

    save("n.onnx", "n")
    save("m.onnx", "m")
    models = ["many=n.onnx", "one=n.onnx", "other=m.onnx"]
    dims = ["--dim", "n=4", "--dim", "one/n=1", "--dim", "m=2,3"]
    command = [PRECAST, "compile", *models, "-o", "model.precast", *dims]
    assert checks.invoke(*command).returncode == 0
    many, one, other = binaries.inspect("model.precast")["methods"]
    assert (many["inputs"][0]["shape"], one["inputs"][0]["shape"]) == ([4], [1])
    assert other["inputs"][0]["shape"][0]["values"] == [2, 3]
    checks.assert_refused(*command, "--dim", "k=1", mentions=['"k"', "no model"])
    checks.assert_refused(*command, "--dim", "other/n=1", mentions=['"other/n"', "no model"])


def test_output_cuts_one_method(graphs):
    embed, score = binaries.inspect(compile_both("--output", "score/Gemm0:0"))["methods"]
    assert [each["outputs"][0]["name"] for each in (embed, score)] == ["Tanh3:0", "Gemm0:0"]
    checks.assert_refused(*COMPILE, "--output", "Gemm0:0", mentions=["METHOD/TENSOR"])


def test_a_file_whose_name_has_an_equals_sign_is_a_path():
    graph_of(lambda g: g.op("Neg", g.input(2))).save("epoch=3.onnx")
    program = binaries.compile_model("epoch=3.onnx", "model.precast")
    (result,) = binaries.run(program, {"x": np.ones(2, np.float32)}, "--method", "forward").values()
    assert result.tolist() == [-1, -1]


@pytest.mark.parametrize(
    ("flags", "mentions"),
    [
        (["--quantize", "w8a8", "--calibration", "embed=embed"], ["--calibration score=PATH"]),
        (["--quantize", "w8", "--calibration", "embde=embed"], ['"embde"', "not a method"]),
        (["--emit-qdq", "out.onnx", "--delegate", "qnn"], ["only one model"]),
    ],
)
def test_refusals(graphs, flags, mentions):
    calibration_flags(graphs)
    checks.assert_refused(*COMPILE, *flags, mentions=mentions)


def test_an_error_names_its_model_and_no_model_is_replaced(graphs):
    command = [PRECAST, "compile", *MODELS, "-o"]
    checks.assert_refused(*command, "score.onnx", mentions=["a file of the model"])
    graph_of(lambda g: g.op("Neg", g.input(2, declared_shape=["n"]))).save("score.onnx")
    checks.assert_refused(*command, "model.precast", mentions=["--dim n=N", "score=score.onnx"])
