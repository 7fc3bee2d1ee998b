"""Where ops go beside a delegate: costs, pins, full delegation, and the CPU alternative."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

import checks
import error_bounds
import networks
from checks import QNN, assert_close, assert_near, assert_refused, assert_same_bits
from devkit import binaries, tensors
from graphs import graph_of
from random_graphs import RandomGraph

FULLY = "--require-full-delegation"
ALTERNATIVE = "--cpu-alternative"
SIMULATOR = ["--qnn-driver", "sim"]
PINNED = "it is pinned to cpu"


def three_layers(g):
    x = g.input(1, 3, 8, 8)
    for name in ["body/0", "body/1", "head[0]"]:
        x = g.op("Sigmoid", g.same_conv(x, 8, name=f"{name}/conv"), name=f"{name}/gate")
    return x


def compile_and_check(g, *flags, quantized=False):
    """Gives what `inspect` says, once the results are near ONNX Runtime's."""
    model, samples = g.save(), g.samples(4)
    flags = [*flags, *(checks.calibration_flags(samples) if quantized else [])]
    program = checks.compile_for("host", model, *flags)
    actual = binaries.run_each(program, samples, *SIMULATOR)
    assert_near(actual, checks.expected_outputs(model, samples), 25)
    return binaries.inspect(program)


def get_reasons(report, backend="qnn"):
    """For each node, less the conversions and transposes that carry its name."""
    return {
        each["node"]: each["reason"]
        for each in report["methods"][0]["fallbacks"]
        if each["backend"] == backend and each["op"] not in {"quantize", "dequantize", "transpose"}
    }


def get_pinned(report):
    return {node for node, reason in get_reasons(report).items() if reason == PINNED}


def compile_command(g, *flags):
    return [binaries.PRECAST, "compile", g.save(), "-o", "model.precast", *flags]


@pytest.mark.parametrize("quantized", [False, True])
@pytest.mark.parametrize(
    ("pins", "nodes"),
    [
        (["head[0]/conv=cpu"], {"head[0]/conv"}),
        (["head[0]/*=cpu"], {"head[0]/conv", "head[0]/gate"}),
        (["body/?/conv=cpu"], {"body/0/conv", "body/1/conv"}),
        (["*/conv=cpu", "body*=qnn"], {"head[0]/conv"}),
    ],
)
def test_pins_choose_nodes(pins, nodes, quantized):
    flags = [f"--pin={pin}" for pin in pins]
    report = compile_and_check(graph_of(three_layers), *QNN, *flags, quantized=quantized)
    assert get_pinned(report) == nodes
    assert report["ops"]["qnn"] > 0


def test_pinned_ops_follow_the_rules_and_rewrites_of_the_cpu():
    """For qnn, x * sigmoid(x) would be two ops, and a sigmoid would have a fixed encoding."""

    def build(g):
        x = three_layers(g)
        return g.op("Mul", x, g.op("Sigmoid", x))

    g = graph_of(build)
    model, samples = g.save(), g.samples(4)
    flags = checks.calibration_flags(samples)
    plain = binaries.run_each(checks.compile_for("host", model, *flags), samples)
    pinned = checks.compile_for("host", model, *flags, *QNN, "--pin", "*=cpu")
    assert binaries.inspect(pinned)["ops"]["qnn"] == 0
    assert_same_bits(binaries.run_each(pinned, samples), plain)


def test_pin_to_portable_needs_no_delegate():
    report = compile_and_check(graph_of(three_layers), "--pin", "*=portable", quantized=True)
    assert report["ops"]["cpu"] == 0
    assert set(get_reasons(report, "cpu").values()) == {"it is pinned to portable"}


def with_running_sum(g):
    return g.op("CumSum", three_layers(g), g.constant(1, np.int64), name="sums")


@pytest.mark.parametrize(
    ("flags", "mentions"),
    [
        (["--pin", "tail*=cpu"], ['no node matches "tail*"']),
        (["--pin", "sums=cpu"], ['node "sums" (cum_sum) on cpu', "no generator"]),
        (["--pin", "sums=qnn"], ["no such backend", "cpu, portable"]),
        (["--pin", "sums=cpu", "--target", "portable"], ["no such backend"]),
    ],
)
def test_bad_pins(flags, mentions):
    assert_refused(*compile_command(graph_of(with_running_sum), *flags), mentions=mentions)


@pytest.mark.parametrize("quantized", [False, True])
def test_full_delegation_excepts_pinned_ops_and_ignores_costs(quantized):
    flags = [*QNN, FULLY, "--pin", "body/1/conv=cpu"]
    report = compile_and_check(graph_of(three_layers), *flags, quantized=quantized)
    assert get_reasons(report) == {"body/1/conv": PINNED}
    assert report["partitions"]["qnn"] == 2


def branching(g):
    x, go = g.op("Relu", g.input(4)), g.input(1, dtype=bool)
    result = helper.make_tensor_value_info("r", TensorProto.FLOAT, [4])
    branches = {
        side: helper.make_graph([helper.make_node(op, [x], ["r"])], side, [], [result])
        for side, op in [("then_branch", "Tanh"), ("else_branch", "Sigmoid")]
    }
    return g.op("If", go, name="choice", **branches)


def test_full_delegation_refuses_a_branch():
    command = compile_command(graph_of(branching), *QNN, FULLY)
    assert_refused(*command, mentions=['node "choice" (if)'])


