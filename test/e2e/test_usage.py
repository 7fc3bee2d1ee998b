"""Wrong usage gives status 2, before any file is read."""

import os
import pty
import re
import subprocess

import pytest

from checks import invoke
from devkit import checkout

COMPARE = "precast compare model.onnx model.precast --inputs samples"
COMPILE = "precast compile model.onnx -o model.precast"


def invoke_line(line):
    tool, *arguments = line.split()
    return invoke(checkout.BINARIES / tool, *arguments)


@pytest.mark.parametrize(
    "line",
    [
        "precast",
        "precast transmogrify",
        "precast compile",
        "precast compile model.onnx",
        f"{COMPILE} --no-such-flag",
        f"{COMPILE} --target abacus",
        f"{COMPILE} --target aarch64-linux-andriod",
        f"{COMPILE} --target aarch64-linus-gnu",
        f"{COMPILE} --quantize w3a5",
        f"{COMPILE} --quantize w8a8",
        f"{COMPILE} --calibration samples",
        f"{COMPILE} --delegate abacus",
        f"{COMPILE} --delegate cpu",
        f"{COMPILE} --require-full-delegation",
        f"{COMPILE} --emit-qdq out.onnx",
        f"{COMPILE} --cpu-alternative",
        f"{COMPILE} --pin conv",
        f"{COMPILE} --pin =cpu",
        f"{COMPILE} --soc SM8650",
        f"{COMPILE} --qnn-context",
        f"{COMPILE} --delegate qnn --qnn-vtcm-mb 4",
        f"{COMPILE} --delegate qnn --qnn-context --qnn-vtcm-mb -4",
        f"{COMPILE} --delegate qnn --qnn-context --qnn-finalization-level 4",
        f"{COMPILE} --delegate qnn --delegate-option libs",
        f"{COMPILE} --delegate qnn --delegate-option libs=a --qnn-libs b",
        f"{COMPILE} --dim batch",
        f"{COMPILE} --dim batch=-1",
        f"{COMPILE} --dim batch=many",
        f"{COMPILE} --dim batch=1,",
        f"{COMPILE} --dim batch=4..2",
        f"{COMPILE} --dim batch=-1..2",
        f"{COMPILE} --state past",
        f"{COMPILE} --state past.*=present",
        f"{COMPILE} --quantize w8 --calibration a --calibration b",
        "precast compile a.onnx b.onnx -o model.precast",
        "precast-generate model.precast --max-new 1",
        "precast-generate model.precast --tokens 1,x --max-new 1",
        "precast-generate model.precast --tokens 1 --max-new -1",
        "precast-generate model.precast --tokens 1 --max-new 1 --temperature nan",
        "precast-generate model.precast --tokens 1 --max-new 1 --top-p 0",
        "precast inspect",
        "precast compare model.onnx model.precast",
        f"{COMPILE} --image-crop",
        f"{COMPARE} --image-crop --image-letterbox",
        f"{COMPARE} --image-resize 0",
        f"{COMPARE} --image-std 1,0,1",
        f"{COMPARE} --image-mean nan",
        "precast-run",
        "precast-run model.precast --no-such-flag",
        "precast-run model.precast --threads 0",
        "precast-run model.precast --threads many",
        "precast-run model.precast --bench 0",
    ],
)
def test_wrong_usage(line):
    result = invoke_line(line)
    assert result.returncode == 2, result.stderr
    assert result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("command", "topic"),
    [("precast", "inspect"), ("precast compile", "--quantize"), ("precast-run", "--threads")],
)
def test_help(command, topic):
    result = invoke_line(f"{command} --help")
    assert result.returncode == 0, result.stderr
    assert topic in result.stdout


@pytest.mark.parametrize("arguments", [[], ["transmogrify"], ["demo", "--fast"], ["build", "-x"]])
def test_wrong_usage_of_the_dev_script(arguments):
    result = invoke(checkout.ROOT / "tools" / "dev", *arguments)
    assert result.returncode == 2
    assert "usage: tools/dev" in result.stderr


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("precast compil model.onnx", "compile"),
        (f"{COMPILE} --quantise w8", "--quantize"),
        ("precast compile model.onnx --calib=samples", "--calibration"),
        (f"{COMPILE} --quantize W8A8", "w8a8"),
        (f"{COMPILE} --target x86-64-vv3", "x86-64-v3"),
        (f"{COMPILE} --target aarch64-i8m", "aarch64-i8mm"),
        (f"{COMPILE} --target x86_64-v3", "x86-64-v3"),
        (f"{COMPILE} --delegate qnm", "qnn"),
        ("precast-run model.precast --thread 2", "--threads"),
        ("precast-generate model.precast --token 1 --max-new 1", "--tokens"),
    ],
)
def test_a_slip_gets_a_suggestion(line, meant):
    result = invoke_line(line)
    assert result.returncode == 2
    assert f"did you mean {meant}?" in result.stderr


def test_a_word_like_no_other_gets_none():
    assert "did you mean" not in invoke_line(f"{COMPILE} --zebra").stderr


@pytest.mark.parametrize("tool", ["precast", "precast-run", "precast-generate"])
def test_version_and_examples(tool):
    assert re.fullmatch(rf"{tool} \d+\.\d+\.\d+\n", invoke_line(f"{tool} --version").stdout)
    assert f"\n  {tool} " in invoke_line(f"{tool} --help").stdout.partition("Example")[2]


def test_each_listed_target_is_taken():
    cpus, socs = (
        re.findall(r"^  ([\w-]+)", part, re.MULTILINE)
        for part in invoke_line("precast targets").stdout.split("--soc")
    )
    assert {"host", "portable", "aarch64-i8mm"} <= set(cpus)
    assert "SM8650" in socs
    for cpu in cpus:
        assert "model.onnx" in invoke_line(f"{COMPILE} --target {cpu}").stderr
    assert invoke_line(f"precast operators --delegate qnn --soc {','.join(socs)}").returncode == 0


@pytest.mark.parametrize(("no_color", "is_colored"), [("", True), ("1", False)])
def test_only_a_terminal_gets_colour(no_color, is_colored):
    assert "\x1b" not in invoke_line(COMPILE).stderr
    reader, terminal = pty.openpty()
    command = [checkout.BINARIES / "precast", *COMPILE.split()[1:]]
    subprocess.run(command, stderr=terminal, env={"TERM": "xterm", "NO_COLOR": no_color})
    assert (b"31merror" in os.read(reader, 4096)) == is_colored
