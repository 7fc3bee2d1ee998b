"""Finds the loops that form sums in an object file for x86-64 or 64-bit Arm."""

import re
import subprocess
from pathlib import Path
from typing import TypeAlias

Loop: TypeAlias = tuple[str, ...]
"""Instructions, of which the last branches to the first by the name `LABEL`."""

LABEL = "again"

_LINE = re.compile(r"^ *([0-9a-f]+):\s+(.+?)(?:\s+(?:# |//).*)?$", re.MULTILINE)
_BRANCH = re.compile(r"(j\w+|callq?|retq?|b|b\.\w+|bl|bl?r|[ct]bn?z)( |$)")
_DESTINATION = re.compile(r"0x([0-9a-f]+) <.*>$")
_ARM_STORE = re.compile(r"st\w+ .*\[(?!sp\b)")
_X86_STORE = re.compile(r"v\w+ .*%[xyz]mm\d+, [-\w]*\((?!%rsp\b)[^)]*\)( \{%k\d\})?$")


def disassemble(object_file: Path) -> str:
    # The symbols call the whole program data, which llvm-objdump would only dump.
    command = ["llvm-objcopy-22", "--strip-all", str(object_file), "-"]
    stripped = subprocess.check_output(command)
    command = ["llvm-objdump-22", "--disassemble", "--no-show-raw-insn", "--no-print-imm-hex", "-"]
    return subprocess.check_output(command, input=stripped).decode()


def find_summing_loops(listing: str) -> list[Loop]:
    """The loops of one basic block that store nothing but spilled registers.

    Winograd's transforms may have more multiplies than its products do, but store their results.
    """
    loops = []
    block: dict[int, str] = {}
    for address, text in _LINE.findall(listing):
        instruction = " ".join(text.split())
        block[int(address, 16)] = _DESTINATION.sub(LABEL, instruction)
        if not _BRANCH.match(instruction):
            continue
        destination = _DESTINATION.search(instruction)
        if destination and (start := int(destination[1], 16)) in block:
            loops.append(tuple(each for place, each in block.items() if place >= start))
        block = {}
    return [loop for loop in loops if not any(map(_stores_a_result, loop))]


def _stores_a_result(instruction: str) -> bool:
    return bool(_ARM_STORE.match(instruction) or _X86_STORE.match(instruction))
