"""The runtime for 64-bit Arm Linux, under emulation."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

from devkit import cross, tvm_files
from devkit.binaries import Argument
from devkit.tensors import Tensors

# For each target, an emulated CPU that has its features and none of the next one's.
CPUS = {"aarch64": "cortex-a53", "aarch64-dotprod": "cortex-a76", "aarch64-i8mm": "max"}

_OPTIONS = [
    f"--toolchain={cross.SOURCE}/cmake/aarch64-linux.cmake",
    "-DPRECAST_USE_LIBZIP=OFF",
    "-DPRECAST_BUILD_RUN=ON",
    "-DPRECAST_BUILD_TESTS=ON",
]


@cache
def build(name: str) -> Path:
    """The path of one of the runtime's executables, brought up to date."""
    folder = cross.build("aarch64", _OPTIONS, name)
    return next(path for path in folder.rglob(name) if path.is_file())


def emulator(cpu: str, page_bytes: int = 4096) -> list[str]:
    return ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", cpu, "-p", str(page_bytes)]


def run(
    program: Path, inputs: Tensors, *flags: Argument, cpu: str = "max", page_bytes: int = 4096
) -> Tensors:
    with tempfile.TemporaryDirectory() as scratch:
        given, taken = Path(scratch, "inputs.params"), Path(scratch, "outputs.params")
        given.write_bytes(tvm_files.encode_params(inputs))
        arguments = [build("precast-run"), program, "--inputs", given, "--outputs", taken, *flags]
        command = [*emulator(cpu, page_bytes), *map(str, arguments)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return tvm_files.decode_params(taken.read_bytes())
