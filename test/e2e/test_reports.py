"""What `inspect` and `--bench` report, and what a terminal shows."""

import json
import os
import pty
import subprocess
import tty
from contextlib import suppress

import pytest

import checks
import networks
from devkit import arena, binaries
from graphs import Graph, graph_of

ODD_NAMES = ['say "hi"', "back\\slash", "line\nbreak\ttab", "\x1b[31mred", "größe/尺寸", "%s{0}"]


def inspect(graph, target, *flags):
    return binaries.inspect(checks.compile_for(target, graph.save(), *flags))


def test_inspect_lists_inputs_and_outputs_as_the_model_has_them():
    g = Graph()
    g.output(g.same_conv(g.input(2, 3, 5, 7, name="pixels"), 4), name="features")
    (method,) = inspect(g, "host")["methods"]
    (source,), (result,) = method["inputs"], method["outputs"]
    assert method["name"]
    assert (source["name"], source["shape"]) == ("pixels", [2, 3, 5, 7])
    assert (result["name"], result["shape"]) == ("features", [2, 4, 5, 7])
    assert source["type"] == result["type"]
    assert source["type"] in ("f32", "float32")


def test_inspect_gives_sizes_that_agree_with_the_files():
    program = checks.compile_for("host", graph_of(networks.resnet).save())
    report = binaries.inspect(program)
    assert report["program_bytes"] == program.stat().st_size
    assert report["weights_bytes"] == program.with_suffix(".weights").stat().st_size
    assert 0 < report["arena_lower_bound_bytes"] <= report["arena_bytes"] <= report["session_bytes"]
    assert arena.excess_percent(report) <= arena.MAX_EXCESS_PERCENT


def test_inspect_says_where_ops_run():
    g = graph_of(networks.resnet)
    host, portable = inspect(g, "host"), inspect(g, "portable")
    assert host["ops"]["cpu"] > 0
    assert host["ops"]["qnn"] == host["ops"]["portable"] == 0
    assert host["partitions"] == {"qnn": 0, "cpu": 1}
    assert portable["ops"]["portable"] > 0
    assert portable["ops"]["qnn"] == portable["ops"]["cpu"] == 0
    assert portable["partitions"] == {"qnn": 0, "cpu": 0}


def test_int8_weights_are_about_a_quarter_of_the_size():
    g = graph_of(lambda g: g.same_conv(g.input(1, 128, 4, 4), 128))
    int8 = inspect(g, "portable", *checks.calibration_flags(g.samples(2)))
    assert int8["weights_bytes"] < 0.3 * inspect(g, "portable")["weights_bytes"]


def test_equal_weights_are_stored_once():
    def repeated(g, count):
        x, weights = g.input(1, 64, 4, 4), g.random.normal(size=(64, 64, 1, 1))
        for _ in range(count):
            x = g.op("Relu", g.op("Conv", x, g.constant(weights)))
        return x

    once = inspect(graph_of(lambda g: repeated(g, 1)), "host")
    thrice = inspect(graph_of(lambda g: repeated(g, 3)), "host")
    assert thrice["weights_bytes"] < 1.5 * once["weights_bytes"]


def test_odd_characters_in_names_stay_text():
    g = Graph()
    for name in ODD_NAMES:
        g.output(g.op("Relu", g.input(3, name=name), name=f"{name} node"), name=f"{name} out")
    (method,) = inspect(g, "host")["methods"]
    assert [value["name"] for value in method["inputs"]] == ODD_NAMES
    assert [value["name"] for value in method["outputs"]] == [f"{name} out" for name in ODD_NAMES]


def test_exporter_style_names_key_the_tensor_files():
    g = Graph()
    g.output(g.op("Relu", g.input(3, name="input.1")), name="/head/größe:0")
    checks.assert_float_results(g)


def test_bench_needs_no_inputs_and_prints_only_json():
    program = checks.compile_for("host", graph_of(networks.resnet).save())
    result = checks.invoke(binaries.PRECAST_RUN, program, "--bench", 5, "--json")
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert report["median_ms"] > 0
    assert report["load_ms"] > 0


@pytest.fixture
def long_compile():
    g = graph_of(lambda g: networks.resnet(g, size=128))
    flags = checks.calibration_flags(g.samples(100))
    return [binaries.PRECAST, "compile", g.save(), "-o", "model.precast", *flags]


def test_progress_is_shown_on_a_terminal(long_compile):
    screen, terminal = pty.openpty()
    # Otherwise the terminal itself would add a carriage return to every line.
    tty.setraw(terminal)
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(long_compile, stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        # Linux reports the end of a terminal's output as an I/O error.
        with os.fdopen(screen, "rb", buffering=0) as stream, suppress(OSError):
            while chunk := stream.read(4096):
                shown += chunk
    assert process.returncode == 0, shown
    assert b"\r" in shown
    assert b"calibrat" in shown.lower()


def test_progress_is_not_written_to_a_pipe(long_compile):
    result = subprocess.run(long_compile, capture_output=True, check=True)
    assert b"\r" not in result.stdout + result.stderr
    assert b"\x1b" not in result.stdout + result.stderr
