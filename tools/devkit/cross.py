"""Builds the runtime alone for small and foreign machines, and measures its code."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from devkit import checkout, firmware

_SOURCE = checkout.ROOT / "runtime"
_SMALL = ["-DCMAKE_BUILD_TYPE=MinSizeRel", "-DPRECAST_KERNELS=", "-DPRECAST_BUILD_NUMPY=OFF"]

CORTEX_M = [f"--toolchain={_SOURCE}/cmake/cortex-m4f.cmake", *_SMALL]
SMALL_HOST = ["-DCMAKE_CXX_COMPILER=g++", *_SMALL]
AARCH64 = [f"--toolchain={_SOURCE}/cmake/aarch64-linux.cmake", "-DPRECAST_BUILD_NUMPY=OFF"]

# What an application calls, from loading a program to reading its outputs.
_APPLICATION = """
#include "runtime/backends/cpu/CpuBackend.h"
#include "runtime/backends/cpu/LinkedBackend.h"
#include "runtime/core/Session.h"
using namespace precast::runtime;
extern "C" bool use(Span<uint8_t> bytes, const char *name, const Value &input) {
  const Backend *backends[] = {&cpu::BACKEND()};
  Result<Program> program = Program::LOAD(bytes, bytes);
  Result<Method> method = program->findMethod(name);
  Result<Session> session = Session::create(*program, {{}, backends}, bytes);
  return session->bindInput(*method, 0, input).ok() &&
         session->bindOutput(*method, 0, bytes).ok() && session->run(*method).ok() &&
         session->getOutput(*method, 0).ok();
}
"""


@dataclass(frozen=True)
class CodeSize:
    """In bytes. The constants are nearly all messages."""

    code: int
    constants: int


def build(name: str, arguments: list[str], *targets: str) -> Path:
    """Brings build/cross/NAME up to date."""
    folder = checkout.BUILD / "cross" / name
    configure = ["cmake", "-G", "Ninja", "-S", str(_SOURCE), "-B", str(folder), "--log-level=ERROR"]
    subprocess.run([*configure, *arguments], check=True, stdout=subprocess.DEVNULL)
    result = subprocess.run(["ninja", "-C", folder, *targets], capture_output=True, text=True)
    if result.returncode != 0:
        raise RuntimeError(f"cannot build the runtime for {name}:\n{result.stdout}")
    return folder


def build_small(machine: str) -> Path:
    """The core, the cpu backend and no portable kernels, for "cortex-m" or "x86-64"."""
    arguments = CORTEX_M if machine == "cortex-m" else SMALL_HOST
    return build(machine, arguments, "PrecastCpuRuntime", "PrecastKernels")


def measure(machine: str, load: str = "load") -> CodeSize:
    """What the linker keeps of `build_small`, with `load` as the way to open a program."""
    if machine == "cortex-m":
        compiler, backend = ["arm-none-eabi-g++", *firmware.CORTEX_M_FLAGS], "getLinkedBackend"
    else:
        compiler, backend = ["g++", "-no-pie"], "getBackend"
    libraries = firmware.libraries(build_small(machine))
    with tempfile.TemporaryDirectory() as scratch:
        source, image = Path(scratch, "use.cpp"), Path(scratch, "use")
        source.write_text(_APPLICATION.replace("LOAD", load).replace("BACKEND", backend))
        flags = ["-std=c++17", "-Os", "-fno-exceptions", "-fno-rtti", f"-I{checkout.ROOT}"]
        # The C library is the application's, and so is not counted.
        flags += ["-nostdlib", "-Wl,--gc-sections,--entry=use,--unresolved-symbols=ignore-all"]
        subprocess.run([*compiler, *flags, source, *libraries, "-o", image], check=True)
        listing = subprocess.check_output(["llvm-size-22", "-A", image], text=True)
    sections = {name: int(size) for name, size in re.findall(r"^(\.\S+) +(\d+)", listing, re.M)}
    return CodeSize(sections[".text"], sections[".rodata"])
