"""Builds the runtime alone for other machines and compilers, and measures its code."""

import fcntl
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from devkit import checkout, firmware

SOURCE = checkout.ROOT / "runtime"
_SMALL = ["-DCMAKE_BUILD_TYPE=MinSizeRel", "-DPRECAST_KERNELS=", "-DPRECAST_USE_LIBZIP=OFF"]

CORTEX_M = [f"--toolchain={SOURCE}/cmake/cortex-m4f.cmake", *_SMALL]
SMALL_HOST = ["-DCMAKE_CXX_COMPILER=g++", *_SMALL]

# What an application calls, from loading a program to reading its outputs.
_APPLICATION = """
#include "runtime/backends/cpu/CpuBackend.h"
#include "runtime/backends/cpu/LinkedBackend.h"
#include "runtime/core/Session.h"
using namespace precast::runtime;
extern "C" [[gnu::section(".application")]]
bool use(Span<uint8_t> bytes, const char *name, const Value &input) {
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
    """In bytes. The constants are mostly messages."""

    code: int
    constants: int


def build(name: str, arguments: list[str], *targets: str) -> Path:
    """Brings the targets, or all, up to date in build/cross/NAME."""
    folder = checkout.BUILD / "cross" / name
    configure = ["cmake", "-G", "Ninja", "-S", str(SOURCE), "-B", str(folder), *arguments]
    configure += ["-DCMAKE_CXX_COMPILER_LAUNCHER=ccache", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    make = ["ninja", f"-j{len(os.sched_getaffinity(0))}", "-C", str(folder), *targets]
    # Relative paths let the folders share ccache's results.
    environment = {**os.environ, "CCACHE_BASEDIR": str(checkout.ROOT)}
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for command in (configure, make):
            result = subprocess.run(command, capture_output=True, text=True, env=environment)
            if result.returncode != 0:
                raise RuntimeError(f"cannot build for {name}:\n{result.stdout}{result.stderr}")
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
        # The C library and the compiler's own are the application's, and so are not counted.
        flags += ["-nostdlib", "-Wl,--gc-sections,--entry=use,--unresolved-symbols=ignore-all"]
        subprocess.run([*compiler, *flags, source, *libraries, "-o", image], check=True)
        listing = subprocess.check_output(["llvm-size-22", "-A", image], text=True)
    sections = {name: int(size) for name, size in re.findall(r"^(\.\S+) +(\d+)", listing, re.M)}
    return CodeSize(sections[".text"], sections[".rodata"])
