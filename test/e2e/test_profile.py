"""`precast-run --profile` and `--trace`."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from checks import QNN, assert_refused, calibration_flags, compile_for, invoke
from devkit import binaries, tensors
from graphs import Graph

AWKWARD_NAME = 'a "b"\\\n\x1b[0m é'


@pytest.fixture
def program():
    """A large convolution in generated code, and then a small portable op."""
    graph = Graph()
    features = graph.same_conv(graph.input(1, 64, 64, 64), 64, name="heavy")
    mean = graph.op("GlobalAveragePool", features)
    graph.output(graph.op("CumSum", mean, graph.constant(1, np.int64), name=AWKWARD_NAME))
    return compile_for("host", graph.save())


def test_time_goes_to_the_node_that_took_it(program):
    profile = binaries.profile(program, "--bench", 9)
    rows = profile["instructions"]
    slowest = max(rows, key=lambda row: row["ms"])
    assert "heavy" in slowest["source"]
    assert slowest["backend"] == "cpu"
    (portable,) = (row for row in rows if row["backend"] == "portable")
    assert (portable["source"], portable["op"], portable["calls"]) == (AWKWARD_NAME, "cum_sum", 1)
    assert profile["runs"] == 9
    assert sum(row["ms"] for row in rows) == pytest.approx(profile["total_ms"])
    assert profile["backends"]["portable"]["ms"] == portable["ms"]
    assert sum(each["share"] for each in profile["backends"].values()) == pytest.approx(1)


def test_table_has_one_line_for_each_instruction(program):
    table = invoke(binaries.PRECAST_RUN, program, "--profile", "--outputs", "out.npz").stdout
    _, *rows = table.split("\n\n")[0].split("\n")
    assert len(rows) == len(binaries.profile(program)["instructions"])
    assert "heavy" in rows[0]
    assert "\x1b" not in table


def test_trace(program):
    assert invoke(binaries.PRECAST_RUN, program, "--trace", "trace.json").returncode == 0
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    assert {event["ph"] for event in events} == {"X"}
    assert [event["name"] for event in events if event["cat"] == "portable"] == [AWKWARD_NAME]
    for event, following in pairwise(events):
        assert event["ts"] + event["dur"] == pytest.approx(following["ts"])


def test_trace_that_cannot_be_written(program):
    assert_refused(
        binaries.PRECAST_RUN, program, "--trace", "absent/trace.json", mentions=["absent/trace"]
    )


def test_trips_of_a_loop_add_up():
    program = binaries.compile_model(Path(__file__).with_name("accumulate.mlir"), Path("a.precast"))
    inputs = tensors.save(Path("in.npz"), {"x": np.ones((2, 4), np.float32), "times": np.int64(7)})
    rows = binaries.profile(program, "--inputs", inputs)["instructions"]
    assert sorted(row["calls"] for row in rows if row["op"] == "add") == [1, 6]
    assert {row["backend"] for row in rows} == {"portable", "runtime"}


def test_qnn_partition_is_named_for_its_backend():
    graph = Graph()
    graph.output(graph.same_conv(graph.input(1, 4, 8, 8), 4))
    program = compile_for("host", graph.save(), *calibration_flags(graph.samples(2)), *QNN)
    assert "qnn" in binaries.profile(program)["backends"]
