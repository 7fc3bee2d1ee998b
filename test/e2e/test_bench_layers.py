"""How the benchmark counts multiplies, shares time among layers, and writes its peak loops."""

import re
import subprocess

import onnx
import pytest

from devkit.bench.layers import peak, report
from devkit.bench.layers.attribution import Instruction, Layer, find_layers
from devkit.bench.layers.measure import Profile
from devkit.bench.layers.nodes import Node, describe_nodes
from devkit.bench.layers.sequences import ARCHITECTURES, write_loops


def describe(op, left, right):
    model = onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["": 20]>
        net (float[{left}] a, float[{right}] b) => (int64 size) {{
            [node] c = {op}(a, b)
            size = Size(c)
        }}""")
    return describe_nodes(model)["node"]


@pytest.mark.parametrize(
    ("op", "left", "right", "multiplies"),
    [
        # ResNet's first layer.
        ("Conv<strides=[2,2], pads=[3,3,3,3]>", "1,3,224,224", "64,3,7,7", 118_013_952),
        ("Conv<group=10>", "1,10,12,12", "10,1,3,3", 9000),
        ("MatMul", "2,3,5,7", "7,11", 2310),
        ("MatMul", "5,7", "2,7,11", 770),
        ("Gemm<transB=1>", "2,3", "5,3", 30),
        ("Gemm<transA=1>", "3,2", "3,5", 30),
        ("Mul", "3,2", "3,2", 0),
    ],
)
def test_multiplies(op, left, right, multiplies):
    assert describe(op, left, right).multiplies == multiplies


def test_open_shape_is_not_counted_as_nothing():
    with pytest.raises(ValueError, match='the shape of "a" is not fixed'):
        describe("MatMul", "N,3", "3,5")


NODES = {
    "a": Node("Conv", "small", 100),
    "relu": Node("Relu", "4x4"),
    "b": Node("Conv", "small", 100),
    "c": Node("MatMul", "large", 1000),
}


def layers(*instructions):
    return find_layers([Instruction(names.split(), ms) for names, ms in instructions], NODES)


def test_node_counts_once_and_alike_layers_share_a_row():
    assert layers(("a", 1), ("a relu", 2), ("b", 4), ("relu", 8), ("c", 16), ("", 32)) == [
        Layer("Conv small", "a", count=2, ms=7, multiplies=200),
        Layer("Relu -> 4x4", "relu", count=1, ms=8, multiplies=0),
        Layer("MatMul large", "c", count=1, ms=16, multiplies=1000),
        Layer("(from no node)", "", count=1, ms=32, multiplies=0),
    ]


def test_nodes_that_share_instructions_are_one_layer():
    assert layers(("a", 1), ("c b", 2), ("a b", 4)) == [
        Layer("Conv small; Conv small; MatMul large", "a", count=1, ms=7, multiplies=1200)
    ]


def test_node_in_no_instruction_is_shown_without_a_share():
    *_, missing = layers(("a", 1), ("b", 1))
    assert missing == Layer("MatMul large (in no instruction)", "c", 1, ms=0, multiplies=1000)
    assert missing.share_of(1e9) is None


def test_table_puts_the_worst_loss_first():
    rows = [Layer("long", "a", 1, 10.0, 9_000_000), Layer("wasteful", "b", 3, 4.0, 1_000_000)]
    table = report.layer_table(Profile("net", "fp32", peak_rate=1e9, layers=rows))
    assert [line.replace("|", " ").split() for line in table.splitlines()[-3:]] == [
        ["wasteful", "b", "3", "4.000", "1.0", "25%", "3.000"],
        ["long", "a", "1", "10.000", "9.0", "90%", "1.000"],
        ["All", "4", "14.000", "10.0", "71%", "4.000"],
    ]


def test_peak_is_the_best_of_its_own_precision():
    fmla, smlal, sdot, _ = ARCHITECTURES["aarch64"].sequences
    rates = {fmla: 5.0, smlal: 4.0, sdot: 16.0}
    assert (peak.best_rate(rates, "fp32"), peak.best_rate(rates, "int8")) == (5, 16)


@pytest.mark.parametrize(
    ("machine", "sequence"),
    [
        pytest.param(machine, sequence, id=sequence.name)
        for machine, architecture in ARCHITECTURES.items()
        for sequence in architecture.sequences
    ],
)
def test_loop_runs_its_sequence_once_on_each_accumulator(machine, sequence):
    architecture = ARCHITECTURES[machine]
    command = [peak.COMPILER, f"--target={machine}-linux-gnu", "-O2", "-S", "-xc", "-", "-o-"]
    source = write_loops(architecture, [sequence])
    assembly = subprocess.check_output(command, input=source, text=True)
    for mnemonic in sequence.name.split(",")[0].split(" + "):
        operands = re.findall(rf"\b{mnemonic}\s+(.+)", assembly)
        assert len(operands) == architecture.accumulators
    # The last instruction is the one that accumulates.
    assert len(set(operands)) == architecture.accumulators
