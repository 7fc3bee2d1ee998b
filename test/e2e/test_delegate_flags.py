"""What `precast compile` tells a delegate, its QDQ model, and what `inspect` shows."""

import json
import subprocess
from pathlib import Path

import onnx
import pytest

import checks
from checks import QNN, assert_close, assert_refused
from devkit import binaries, checkout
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


def compile_with_data(data):
    """A program whose qnn delegate has these bytes in the weights file."""
    text = checks.invoke(*compile_command("--soc", "SM8550,SM8650", "--print-ir-after", "plan"))
    attribute = f'{{data = dense<"0x{data.hex()}"> : tensor<{len(data)}xi8>}}'
    Path("edited.mlir").write_text(text.stdout.replace('@qnn0 "qnn"', f'@qnn0 "qnn" {attribute}'))
    return [binaries.PRECAST, "compile", "edited.mlir", "-o", "edited.precast"]


def test_inspect_shows_contexts_without_qualcomms_libraries():
    context = {"soc": "SM8650", "sdk_version": "2.51.0", "vtcm_mb": 4, "finalization_level": 3}
    Path("stored.json").write_text(json.dumps({"contexts": [context | {"model": [1, 2, 3]}]}))
    schema = checkout.ROOT / "runtime/schema/qnn.fbs"
    root = ["--root-type", "precast.schema.qnn.Contexts"]
    subprocess.run(["flatc", "--binary", *root, schema, "stored.json"], check=True)
    data = Path("stored.bin").read_bytes()
    # flatc writes the identifier of the schema's own root.
    assert_refused(*compile_with_data(data), mentions=["contexts", "damaged"])
    subprocess.run(compile_with_data(data[:4] + b"PQNC" + data[8:]), check=True)

    (delegate,) = binaries.inspect(Path("edited.precast"))["delegates"]
    assert delegate["socs"] == ["SM8550", "SM8650"]
    assert delegate["contexts"] == [context | {"bytes": 3}]
    assert delegate["data_bytes"] == len(data)
    details = checks.invoke(binaries.PRECAST, "inspect", "edited.precast").stdout
    assert "SM8650: 3 bytes, SDK 2.51.0, 4 MB of VTCM, finalization level 3" in details
