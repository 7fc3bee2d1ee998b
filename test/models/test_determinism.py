"""Real networks give the same int8 bits everywhere, and compile to the same bytes every time."""

import filecmp

import numpy as np
import pytest

from devkit import binaries
from devkit.models import store
from devkit.models.catalog import BENCHMARKED, OUTPUT_NAME, RECIPES


@pytest.mark.parametrize("name", RECIPES)
def test_int8_bits_are_the_same_on_host_and_portable(name, compiled, int8, photographs):
    def bits(program, threads):
        logits = binaries.run_each(program, photographs[:2], "--threads", threads)[OUTPUT_NAME]
        return logits.view(np.uint32)

    expected = bits(compiled(name, *int8, "--target", "portable"), threads=2)
    assert not np.array_equal(expected[0], expected[1]), "the logits ignore the photograph"
    for threads in (1, 2, 5):
        actual = bits(compiled(name, *int8), threads)
        np.testing.assert_array_equal(actual, expected, err_msg=f"{threads} thread(s)")


@pytest.mark.parametrize("precision", ["fp32", "int8"])
@pytest.mark.parametrize("name", BENCHMARKED)
def test_two_compiles_give_the_same_bytes(name, precision, compiled, int8, tmp_path):
    flags = int8 if precision == "int8" else []
    first = compiled(name, *flags)
    second = binaries.compile_model(store.float_model(name), tmp_path / first.name, *flags)
    for suffix in (".precast", ".weights"):
        assert filecmp.cmp(first.with_suffix(suffix), second.with_suffix(suffix), shallow=False)
