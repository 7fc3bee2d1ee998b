"""Targets that are not timed on hardware keep their inner loops near the peak under llvm-mca."""

import subprocess
from pathlib import Path

import pytest

from devkit.inner_loops import disassembly
from devkit.inner_loops.cores import REQUIRED_SHARE, ROWS
from devkit.inner_loops.layers import LAYERS
from devkit.inner_loops.rating import MissingLoopError, rate_layer, rate_main_loop

ROW_NAMED = {str(row): row for row in ROWS}
ROW_USING = {multiply: row for row in ROWS if row.is_required for multiply in row.multiplies}
# This target is timed, and is checked too so that the path for x86-64 has a known answer.
CONTROL = ROW_NAMED["x86-64-v3-fp32-znver3"]
ARM = ROW_NAMED["aarch64-fp32-neoverse-n2"]

# These miss the figure, and must be taken off this list when they reach it.
SHORT = {
    "x86-64-v4-int8-skylake-avx512": "the model charges a vector port for each 512-bit load",
    "x86-64-v4-vnni-fp32-znver4": "the model charges a multiplier for each broadcast",
    "x86-64-v4-vnni-int8-znver4": "the model charges a multiplier for each broadcast",
}


def mark_if_short(row):
    reason = SHORT.get(str(row))
    return [pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True)] if reason else []


@pytest.mark.parametrize(
    ("row", "layer"),
    [
        pytest.param(row, layer, id=f"{row}-{layer.name}", marks=mark_if_short(row))
        for row in ROWS
        for layer in LAYERS
        if (row.is_required or row is CONTROL) and row.precision in layer.precisions
    ],
)
def test_generated_loop_is_near_the_peak(row, layer):
    rating = rate_layer(row, layer)
    assert rating.share >= REQUIRED_SHARE, str(rating)


def assemble_loops(row, *bodies):
    """What the check finds in an object file that holds a loop around each body."""
    branch = "b.ne 1b" if row.architecture == "aarch64" else "jne 1b"
    source = "".join(f"{line}\n" for body in bodies for line in ["1:", *body, branch])
    command = ["llvm-mc-22", f"-triple={row.architecture}", f"-mcpu={row.cpu}", "-filetype=obj"]
    subprocess.run([*command, "-o", "loops.o"], input=source, text=True, check=True)
    return disassembly.find_summing_loops(disassembly.disassemble(Path("loops.o")))


def fmla(accumulators):
    return [f"fmla v{2 + each}.4s, v0.4s, v1.s[0]" for each in accumulators]


@pytest.mark.parametrize("multiply", ROW_USING, ids=lambda each: f"{ROW_USING[each]}-{each.name}")
def test_multiplies_alone_are_recognized_and_reach_the_peak(multiply):
    row = ROW_USING[multiply]
    rating = rate_main_loop(row, assemble_loops(row, multiply.write_independent_copies()))
    assert rating.multiply == multiply
    assert rating.share == pytest.approx(1, abs=0.05)


def test_too_few_accumulators_fall_short():
    assert rate_main_loop(ARM, assemble_loops(ARM, fmla([0, 1] * 8))).share < 0.6


def test_the_slower_of_two_products_is_rated():
    loops = assemble_loops(ARM, fmla(range(16)), fmla([0] * 12))
    assert rate_main_loop(ARM, loops).share > REQUIRED_SHARE
    assert rate_main_loop(ARM, loops, matrix_products=2).share < 0.5


@pytest.mark.parametrize(
    ("row", "store", "spill"),
    [
        (ARM, "stp q2, q3, [x0, #32]", "str q2, [sp, #16]"),
        (CONTROL, "vmovups %ymm4, -32(%rax,%rbx,4)", "vmovups %ymm4, 32(%rsp)"),
    ],
    ids=["arm", "x86"],
)
def test_a_loop_that_stores_is_a_transform_unless_it_spills(row, store, spill):
    body = row.multiplies[0].write_independent_copies()
    assert not assemble_loops(row, [*body, store])
    assert len(assemble_loops(row, [*body, spill])) == 1


def test_narrow_vectors_do_not_count():
    row = ROW_NAMED["x86-64-v4-fp32-skylake-avx512"]
    loops = assemble_loops(row, CONTROL.multiplies[0].write_independent_copies())
    with pytest.raises(MissingLoopError, match="full-width vfmadd"):
        rate_main_loop(row, loops)
