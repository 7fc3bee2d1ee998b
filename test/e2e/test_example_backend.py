"""The backend of docs/backends.md, built outside the tree against the finished libraries."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import checks
from checks import assert_close, assert_refused
from devkit import binaries, checkout, tensors
from graphs import graph_of

EXAMPLE = ["--delegate", "example"]
SHAPE = (4, 8)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    source = shutil.copytree(checkout.ROOT / "docs/examples/backend", folder / "source")
    precast = checkout.BINARIES.parent
    cache = (precast / "CMakeCache.txt").read_text()
    names = "C_COMPILER|CXX_COMPILER|CXX_FLAGS|EXE_LINKER_FLAGS"
    settings = [f"-D{line}" for line in re.findall(rf"^CMAKE_(?:{names}):.*", cache, re.MULTILINE)]
    configure = ["cmake", "-S", source, "-B", folder, "-G", "Ninja", f"-DPrecast_DIR={precast}"]
    subprocess.run([*configure, *settings], check=True)
    subprocess.run(["cmake", "--build", folder], check=True)
    return folder


def two_islands(g):
    x, y = g.input(*SHAPE), g.input(*SHAPE)
    product = g.op("Mul", g.op("Add", x, y), g.op("Max", x, g.normal(*SHAPE)))
    return [product, g.op("Sub", g.op("Tanh", product, name="tanh"), y, name="last")]


def compile_command(built, *flags):
    model = graph_of(two_islands).save()
    return [built / "example-precast", "compile", model, "-o", "model.precast", *EXAMPLE, *flags]


def compile_and_check(built, *flags):
    """Gives what the example's own `inspect` says, once the results are ONNX Runtime's."""
    subprocess.run(compile_command(built, *flags), check=True)
    (sample,) = graph_of(two_islands).samples(1)
    inputs = tensors.save(Path("in.npz"), sample)
    subprocess.run([built / "example-run", "model.precast", inputs, "out.npz"], check=True)
    expected = checks.expected_outputs(Path("model.onnx"), [sample])
    assert_close(tensors.stack([tensors.load(Path("out.npz"))]), expected)
    inspect = [built / "example-precast", "inspect", "model.precast", "--json"]
    return json.loads(subprocess.check_output(inspect))


def get_reasons(report):
    return {each["node"]: each["reason"] for each in report["methods"][0]["fallbacks"]}


def test_small_island_is_not_worth_a_call(built):
    report = compile_and_check(built)
    assert (report["ops"]["example"], report["partitions"]["example"]) == (3, 1)
    assert get_reasons(report) == {
        "tanh": "it has only add, sub, mul and max",
        "last": "its island of 1 op would take about 20.0 us with the call and transfers, "
        "and 0.0 us on the CPU",
    }


@pytest.mark.parametrize("flags", [["--delegate-option", "call-us=0"], ["--pin", "last=example"]])
def test_both_islands_are_delegated(built, flags):
    report = compile_and_check(built, *flags)
    assert (report["ops"]["example"], report["partitions"]["example"]) == (4, 2)


def test_only_the_examples_tools_have_the_backend(built):
    own = compile_and_check(built)
    stock = binaries.inspect(Path("model.precast"))
    assert (own["unmeasured_backends"], stock["unmeasured_backends"]) == ([], ["example"])
    assert own["session_bytes"] >= stock["session_bytes"]
    assert_refused(binaries.PRECAST_RUN, "model.precast", mentions=['backend "example"'])


def test_alternative_runs_where_the_backend_is_absent(built):
    compile_and_check(built, "--cpu-alternative")
    samples = graph_of(two_islands).samples(2)
    assert_close(
        binaries.run_each(Path("model.precast"), samples),
        checks.expected_outputs(Path("model.onnx"), samples),
    )


def test_options_are_the_backends_own(built):
    assert_refused(*compile_command(built, "--delegate-option", "speed=9"), mentions=["call-us"])
    assert checks.invoke(*compile_command(built, "--soc", "SM8650")).returncode == 2
