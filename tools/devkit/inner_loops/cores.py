"""Which targets are rated on which of LLVM's models of a core."""

from dataclasses import dataclass

from devkit.inner_loops.layers import FP32, INT8
from devkit.inner_loops.multiplies import (
    FMLA,
    SDOT,
    SMLAL,
    SMMLA,
    Multiply,
    x86_floats,
    x86_integers,
    x86_vnni,
)

REQUIRED_SHARE = 0.9


@dataclass(frozen=True)
class Row:
    target: str
    precision: str
    cpu: str
    multiplies: tuple[Multiply, ...]
    """Those that the target may use. A loop is rated by the first that it holds."""
    is_required: bool = True

    @property
    def architecture(self) -> str:
        return "aarch64" if self.target.startswith("aarch64") else "x86_64"

    def __str__(self) -> str:
        return f"{self.target}-{self.precision}-{self.cpu}"


# LLVM rates Cortex-A710 to A720 as N2, X1 as V1, and X2 and X3 as V2. It rates Cortex-A76 to A78
# as the far older A57, so N1, which is the A76's design, stands for them.
_N1, _N2, _V1, _V2 = (f"neoverse-{name}" for name in ("n1", "n2", "v1", "v2"))
# These issue in order, so each would need a schedule of its own.
_A55, _A510 = "cortex-a55", "cortex-a510"

# The target, its multiplies in fp32 and in int8, the required cores, and those only reported.
_TARGETS = [
    ("aarch64", (FMLA,), (SMLAL,), [_N1, _N2, _V1, _V2], [_A55, _A510]),
    ("aarch64-dotprod", (FMLA,), (SDOT,), [_N1, _N2, _V1, _V2], [_A55, _A510]),
    ("aarch64-i8mm", (FMLA,), (SMMLA,), [_N2, _V1, _V2], [_A510]),
    # This one is timed, so its rows show how far a model can be trusted.
    ("x86-64-v3", x86_floats("ymm"), x86_integers("ymm"), [], ["znver3"]),
    ("x86-64-v3-vnni", x86_floats("ymm"), x86_vnni("ymm"), ["alderlake"], []),
    ("x86-64-v4", x86_floats("zmm"), x86_integers("zmm"), ["skylake-avx512"], []),
    ("x86-64-v4-vnni", x86_floats("zmm"), x86_vnni("zmm"), ["icelake-server", "znver4"], []),
]

ROWS = [
    Row(target, precision, cpu, multiplies, cpu in required)
    for target, floats, integers, required, reported in _TARGETS
    for precision, multiplies in [(FP32, floats), (INT8, integers)]
    for cpu in required + reported
]
