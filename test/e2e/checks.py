"""What the end-to-end tests assert about a model, a program or a refusal."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

from devkit import binaries, onnx_runtime, qualcomm, tensors

# The tuned code, the untuned 128-bit code, and no code.
TARGETS = ["host", "x86-64", "portable"]
THREAD_COUNTS = [1, 2, 5]
QNN = ["--delegate", "qnn"]

needs_qualcomm = pytest.mark.skipif(not qualcomm.find_libraries(), reason=qualcomm.ABSENT)


def expected_outputs(model, samples):
    # Unoptimized, so that the oracle is each op's definition and not another engine's fusions.
    return onnx_runtime.run_each(model, samples, optimize=False)


def compile_for(target, model, *flags):
    return binaries.compile_model(model, Path(f"{target}.precast"), "--target", target, *flags)


def calibration_flags(samples):
    return binaries.int8_flags(tensors.save_samples(Path("calibration"), samples))


def assert_close(actual, expected, label=""):
    assert actual.keys() == expected.keys(), label
    for name, wanted in expected.items():
        # Sums taken in another order differ in proportion to their terms, not to their result.
        tolerance = 1e-5 * np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
        np.testing.assert_allclose(
            actual[name], wanted, rtol=1e-5, atol=tolerance, strict=True, err_msg=f"{label} {name}"
        )


def assert_same_bits(actual, expected, label=""):
    assert actual.keys() == expected.keys(), label
    for name, wanted in expected.items():
        np.testing.assert_array_equal(actual[name], wanted, strict=True, err_msg=f"{label} {name}")
        assert actual[name].tobytes() == wanted.tobytes(), f"{label} {name}: zeros differ in sign"


def assert_near(actual, expected, min_sqnr_db):
    assert actual.keys() == expected.keys()
    for name, wanted in expected.items():
        assert tensors.sqnr_db(wanted, actual[name]) >= min_sqnr_db, name


def assert_float_results(graph, samples=None, expected=None, flags=(), threads=1):
    """Every target gives `expected`, which by default is what ONNX Runtime gives.

    Two samples go through one session, which shows a kernel that relies on a clean arena.
    """
    model = graph.save()
    samples = samples or graph.samples(2)
    expected = expected or expected_outputs(model, samples)
    for target in TARGETS:
        program = compile_for(target, model, *flags)
        assert_close(binaries.run_each(program, samples, "--threads", threads), expected, target)


def int8_results(graph, calibration, samples, thread_counts=(1,)):
    """The quantized model's outputs, once all targets and thread counts have agreed on them."""
    model, flags = graph.save(), calibration_flags(calibration)
    results = {}
    for target in TARGETS:
        program = compile_for(target, model, *flags)
        for threads in thread_counts:
            label = f"{target} on {threads} thread(s)"
            results[label] = binaries.run_each(program, samples, "--threads", threads)
    _, reference = results.popitem()
    for label, outputs in results.items():
        assert_same_bits(outputs, reference, label)
    return reference


def invoke(*command):
    """Runs a binary, whatever its exit status."""
    arguments = [str(argument) for argument in command]
    return subprocess.run(arguments, capture_output=True, text=True, errors="replace", timeout=120)


def compare(model, program, inputs, *flags):
    """The report of `precast compare`."""
    result = invoke(
        binaries.PRECAST, "compare", model, program, "--inputs", inputs, "--json", *flags
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def assert_refused(*command, mentions):
    """The command fails with one message that has all of `mentions`, and changes no file."""
    before = _files()
    result = invoke(*command)
    assert result.returncode == 1, result.stderr
    assert result.stderr.count("error:") == 1, result.stderr
    for text in mentions:
        assert str(text) in result.stderr
    assert result.stdout == ""
    assert _files() == before
    return result.stderr


def _files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
