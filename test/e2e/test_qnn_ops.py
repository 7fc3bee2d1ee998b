"""Each op, type and rank of the qnn delegate's table, on the simulator and Qualcomm's emulator.

With `-rP`, pytest shows how far apart the two are.
"""

import re
from pathlib import Path

import numpy as np
import pytest

import checks
from checks import needs_qualcomm
from devkit import binaries, checkout, qualcomm, tensors
from qnn_cases import CASES, FIXED, PLAIN, build_case

# What is left of an integer's exactness is the fp16 of a cast.
MIN_SQNR_DB = dict.fromkeys(PLAIN, 120) | {
    "float32": 50,
    "ufixed8": 28,
    "sfixed8": 28,
    "ufixed16": 55,
    "sfixed16": 55,
}
RESPELLED = {"HardSwish": ["ElementWiseNeuron"], "ReluMinMax": ["ElementWiseMaximum"]}


def read_table(soc):
    """Each op and type, with its ranks."""
    listing = checks.invoke(binaries.PRECAST, "operators", "--delegate", "qnn", "--soc", soc)
    rows = re.findall(r"^\| (\w+) \| (.*) \| (\d) to (\d) \|$", listing.stdout, re.MULTILINE)
    return [
        (op, type_name, range(int(low), int(high) + 1))
        for op, types, low, high in rows
        for type_name in types.split(", ")
    ]


TABLE = [pytest.param(*row, id=f"{row[0]}-{row[1]}") for row in read_table("SM8650")]


def delegate(case, *flags):
    flags = [*checks.QNN, "--require-full-delegation", "--emit-qdq", "qdq.onnx", *flags]
    program = checks.compile_for("portable", case.save(), *flags)
    return binaries.run_each(program, case.feeds, "--qnn-driver", "sim")


def measure(actual, expected, case):
    """The SQNR of all outputs, and the greatest difference in steps of an encoding."""
    assert actual.keys() == expected.keys()
    steps = [
        np.abs(actual[name] - expected[name]).max() / case.steps[name]
        for name in expected
        if name in case.steps
    ]
    joined = [
        np.concatenate([each[name].ravel() for name in expected]) for each in (expected, actual)
    ]
    return tensors.sqnr_db(*joined), round(max(steps, default=0))


def test_the_docs_have_the_table():
    page = (checkout.ROOT / "docs/qnn-ops.md").read_text()
    assert checks.invoke(binaries.PRECAST, "operators", "--delegate", "qnn").stdout in page


def test_every_op_has_a_case():
    assert {each.values[0] for each in TABLE} == CASES.keys()


@pytest.mark.parametrize(("op", "type_name", "ranks"), TABLE)
def test_simulator_against_onnx_runtime(op, type_name, ranks):
    case = build_case(op, type_name, ranks)
    simulated = delegate(case)
    expected = checks.expected_outputs(Path("model.onnx"), case.feeds)
    sqnr_db, steps = measure(simulated, expected, case)
    assert steps <= 1
    assert sqnr_db >= (35 if type_name in FIXED else 120)


@needs_qualcomm
@pytest.mark.parametrize(("op", "type_name", "ranks"), TABLE)
def test_emulator_against_simulator(op, type_name, ranks):
    case = build_case(op, type_name, ranks)
    simulated = delegate(case)
    emulator = qualcomm.Emulator(Path("qdq.onnx"))
    (nodes,) = emulator.graphs
    assert {node.type for node in nodes} & {op, *RESPELLED.get(op, [])}
    # The plug-in also accepts a quantized op by running it in fp16.
    assert type_name not in FIXED or all(node.type == "Quantize" for node in nodes if node.is_float)

    sqnr_db, steps = measure(emulator.run_each(case.feeds), simulated, case)
    print(f"difference: {op} {type_name} {sqnr_db:.0f} dB, {steps} steps")
    assert sqnr_db >= MIN_SQNR_DB[type_name]
