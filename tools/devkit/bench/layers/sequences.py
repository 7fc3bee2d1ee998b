"""The instruction sequences that multiply and accumulate, and C loops that run nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class MultiplySequence:
    name: str
    precision: str
    # As /proc/cpuinfo names it.
    feature: str
    multiplies: int
    # With {sum} for the number of the register that accumulates.
    assembly: str


@dataclass(frozen=True)
class Architecture:
    # Enough to hide the instructions' latency. They take the lowest registers.
    accumulators: int
    registers: int
    register_prefix: str
    # With {0} for a register's number. Leftovers could be denormals, which are slow on some cores.
    clear: str
    before: str
    after: str
    sequences: list[MultiplySequence]


def _x86_sequences(bits: int, fma: str, integer: str, vnni: str) -> list[MultiplySequence]:
    register = {256: "%ymm", 512: "%zmm"}[bits]
    product, left, right, total = (f"{register}{number}" for number in (13, 14, 15, "{sum}"))
    add = f"vpaddd {product}, {total}, {total}"
    words = f"vpmaddwd {left}, {right}, {product}; {add}"
    pairs = f"vpmaddubsw {left}, {right}, {product}; vpmaddwd {left}, {product}, {product}; {add}"
    # Without the prefix, the assembler would choose AVX-512's encoding.
    prefix = "{{vex}} " if bits == 256 else ""
    rows = [
        ("vfmadd231ps", "fp32", fma, bits // 32, f"vfmadd231ps {left}, {right}, {total}"),
        ("vpmaddwd + vpaddd", "int8", integer, bits // 16, words),
        ("vpmaddubsw + vpmaddwd + vpaddd", "int8", integer, bits // 8, pairs),
        ("vpdpbusd", "int8", vnni, bits // 8, f"{prefix}vpdpbusd {left}, {right}, {total}"),
    ]
    return [MultiplySequence(f"{row[0]}, {bits} bits", *row[1:]) for row in rows]


ARCHITECTURES = {
    "x86_64": Architecture(
        accumulators=12,
        registers=16,
        register_prefix="xmm",
        clear="vpxor %xmm{0}, %xmm{0}, %xmm{0}",
        before="",
        after="vzeroupper",
        sequences=[
            *_x86_sequences(256, "fma", "avx2", "avx_vnni"),
            *_x86_sequences(512, "avx512f", "avx512bw", "avx512_vnni"),
        ],
    ),
    "aarch64": Architecture(
        accumulators=24,
        registers=26,
        register_prefix="v",
        clear="movi v{0}.16b, #0",
        before=".arch armv8.2-a+dotprod+i8mm",
        after="",
        sequences=[
            MultiplySequence("fmla", "fp32", "asimd", 4, "fmla v{sum}.4s, v24.4s, v25.4s"),
            MultiplySequence("smlal", "int8", "asimd", 4, "smlal v{sum}.4s, v24.4h, v25.4h"),
            MultiplySequence("sdot", "int8", "asimddp", 16, "sdot v{sum}.4s, v24.16b, v25.16b"),
            MultiplySequence("smmla", "int8", "i8mm", 32, "smmla v{sum}.4s, v24.16b, v25.16b"),
        ],
    ),
}

# Assembly, because a compiler would hoist or merge multiplies whose operands never change.
_FUNCTION = """
void loop{index}(long steps) {{
  __asm__ volatile("{clear}" ::: {registers});
  for (long step = 0; step < steps; ++step)
    __asm__ volatile("{body}" ::: {registers});
  __asm__ volatile("{after}" ::: {registers});
}}
"""


def write_loops(architecture: Architecture, sequences: Iterable[MultiplySequence]) -> str:
    """C for `loop0`, `loop1` and so on, whose steps run a sequence once on each accumulator."""
    numbers = range(architecture.registers)
    sums = range(architecture.accumulators)
    return "".join(
        _FUNCTION.format(
            index=index,
            registers=", ".join(f'"{architecture.register_prefix}{each}"' for each in numbers),
            clear=_quote(map(architecture.clear.format, numbers)),
            body=_quote([architecture.before, *(sequence.assembly.format(sum=n) for n in sums)]),
            after=_quote([architecture.after]),
        )
        for index, sequence in enumerate(sequences)
    )


def _quote(lines: Iterable[str]) -> str:
    return "\\n".join(lines).translate({ord(special): f"%{special}" for special in "%{}"})
