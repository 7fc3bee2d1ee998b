"""Small applications that link a model's object file, and a board to run them on."""

import subprocess
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from devkit import checkout

_COMMON = """
#include "runtime/backends/cpu/LinkedBackend.h"
#include "runtime/core/Session.h"
#include "runtime/kernels/Kernels.h"
using namespace precast::runtime;

void print(char character);

static bool succeeded(const Status &status) {
  for (const char *text = status.message(); *text; ++text)
    print(*text);
  return status.ok();
}
"""

_MODEL = Template("""
#include "$header"

static bool run_$prefix() {
  alignas(Session::kMemoryAlignment) static uint8_t memory[${MACRO}_SESSION_BYTES];
  alignas(8) static uint8_t output[${MACRO}_OUTPUT0_BYTES];
  const Kernel kernels[${MACRO}_KERNEL_COUNT + 1] = {${MACRO}_KERNELS};
  const Backend *backends[] = {&cpu::getLinkedBackend()};
  Environment environment = {{kernels, ${MACRO}_KERNEL_COUNT}, backends};

  Result<Program> program = Program::$load(${prefix}_program, ${prefix}_weights);
  if (!succeeded(program.status()))
    return false;
  Method method = program->getMethod(0);
  Result<Session> session = Session::create(*program, environment, memory);
  if (!succeeded(session.status()) || !succeeded(session->bindOutput(method, 0, output)))
    return false;
  for (const auto &sample : kSamples) {
    Tensor input = method.getInput(0).tensor;
    input.data = const_cast<uint8_t *>(sample);
    if (!succeeded(session->bindInput(method, 0, input)) || !succeeded(session->run(method)))
      return false;
    for (uint8_t byte : output) {
      print("0123456789abcdef"[byte >> 4]);
      print("0123456789abcdef"[byte & 15]);
    }
    print('\\n');
  }
  return true;
}
""")

HOSTED_MAIN = """
#include <cstdio>
void print(char character) { std::putchar(character); }
int main() { return runAll() ? 0 : 1; }
"""

# Arm's MPS2 board with the AN386 image. The addresses are its first UART's and the processor's.
_BOARD_MAIN = """
#include <cstring>
extern "C" char __data_source[], __data_start[], __data_end[], __bss_end[], __stack_top[];
static volatile uint32_t &at(uintptr_t address) { return *(volatile uint32_t *)address; }

void print(char character) {
  while (at(0x40004004) & 1) {}
  at(0x40004000) = character;
}

static void stop() {
  at(0xe000ed0c) = 0x05fa0004;
  for (;;) {}
}

extern "C" void reset() {
  at(0xe000ed88) = 0xf << 20;
  __asm__ volatile("dsb; isb" ::: "memory");
  std::memcpy(__data_start, __data_source, __data_end - __data_start);
  std::memset(__data_end, 0, __bss_end - __data_end);
  at(0x40004010) = 16;
  at(0x40004008) = 1;
  runAll();
  stop();
}

[[gnu::used, gnu::section(".vectors")]] static void *const vectors[] = {
    __stack_top, (void *)reset, (void *)stop, (void *)stop};
"""

_MEMORY_MAP = """
ENTRY(reset)
MEMORY { flash (rx) : ORIGIN = 0, LENGTH = 4M  ram (rw) : ORIGIN = 0x20000000, LENGTH = 256K }
SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) } > flash
  .rodata : { *(.rodata*) } > flash
  .data : { __data_start = .; *(.data*) __data_end = .; } > ram AT > flash
  .bss : { *(.bss*) __bss_end = .; } > ram
  /DISCARD/ : { *(.ARM.exidx*) }
  __data_source = LOADADDR(.data);
  __stack_top = ORIGIN(ram) + LENGTH(ram);
}
"""

CORTEX_M_FLAGS = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-Wno-psabi"]


def application(headers: Mapping[str, str], samples: NDArray[Any], load: str = "load") -> str:
    """C++ whose runAll() prints, for each prefix and sample, a line of the output's bytes."""
    rows = ",\n".join("{" + ",".join(map(str, sample.tobytes())) + "}" for sample in samples)
    data = f"alignas(8) static const uint8_t kSamples[][{samples[0].nbytes}] = {{{rows}}};\n"
    models = "".join(
        _MODEL.substitute(header=header, prefix=prefix, MACRO=prefix.upper(), load=load)
        for prefix, header in headers.items()
    )
    calls = " && ".join(f"run_{prefix}()" for prefix in headers)
    return f"{_COMMON}{data}{models}static bool runAll() {{ return {calls}; }}\n"


def parse(printed: str, dtype: DTypeLike) -> NDArray[Any]:
    lines = printed.splitlines()
    if not lines or not all(line.isalnum() for line in lines):
        raise RuntimeError(f"the application failed: {printed!r}")
    return np.stack([np.frombuffer(bytes.fromhex(line), dtype) for line in lines])


def libraries(runtime_build: Path) -> list[Path]:
    """In the order in which to link them."""
    names = ["CpuRuntime", "Platform", "Kernels", "RuntimeCore"]
    return [next(runtime_build.rglob(f"libPrecast{name}.a")) for name in names]


def link_for_board(source: str, folder: Path, runtime_build: Path, *extras: str | Path) -> Path:
    """Links with no start-up files and no system calls, so any use of the heap fails here."""
    (folder / "main.cpp").write_text(source + _BOARD_MAIN)
    (folder / "board.ld").write_text(_MEMORY_MAP)
    command: list[str | Path] = ["arm-none-eabi-g++", *CORTEX_M_FLAGS, "-std=c++17", "-Os"]
    command += ["-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", f"-I{checkout.ROOT}"]
    command += [
        "-nostartfiles",
        "--specs=nano.specs",
        "-Tboard.ld",
        "-Wl,--gc-sections,--fatal-warnings",
    ]
    command += ["main.cpp", *extras, *libraries(runtime_build), "-o", "firmware.elf"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "firmware.elf"


def run_on_board(image: Path) -> str:
    command: list[str | Path] = ["qemu-system-arm", "-machine", "mps2-an386", "-kernel", image]
    command += ["-display", "none", "-nic", "none", "-serial", "stdio", "-no-reboot"]
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True, timeout=120
    ).stdout
