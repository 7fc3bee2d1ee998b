"""Each input that once showed a fault, and a few sound ones, given to their fuzzer again."""

import subprocess

import pytest

from devkit import checkout
from devkit.fuzz import seeds
from devkit.fuzz.targets import CASES, FROZEN, TARGETS

# The others load LLVM, which takes valgrind too long.
RUNTIME = ["numpy", "program", "qnn", "tvm"]


@pytest.mark.parametrize("name", TARGETS)
def test_replay(name, tmp_path):
    seeds.gather(name, [FROZEN], tmp_path)
    files = [*tmp_path.iterdir(), *(CASES / name).glob("*")]
    assert files
    prefix = ["valgrind", "--quiet", "--error-exitcode=1"] if name in RUNTIME else []
    subprocess.run(
        [*prefix, checkout.BINARIES / f"precast-fuzz-{name}", *files], check=True, timeout=300
    )
