"""The kernels' tests, on the targets that this machine cannot run as they are."""

import subprocess
import sys

import pytest

from devkit import checkout

KERNEL_TESTS = [
    "attention",
    "batches",
    "chained_rows",
    "concat",
    "extremes",
    "float",
    "gather",
    "headroom",
    "int8",
    "ops",
    "quantized_models",
    "quantized_weights",
    "ranges",
    "rounded_inputs",
    "short_floats",
    "transformer_ops",
    "transposes",
    "winograd",
]


@pytest.mark.parametrize("targets", ["--arm", "--wide"])
def test_kernels(targets):
    files = [f"test/e2e/test_{name}.py" for name in KERNEL_TESTS]
    command = [sys.executable, "-m", "pytest", "-q", "--numprocesses=auto", targets, *files]
    subprocess.run(command, cwd=checkout.ROOT, check=True)
