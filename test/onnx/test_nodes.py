"""Each of ONNX's node tests passes on every target, or is refused as refusals.txt says."""

import subprocess

import numpy as np
import onnx
import pytest

from devkit import binaries
from devkit.conformance import cases, freezing, lists, page

TARGETS = ["host", "portable"]
REFUSALS = lists.read(lists.REFUSALS)
DISPUTED = lists.read(lists.DISPUTED)
HOW_TO_UPDATE = "if that is intended, run `tools/dev test --update-refusals`"


def refusal_of(model, program, target):
    """Compiles, and returns the message on one line if the model is refused."""
    command = [binaries.PRECAST, "compile", model.name, "-o", program, "--target", target]
    # From the model's folder, so that a message that names the file is the same everywhere.
    result = subprocess.run(command, cwd=model.parent, capture_output=True, text=True, timeout=120)
    if result.returncode == 0:
        return None
    assert result.returncode == 1, result.stderr
    assert result.stderr.startswith("error: "), result.stderr
    assert result.stderr.count("error:") == 1, result.stderr
    assert not program.exists()
    # A list of unsupported ops names their nodes too, at length.
    first, *ops = result.stderr.removeprefix("error: ").splitlines()
    return " ".join([first, ", ".join(op.split(":")[0].strip() for op in ops)]).strip()


def assert_conforms(actual, expected, target):
    assert actual.keys() == expected.keys()
    for name, wanted in expected.items():
        options = {"strict": True, "err_msg": f"{name} on {target}"}
        if wanted.dtype.kind == "f":
            np.testing.assert_allclose(actual[name], wanted, rtol=1e-3, atol=1e-7, **options)
        else:
            np.testing.assert_array_equal(actual[name], wanted, **options)


@pytest.mark.parametrize("case", cases.counted(), ids=lambda case: case.name.removeprefix("test_"))
def test_node(case, tmp_path, request):
    record = request.node.user_properties.append
    record(("node_test", case.name))
    model, inputs, expected = case.load()
    inputs = freezing.freeze(model, inputs)
    path = tmp_path / "model.onnx"
    onnx.save(model, path)

    programs = {target: tmp_path / f"{target}.precast" for target in TARGETS}
    refusal, *others = [refusal_of(path, program, target) for target, program in programs.items()]
    assert others == [refusal], "the targets disagree"
    if refusal:
        record(("refusal", refusal))
    else:
        for target, program in programs.items():
            actual = binaries.run(program, inputs)
            if case.name in DISPUTED:
                with pytest.raises(AssertionError):
                    assert_conforms(actual, expected, target)
            else:
                assert_conforms(actual, expected, target)
        if case.name not in DISPUTED:
            record(("conforms", True))

    if not request.config.getoption("--update-refusals"):
        assert refusal == REFUSALS.get(case.name), HOW_TO_UPDATE


def test_the_lists_name_only_tests_that_count():
    assert REFUSALS.keys() | DISPUTED.keys() <= {case.name for case in cases.counted()}
    assert not REFUSALS.keys() & DISPUTED.keys()


def test_the_page_of_operators_is_current(request):
    if request.config.getoption("--update-refusals"):
        pytest.skip("the page is being rewritten")
    assert page.PATH.read_text() == page.render(), HOW_TO_UPDATE
