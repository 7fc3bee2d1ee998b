"""What `precast compile` tells a delegate, and the QDQ model that it writes beside a program."""

from pathlib import Path

import onnx
import pytest

import checks
from checks import QNN, assert_close, assert_refused
from devkit import binaries
from graphs import graph_of


def small_network():
    return graph_of(lambda g: g.op("Relu", g.same_conv(g.input(1, 3, 6, 6), 4)))


def compile_command(*flags):
    return [binaries.PRECAST, "compile", small_network().save(), "-o", "out.precast", *QNN, *flags]


def test_flags_reach_the_delegate():
    flags = "--soc SM8550,SM8650 --soc SM8750 --qnn-context --qnn-vtcm-mb 4 --qnn-libs a=b"
    flags += " --qnn-finalization-level 3 --delegate-option x=1=2 --delegate-option y="
    result = checks.invoke(*compile_command(*flags.split(), "--print-ir-after", "import"))
    assert (
        '#graph.backend<"qnn", "SM8550,SM8650,SM8750", {context = "true", '
        '"finalization-level" = "3", libs = "a=b", "vtcm-mb" = "4", x = "1=2", y = ""}>'
    ) in result.stdout


def test_qdq_model_means_what_the_source_does():
    assert checks.invoke(*compile_command("--emit-qdq", "qdq.onnx")).returncode == 0
    onnx.checker.check_model("qdq.onnx")
    samples = small_network().samples(2)
    assert_close(
        checks.expected_outputs(Path("qdq.onnx"), samples),
        checks.expected_outputs(Path("model.onnx"), samples),
    )


def test_failed_compile_leaves_the_earlier_qdq_model():
    Path("qdq.onnx").write_text("earlier")
    assert_refused(*compile_command("--emit-qdq", "qdq.onnx", "--max-ram", "1"), mentions=["RAM"])


@pytest.mark.parametrize(
    ("path", "victim"),
    [("model.onnx", "a file of the model"), ("./out.weights", "another output")],
)
def test_qdq_model_replaces_no_other_file(path, victim):
    assert_refused(*compile_command("--emit-qdq", path), mentions=[victim])
