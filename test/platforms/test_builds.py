"""The runtime alone, with its tests: by g++, and by clang under each sanitizer."""

import subprocess

import pytest


def test_gcc(build_runtime):
    arguments = ["-DCMAKE_C_COMPILER=gcc", "-DCMAKE_CXX_COMPILER=g++", "-DPRECAST_BUILD_TESTS=ON"]
    folder = build_runtime("gcc", arguments)
    subprocess.run([folder / "test" / "precast-runtime-tests", "--gtest_brief=1"], check=True)


@pytest.mark.parametrize("sanitizers", ["address,undefined", "thread"])
def test_sanitizers(sanitizers, build_runtime, clang):
    flags = f"-fsanitize={sanitizers} -fno-sanitize-recover=all -gline-tables-only"
    arguments = [*clang, f"-DCMAKE_C_FLAGS={flags}", f"-DCMAKE_CXX_FLAGS={flags}"]
    folder = build_runtime(sanitizers.replace(",", "-"), arguments, "precast-runtime-tests")
    subprocess.run([folder / "test" / "precast-runtime-tests", "--gtest_brief=1"], check=True)