def test_alternatives_inside_a_branch():
    model = graph_of(branching).save()
    samples = [{"x": np.float32([-1, 0.5, 1, 2]), "y": np.array([go])} for go in (True, False)]
    program = checks.compile_for("host", model, *QNN, ALTERNATIVE, "--pin", "*=qnn")
    assert binaries.inspect(program)["partitions"] == {"qnn": 3, "cpu": 0}
    for driver in ([], SIMULATOR):
        actual = binaries.run_each(program, samples, *driver)
        assert_near(actual, checks.expected_outputs(model, samples), 50)


def test_full_delegation_refuses_a_copied_output():
    g = graph_of(three_layers)
    g.output(g.op("Identity", "x"), "echo")
    assert_refused(*compile_command(g, *QNN, FULLY), mentions=['"echo"', "from an input"])


def test_summary_is_a_digest_of_many_reasons():
    def build(g):
        x = g.input(4, 4)
        for index in range(20):
            x = g.op("Tanh", x, name=f"step{index}")
        return x

    summary = checks.invoke(*compile_command(graph_of(build), *QNN, "--pin", "step*=cpu")).stdout
    assert [line for line in summary.splitlines() if "not on" in line] == [
        f'not on qnn: 20 ops like node "step0" (tanh): {PINNED}'
    ]
    details = checks.invoke(binaries.PRECAST, "inspect", "model.precast").stdout
    assert details.count(PINNED) == 20


@pytest.mark.parametrize("target", ["host", "portable"])
@pytest.mark.parametrize("build", [networks.resnet, networks.two_inputs_three_outputs])
def test_both_alternatives_give_the_models_results(build, target):
    g = graph_of(build)
    model, samples = g.save(), g.samples(2)
    expected = checks.expected_outputs(model, samples)
    program = checks.compile_for(target, model, *QNN, ALTERNATIVE)
    assert_near(binaries.run_each(program, samples, *SIMULATOR), expected, 40)
    # With no stored context, the htp driver cannot run it.
    assert_close(binaries.run_each(program, samples), expected)
    report = json.loads(checks.invoke(binaries.PRECAST_RUN, program, "--json").stdout)
    assert report["qnn_driver"] == "cpu"


def test_alternative_of_a_split_quantized_model_has_the_same_bits():
    g = graph_of(three_layers)
    model, samples = g.save(), g.samples(4)
    flags = [*QNN, FULLY, "--pin", "body/1/conv=cpu", *checks.calibration_flags(samples)]
    program = checks.compile_for("host", model, *flags, ALTERNATIVE)
    on_cpu = binaries.run_each(program, samples, "--threads", 2)
    assert_near(on_cpu, checks.expected_outputs(model, samples), 25)
    assert_same_bits(binaries.run_each(program, samples, *SIMULATOR), on_cpu)


def test_reports_describe_the_preferred_way_and_the_two_share_memory():
    g = graph_of(networks.resnet)
    model = g.save()
    cpu, npu, both = (
        binaries.inspect(checks.compile_for("portable", model, *flags))
        for flags in ([], QNN, [*QNN, ALTERNATIVE])
    )
    for key in ["ops", "partitions", "weight_multiplies"]:
        assert both[key] == npu[key]
    assert both["methods"][0]["fallbacks"] == npu["methods"][0]["fallbacks"]
    assert (npu["cpu_alternative"], both["cpu_alternative"]) == (False, True)
    assert [(each["optional"], each["socs"]) for each in both["delegates"]] == [(True, ["SM8650"])]
    assert both["arena_bytes"] == max(cpu["arena_bytes"], npu["arena_bytes"])
    assert both["weights_bytes"] < 1.1 * npu["weights_bytes"]


def test_compare_and_profile_see_the_way_that_runs():
    g = graph_of(three_layers)
    model, samples = g.save(), g.samples(4)
    inputs = tensors.save_samples(Path("samples"), samples)
    flags = [*QNN, FULLY, "--pin", "body/1/conv=cpu", *binaries.int8_flags(inputs)]
    plain = checks.compare(model, checks.compile_for("host", model, *flags), inputs)
    program = checks.compile_for("host", model, *flags, ALTERNATIVE)
    report = checks.compare(model, program, inputs)
    for layer in plain["layers"] + report["layers"]:
        del layer["instruction"]
    assert len(report["layers"]) == 3
    assert report == plain
    assert "qnn" in binaries.profile(program, *SIMULATOR)["backends"]
    assert "qnn" not in binaries.profile(program)["backends"]


@pytest.mark.parametrize("seed", range(12))
def test_alternative_of_a_random_graph_with_random_pins(seed):
    """Odd seeds are quantized."""
    graph = RandomGraph(seed, favors_integers=seed % 2 == 1)
    model, samples = graph.save(), graph.samples(2)
    flags = [*QNN, ALTERNATIVE, *(checks.calibration_flags(samples) if seed % 2 else [])]
    command = [binaries.PRECAST, "compile", model, "-o", "model.precast", "--target", "portable"]
    remaining = checks.invoke(*command, "--print-ir-after", "simplify").stdout
    for node in onnx.load(model).graph.node:
        if f'loc("{node.name}")' in remaining and graph.chance(0.15):
            flags.append(f"--pin={node.name}=portable")
    actual = binaries.run_each(checks.compile_for("host", model, *flags), samples)
    expected = checks.expected_outputs(model, samples)
    if seed % 2:
        for name, bound in error_bounds.int8_bounds(model, samples, expected).items():
            assert error_bounds.root_mean_square(actual[name] - expected[name]) <= bound, name
    else:
        bounds = error_bounds.float_bounds(model, samples, expected)
        error_bounds.assert_within(actual, expected, bounds, "the alternative")
