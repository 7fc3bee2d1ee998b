"""The benchmark's verdicts on speed, memory and scaling, and its record and chart."""

import os
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from devkit.bench import chart, record, report, requirements
from devkit.bench.contention import count_rounds
from devkit.bench.engines import Cell, Turn
from devkit.bench.rounds import Timing
from devkit.bench.scaling import requirements as scaling
from devkit.bench.scaling.measure import pinned_to_one_core

SVG = "{http://www.w3.org/2000/svg}"
OURS = Turn(median_ms=10, load_ms=1, peak_bytes=49e6, weights_hash_ms=7)
PEERS = {
    "ONNX Runtime": [Turn(20, 10, peak_bytes=80e6, interpreter_bytes=30e6)],
    "OpenVINO": [Turn(15, 90, peak_bytes=120e6, interpreter_bytes=30e6)],
}


def timing(model="net", threads=1, **changes):
    return Timing(Cell(model, "fp32", threads), [replace(OURS, **changes)], PEERS)


def last_row(table):
    return [cell.strip() for cell in table.splitlines()[-1].strip("|").split("|")]


@pytest.mark.parametrize(
    ("change", "mention"),
    [
        ({"peak_bytes": 50e6}, "50.0 MB, not below 50.0 MB for ONNX Runtime without Python"),
        ({"load_ms": 1.1}, "0.11 of ONNX Runtime's time"),
        ({"median_ms": 12}, "geometric mean of the ratios is 1.250"),
    ],
)
def test_each_miss_is_reported(change, mention):
    assert not requirements.shortfalls([timing()], {})
    (message,) = requirements.shortfalls([timing(**change)], {})
    assert mention in message


def test_one_slow_cell_fails_despite_the_mean():
    (message,) = requirements.shortfalls([timing(median_ms=5), timing("slow", median_ms=20)], {})
    assert message == "slow in fp32 on 1 thread(s) has ratio 0.750, under 1.0"


def test_each_figure_has_its_own_median():
    turns = [Turn(1, 30, 200), Turn(2, 10, 900), Turn(9, 20, 100)]
    assert replace(timing(), our_turns=turns).ours == Turn(2, 20, 200)


def test_tables_show_the_hash_and_the_interpreter_apart():
    assert list(map(float, last_row(report.load_times([timing()]))[2:])) == [1, 10, 90, 7]
    assert list(map(float, last_row(report.peak_memory([timing()]))[3:])) == [49, 80, 50, 120, 90]


def test_record_keeps_every_round(tmp_path):
    timings = [replace(timing(), our_turns=[OURS, replace(OURS, median_ms=11)]), timing("other")]
    record.save(tmp_path / "speed.json", "a machine", timings)
    assert record.load(tmp_path / "speed.json") == timings


def test_bars_are_in_proportion_to_the_line_at_one():
    svg = ElementTree.fromstring(chart.draw([timing(median_ms=7.5), timing("b", median_ms=30)]))
    _, twice, half = svg.iter(f"{SVG}rect")
    unit = float(svg.find(f"{SVG}line").get("x1")) - float(twice.get("x"))
    assert float(twice.get("width")) == pytest.approx(2 * unit, abs=1)
    assert float(half.get("width")) == pytest.approx(unit / 2, abs=1)
    assert {"2.00", "0.50", "1.0"} <= {text.text for text in svg.iter(f"{SVG}text")}


def test_chart_shows_the_line_when_every_bar_is_short():
    svg = ElementTree.fromstring(chart.draw([timing(median_ms=150)]))
    assert float(svg.find(f"{SVG}line").get("x1")) < float(svg.get("width"))


def test_chart_escapes_names():
    svg = ElementTree.fromstring(chart.draw([timing("<a> & b")]))
    assert "<a> & b" in [text.text for text in svg.iter(f"{SVG}text")]


def test_slowdown_is_judged_round_by_round():
    def judge(trial_ms):
        names = "net", "int8", "batch 8", "batch 1"
        limit = scaling.MAX_BATCH_SLOWDOWN
        return scaling.shortfalls([scaling.Comparison(*names, limit, trial_ms, [100, 200, 300])])

    # The medians alone would give 1.5.
    assert not judge([102, 300, 300])
    (message,) = judge([104, 208, 150])
    assert "1.040 times as long with batch 8 as with batch 1, over 1.03" in message


def test_pinning_reaches_a_child_and_then_ends():
    before = os.sched_getaffinity(0)
    count_cores = [sys.executable, "-c", "import os; print(len(os.sched_getaffinity(0)))"]
    with pinned_to_one_core():
        assert int(subprocess.check_output(count_cores)) == 1
    assert os.sched_getaffinity(0) == before


def test_only_a_round_that_the_host_disturbed_is_named(tmp_path, capsys):
    statistics = tmp_path / "stat"
    # As proc(5) has it: user, nice, system, idle, iowait, irq, softirq, steal, and two of guests.
    line = "cpu  {} 0 100 {} 0 0 0 {} 0 0\ncpu0 1 1 1 1 1 1 1 1 1 1\n"
    statistics.write_text(line.format(1000, 0, 900))
    ends = {1: (1099, 0, 901), 2: (1174, 5000, 926), 3: (1174, 6000, 926)}
    for number in count_rounds(3, statistics):
        statistics.write_text(line.format(*ends[number]))
    (warning,) = (each for each in capsys.readouterr().err.splitlines() if "warning" in each)
    assert "25% of the CPU time in round 2" in warning
