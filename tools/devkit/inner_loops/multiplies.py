"""The instructions that multiply and accumulate: how to count them, and to write them alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Multiply:
    name: str
    pattern: str
    """Matches only at the full width, so that a loop on narrower vectors earns nothing."""
    steps: tuple[str, ...]
    """What it takes to add one product to the register numbered `$`, from those below 4."""
    registers: int

    def count(self, instructions: Sequence[str]) -> int:
        return sum(bool(re.match(self.pattern, each)) for each in instructions)

    def write_independent_copies(self) -> list[str]:
        sums = range(4, self.registers)
        return [step.replace("$", str(register)) for register in sums for step in self.steps]


FMLA = Multiply("fmla", r"fmla v\d+\.4s", ("fmla v$.4s, v0.4s, v1.4s",), 32)
SMLAL = Multiply("smlal", r"smlal2? v\d+\.4s", ("smlal v$.4s, v0.4h, v1.4h",), 32)
SDOT = Multiply("sdot", r"sdot v\d+\.4s", ("sdot v$.4s, v0.16b, v1.16b",), 32)
SMMLA = Multiply("smmla", r"smmla v\d+\.4s", ("smmla v$.4s, v0.16b, v1.16b",), 32)


def _for_x86(vector: str, name: str, *steps: str, pattern: str = "") -> Multiply:
    """In `steps`, `%` stands for the start of a vector register's name."""
    return Multiply(
        name,
        rf"(\{{vex\}} )?{pattern or name} .*%{vector}\d+$",
        tuple(step.replace("%", f"%{vector}") for step in steps),
        registers=32 if vector == "zmm" else 16,
    )


def x86_floats(vector: str) -> tuple[Multiply, ...]:
    return (_for_x86(vector, "vfmadd", "vfmadd231ps %0, %1, %$", pattern=r"vfmadd\d+ps"),)


def x86_integers(vector: str) -> tuple[Multiply, ...]:
    """The first comes first because its sequence holds the second."""
    add = "vpaddd %3, %$, %$"
    return (
        _for_x86(vector, "vpmaddubsw", "vpmaddubsw %0, %1, %3", "vpmaddwd %2, %3, %3", add),
        _for_x86(vector, "vpmaddwd", "vpmaddwd %0, %1, %3", add),
    )


def x86_vnni(vector: str) -> tuple[Multiply, ...]:
    # Without the prefix, the assembler takes AVX-512's encoding.
    prefix = "{vex} " if vector == "ymm" else ""
    names = ("vpdpbusd", "vpdpwssd")
    return tuple(_for_x86(vector, name, f"{prefix}{name} %0, %1, %$") for name in names)
