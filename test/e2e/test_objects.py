"""A model as an object file and a C header, in each system's format."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from checks import assert_refused, compile_for, invoke
from devkit import binaries, checkout, firmware
from graphs import graph_of


def network(g):
    x = g.op("Relu", g.same_conv(g.input(1, 3, 6, 6, name='*/ #error "x'), 8))
    return g.op("Cos", g.linear(g.op("Flatten", x), 10))


def compile_object(name, *flags):
    model = graph_of(network).save()
    return binaries.compile_model(model, Path(name), "--emit", "object", *flags)


def tool(name, *arguments):
    return subprocess.check_output([f"{name}-22", *arguments], text=True)


def test_two_objects_run_in_one_application():
    g = graph_of(network)
    (sample,) = g.samples(1)
    (expected,) = binaries.run(compile_for("host", g.save()), sample).values()
    compile_object("first.o", "--target", "x86-64,host")
    compile_object("other.o", "--symbol-prefix", "second", "--target", "portable")

    (image,) = sample.values()
    source = firmware.application({"first": "first.h", "second": "other.h"}, image[np.newaxis])
    Path("main.cpp").write_text(source + firmware.HOSTED_MAIN)
    libraries = firmware.libraries(checkout.BUILD / "runtime")
    tool(
        "clang++", "-std=c++17", f"-I{checkout.ROOT}", "main.cpp", "first.o", "other.o", *libraries
    )
    outputs = firmware.parse(subprocess.check_output(["./a.out"], text=True), np.float32)
    np.testing.assert_array_equal(outputs[0], expected.ravel())
    np.testing.assert_allclose(outputs[1], expected.ravel(), atol=1e-5)


@pytest.mark.parametrize(
    ("target", "file_format", "linker"),
    [
        (
            "aarch64-linux-android+dotprod",
            "elf64-littleaarch64",
            ["ld.lld", "-shared", "-z", "text"],
        ),
        ("thumbv7m-none-eabi+portable", "elf32-littlearm", ["ld.lld", "-e", "net_program"]),
        ("cortex-m4f+portable", "elf32-littlearm", ["ld.lld", "-e", "net_program"]),
        ("arm64-apple-ios15+i8mm", "Mach-O arm64", ["ld64.lld", "-arch", "arm64"]),
        ("x86_64-apple-macos12+avx2+fma", "Mach-O 64-bit x86-64", ["ld64.lld", "-arch", "x86_64"]),
        ("x86_64-pc-windows-msvc", "COFF-x86-64", ["lld-link", "/dll", "/noentry"]),
        ("aarch64-pc-windows-msvc", "COFF-ARM64", ["lld-link", "/dll", "/noentry"]),
    ],
)
def test_format(target, file_format, linker):
    compile_object("net.o", "--target", target)
    report = tool("llvm-readobj", "--relocations", "net.o")
    assert f"Format: {file_format}" in report
    assert "Relocations [\n]" in report
    assert tool("llvm-nm", "--undefined-only", "net.o") == ""

    # The letters are those of code and of read-only data, which Mach-O does not tell apart.
    kinds = {name: kind for kind, name in re.findall(r"(\w) _?net_(\w+)", tool("llvm-nm", "net.o"))}
    assert kinds["program"] == ("R" if target.endswith("portable") else "T")
    assert kinds["weights"] == ("S" if "apple" in target else "R")
    if "apple" in target:
        system = "ios" if "ios" in target else "macos"
        linker = [*linker, "-dylib", "-platform_version", system, "15", "15"]
    tool(*linker, "net.o")


def test_header_is_plain_c_with_no_text_of_the_model():
    compile_object("my-net.v2.o")
    header = Path("my-net.v2.h").read_text()
    assert "#error" not in header
    assert "precast::kernels::kMath" in header
    Path("use.c").write_text('#include "my-net.v2.h"\nchar fits[sizeof my_net_v2_weights];\n')
    tool("clang", "-std=c89", "-pedantic", "-Werror", "-c", "use.c")


def test_program_taken_out_of_an_object_is_refused():
    compile_object("net.o", "--external-weights")
    tool("llvm-objcopy", "-O", "binary", "net.o", "net.precast")
    assert_refused(binaries.PRECAST_RUN, "net.precast", mentions=["link that instead"])


def test_weights_may_stay_outside():
    compile_object("net.o", "--external-weights")
    assert "net_weights" not in tool("llvm-nm", "net.o") + Path("net.h").read_text()
    compile_for("host", "model.onnx")
    assert Path("net.weights").read_bytes() == Path("host.weights").read_bytes()
    assert not list(Path().glob("*.partial"))


@pytest.mark.parametrize(
    ("flags", "mention"),
    [
        (["-o", "net.o", "--symbol-prefix", "a;b"], "C name"),
        (["-o", "2.o"], "--symbol-prefix"),
        (["-o", "net.h"], "its own header"),
        (["-o", "net.o", "--target", "x86-64,aarch64"], "one system"),
        (["-o", "net.o", "--target", "wasm32-unknown-unknown+portable"], "ELF, Mach-O or COFF"),
        (["-o", "net.o", "--target", "aarch64_be-linux-gnu+portable"], "little-endian"),
        (["-o", "nowhere/net.o"], "cannot write nowhere/net.o:"),
        (["-o", "net.o", "--max-flash", "1kB"], "--max-flash"),
    ],
)
def test_refusal(flags, mention):
    command = [binaries.PRECAST, "compile", graph_of(network).save(), "--emit", "object"]
    assert_refused(*command, *flags, mentions=[mention])


def test_an_unknown_system_is_wrong_usage():
    command = [binaries.PRECAST, "compile", "model.onnx", "-o", "a.precast"]
    result = invoke(*command, "--target", "abacus+portable")
    assert (result.returncode, "abacus" in result.stderr) == (2, True)
