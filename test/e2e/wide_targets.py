"""Runs the kernels that are generated for AVX-512 and VNNI on any CPU with AVX2.

No emulator of those is packaged. So each of their instructions is replaced by its definition in
Intel's manual, and LLVM splits the vectors. That tests all but LLVM's choice of instructions.
"""

import itertools
import re
from pathlib import Path

from checks import invoke
from devkit import binaries

NAMES = ["x86-64-v3-vnni", "x86-64-v4", "x86-64-v4-vnni"]

# How the first factor is extended, how many products a lane sums, and whether that saturates.
_DEFINITIONS = {
    "pmaddw.d": ("extsi", 2, False),
    "pmaddubs.w": ("extui", 2, True),
    "vpdpwssd": ("extsi", 2, False),
    "vpdpbusd": ("extui", 4, False),
}
_CALL = re.compile(
    r'(%\w+) = llvm\.call_intrinsic "llvm\.x86\.avx512\.([a-z.]+)\.\d+"\((.*?)\) : '
    r"\(.*(vector<(\d+)xi\d+>)\) -> (vector<\w+>).*"
)


def compile_with_stand_ins(model, program, *flags):
    """The flags must name one of these targets."""
    opt = binaries.PRECAST.with_name("precast-opt")
    command = [binaries.PRECAST, "compile", model, "-o", program, *flags]
    source = Path("wide.mlir")
    source.write_text(_call(*command, "--print-ir-after", "partition"))
    passes = ["--cpu-split-batch", "--cpu-fuse", "--cpu-generate-kernels", "--mlir-print-debuginfo"]
    kernels = _CALL.sub(_define, _call(opt, source, *passes))
    source.write_text(re.sub(r'"cpu", "x86-64-v[\w-]+"', '"cpu", "x86-64-v3"', kernels))
    _call(opt, source, "--cpu-compile-kernels", "--precast-plan", f"--precast-emit=path={program}")
    return program


def _call(*command):
    result = invoke(*command)
    assert result.returncode == 0, result.stderr
    return result.stdout


def _define(call):
    result, name, operands, factor_type, count, result_type = call.groups()
    extension, depth, saturates = _DEFINITIONS[name]
    *sums, lhs, rhs = operands.split(", ")
    wide, lanes = f"vector<{count}xi32>", f"vector<{int(count) // depth}xi32>"
    lines, numbers = [], itertools.count()

    def emit(text):
        value = f"%for{result[1:]}_{next(numbers)}"
        lines.append(f"{value} = {text}")
        return value

    lhs = emit(f"arith.{extension} {lhs} : {factor_type} to {wide}")
    rhs = emit(f"arith.extsi {rhs} : {factor_type} to {wide}")
    products = emit(f"arith.muli {lhs}, {rhs} : {wide}")
    for first in range(depth):
        picked = list(range(first, int(count), depth))
        sums.append(emit(f"vector.shuffle {products}, {products} {picked} : {wide}, {wide}"))
    total = sums[0]
    for term in sums[1:]:
        total = emit(f"arith.addi {total}, {term} : {lanes}")
    if saturates:
        for limit, bound in [("maxsi", -32768), ("minsi", 32767)]:
            constant = emit(f"arith.constant dense<{bound}> : {lanes}")
            total = emit(f"arith.{limit} {total}, {constant} : {lanes}")
    cast = "trunci" if saturates else "bitcast"
    return "\n".join([*lines, f"{result} = arith.{cast} {total} : {lanes} to {result_type}"])
