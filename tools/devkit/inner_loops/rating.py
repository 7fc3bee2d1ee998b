"""A loop's multiplies per cycle under llvm-mca, as a share of the most that the core can do."""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from devkit.inner_loops import disassembly, layers
from devkit.inner_loops.cores import Row
from devkit.inner_loops.disassembly import Loop
from devkit.inner_loops.layers import Layer
from devkit.inner_loops.multiplies import Multiply

_WARM_UP_ITERATIONS = 50
_ITERATIONS = 120


class MissingLoopError(Exception):
    pass


@dataclass(frozen=True)
class Rating:
    loop: Loop
    multiply: Multiply
    cycles: float
    """Of one iteration."""
    peak: float
    """In multiplies per cycle."""

    @property
    def share(self) -> float:
        return self.multiply.count(self.loop) / self.cycles / self.peak

    def __str__(self) -> str:
        summary = (
            f"{self.multiply.count(self.loop)} {self.multiply.name} in {self.cycles:.2f} cycles: "
            f"{self.share:.1%} of {self.peak:.2f} a cycle"
        )
        return "\n    ".join([f"{summary}\n{disassembly.LABEL}:", *self.loop])


def rate_layer(row: Row, layer: Layer) -> Rating:
    loops = _compile_loops(layer, row.target, row.precision)
    return rate_main_loop(row, loops, layer.matrix_products)


def rate_main_loop(row: Row, loops: Sequence[Loop], matrix_products: int = 1) -> Rating:
    """Each product's main loop is among those with the most multiplies. This rates the worst."""
    found = [(loop, multiply) for loop in loops if (multiply := _recognize(row, loop))]
    counts = sorted((multiply.count(loop) for loop, multiply in found), reverse=True)
    if len(counts) < matrix_products:
        names = " or ".join(multiply.name for multiply in row.multiplies)
        raise MissingLoopError(
            f"{row}: expected {matrix_products} or more loops of full-width {names} "
            f"with no store or inner branch, found {len(counts)}"
        )
    ratings = [
        Rating(loop, multiply, _count_cycles(row, loop), _measure_peak(row, multiply))
        for loop, multiply in found
        if multiply.count(loop) >= counts[matrix_products - 1]
    ]
    return min(ratings, key=lambda rating: rating.share)


def _recognize(row: Row, loop: Loop) -> Multiply | None:
    return next((multiply for multiply in row.multiplies if multiply.count(loop)), None)


@cache
def _compile_loops(layer: Layer, target: str, precision: str) -> list[Loop]:
    with tempfile.TemporaryDirectory() as scratch:
        object_file = layers.compile_object(layer, target, precision, Path(scratch))
        return disassembly.find_summing_loops(disassembly.disassemble(object_file))


def _measure_peak(row: Row, multiply: Multiply) -> float:
    copies = tuple(multiply.write_independent_copies())
    return multiply.count(copies) / _count_cycles(row, copies)


def _count_cycles(row: Row, loop: Loop) -> float:
    """The difference of two runs leaves out the filling and draining of the pipeline."""
    short, long = (
        _simulate(row.architecture, row.cpu, loop, _WARM_UP_ITERATIONS + more)
        for more in (0, _ITERATIONS)
    )
    return (long - short) / _ITERATIONS


@cache
def _simulate(architecture: str, cpu: str, loop: Loop, iterations: int) -> int:
    command = ["llvm-mca-22", f"-mtriple={architecture}", f"-mcpu={cpu}"]
    command += [f"-iterations={iterations}", "-all-views=false", "-summary-view"]
    source = "\n".join([f"{disassembly.LABEL}:", *loop, ""])
    report = subprocess.check_output(command, input=source, text=True)
    (cycles,) = re.findall(r"^Total Cycles: +(\d+)", report, re.MULTILINE)
    return int(cycles)
