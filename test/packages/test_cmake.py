"""Separate projects that use the installed package, or fetch the runtime."""

import os
import shlex
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from commands import run
from devkit import checkout

APPLICATION = """
#include "doubler.h"
#include "runtime/extensions/Module.h"
#include <cstdio>
using namespace precast::runtime;
int main() {
  auto module = Module::fromMemory({doubler_program, DOUBLER_PROGRAM_BYTES},
                                   {doubler_weights, DOUBLER_WEIGHTS_BYTES});
  float x[] = {1, 2, 3};
  auto outputs = module->run("forward", {Tensor{ElementType::F32, 1, {3}, {}, x}});
  std::printf("%g", static_cast<float *>((*outputs)[0].tensor.data)[2]);
}
"""
USE = """
precast_add_model(doubler MODEL doubler.onnx OBJECT)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE doubler Precast::Runtime)
"""


def save_model(path, factor=2):
    """Its weights are in a file that only the depfile tells of."""
    model = onnx.parser.parse_model(
        '<ir_version: 10, opset_import: ["": 20]> g (float[3] x) => (float[3] y) { y = Mul (x, w) }'
    )
    model.graph.initializer.append(numpy_helper.from_array(np.float32([factor] * 3), "w"))
    onnx.save(
        model, path, save_as_external_data=True, location=f"{path.stem}.bin", size_threshold=0
    )


def make_project(how):
    source = Path("my project").absolute()
    source.mkdir()
    (source / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.20)\nproject(App CXX)\n{how}\n{USE}"
    )
    (source / "main.cpp").write_text(APPLICATION)
    save_model(source / "doubler.onnx")
    return source


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_find_package(installed, generator):
    source = make_project("find_package(Precast 0.1 REQUIRED COMPONENTS Runtime Tools)")
    run(
        "cmake",
        "-S",
        source,
        "-B",
        "out",
        "-G",
        generator,
        f"-DCMAKE_PREFIX_PATH={installed}",
        "-DCMAKE_CXX_COMPILER=g++",
    )
    run("cmake", "--build", "out")
    assert run("out/app") == "6"
    (source / "doubler.bin").write_bytes(np.float32([5] * 3).tobytes())
    run("cmake", "--build", "out")
    assert run("out/app") == "15"


def test_fetched_and_cross_compiled(installed):
    declaration = (
        f'FetchContent_Declare(Precast SOURCE_DIR "{checkout.ROOT}" SOURCE_SUBDIR runtime)'
    )
    source = make_project(
        f"include(FetchContent)\nset(PRECAST_USE_LIBZIP OFF)\n{declaration}\n"
        "FetchContent_MakeAvailable(Precast)"
    )
    toolchain = checkout.ROOT / "runtime" / "cmake" / "aarch64-linux.cmake"
    environment = {**os.environ, "PATH": f"{installed}/bin:{os.environ['PATH']}"}
    run(
        "cmake", "-S", source, "-B", "out", "-G", "Ninja", "--toolchain", toolchain, env=environment
    )
    run("cmake", "--build", "out", "--target", "app")
    assert run("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "out/app") == "6"


def test_pkg_config(installed):
    def flags(name):
        environment = {**os.environ, "PKG_CONFIG_PATH": f"{installed}/lib/pkgconfig"}
        return shlex.split(run("pkg-config", "--cflags", "--libs", name, env=environment))

    source = make_project("")
    run(
        installed / "bin/precast",
        "compile",
        source / "doubler.onnx",
        "--emit",
        "object",
        "-o",
        "doubler.o",
    )
    run(
        "g++",
        "-std=c++17",
        "-I.",
        source / "main.cpp",
        "doubler.o",
        *flags("precast-cxx"),
        "-o",
        "app",
    )
    assert run("./app") == "6"

    Path("main.c").write_text(
        "#include <precast/runtime.h>\nint main(void) { precast_program_release(0); }"
    )
    run("gcc", "main.c", *flags("precast"), f"-Wl,-rpath,{installed}/lib", "-o", "app")
    run("./app")


def test_a_matrix_redoes_only_what_changed(installed):
    def build():
        return sorted(
            line.split()[-1]
            for line in run("ninja", "-C", "out").splitlines()
            if "Compiling" in line
        )

    def read_all():
        return {path: path.read_bytes() for path in Path("out").glob("*/*.precast")}

    models = Path("models").absolute()
    models.mkdir()
    for factor, name in enumerate(["one", "two"], 2):
        save_model(models / f"{name}.onnx", factor)
    run(
        "cmake",
        "-S",
        checkout.ROOT / "docs/examples/matrix",
        "-B",
        "out",
        "-G",
        "Ninja",
        f"-DCMAKE_PREFIX_PATH={installed}",
        f"-DMODELS={models}",
    )
    assert len(build()) == len(before := read_all()) == 6
    assert build() == []
    (models / "two.bin").touch()
    assert build() == ["two_aarch64", "two_aarch64_i8mm", "two_x86_64_v3"]
    assert read_all() == before


def test_the_compiler_loads_its_own_libraries(installed):
    lines = run("ldd", installed / "bin/precast").splitlines()
    others = {
        line.split(".")[0].strip()
        for line in lines
        if "=> /" in line and str(installed) not in line
    }
    assert others == {"libc", "libm", "libgcc_s", "libstdc++"}


def test_the_archives_hold_one_component_each():
    run("cpack", "--config", checkout.BUILD / "CPackConfig.cmake", "-B", ".")
    runtime, tools = (set(run("tar", "tf", path).split()) for path in sorted(Path().glob("*.gz")))
    shutil.rmtree("_CPack_Packages")
    assert {"lib/libprecast.so", "share/doc/precast-runtime/LICENSE"} <= runtime
    assert not any("LLVM" in name or name.startswith("bin") for name in runtime)
    assert {"bin/precast", "share/doc/Precast/third-party/libllvm22.txt"} <= tools


def test_named_methods_with_samples_and_any_output_name(installed):
    source = make_project("find_package(Precast REQUIRED)")
    np.save("samples.npy", np.float32([[1, 2, 3], [-3, 0, 1]]))
    with (source / "CMakeLists.txt").open("a") as file:
        file.write("""precast_add_model(pair MODEL a=doubler.onnx b=doubler.onnx OUTPUT pair.bin
            QUANTIZE w8a8 CALIBRATION a=../samples.npy b=../samples.npy)
            file(GENERATE OUTPUT weights.txt CONTENT $<TARGET_PROPERTY:pair,PRECAST_WEIGHTS>)""")
    run("cmake", "-S", source, "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={installed}")
    run("ninja", "-C", "build", "pair")
    assert "no work" in run("ninja", "-C", "build", "pair")
    assert Path(Path("build/weights.txt").read_text()).exists()
