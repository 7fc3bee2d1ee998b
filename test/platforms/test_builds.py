"""The runtime alone, with its tests: by g++, and by clang under each sanitizer."""

import subprocess

import pytest

from devkit import binaries, cross
from devkit.bench.requirements import MAX_CODE_BYTES
from devkit.demo import model_file


def test_gcc():
    arguments = ["-DCMAKE_C_COMPILER=gcc", "-DCMAKE_CXX_COMPILER=g++", "-DPRECAST_BUILD_TESTS=ON"]
    folder = cross.build("gcc", arguments)
    subprocess.run([folder / "test" / "precast-runtime-tests", "--gtest_brief=1"], check=True)


@pytest.mark.parametrize("sanitizers", ["address,undefined", "thread"])
def test_sanitizers(sanitizers, clang):
    flags = f"-fsanitize={sanitizers} -fno-sanitize-recover=all -gline-tables-only"
    arguments = [*clang, f"-DCMAKE_C_FLAGS={flags}", f"-DCMAKE_CXX_FLAGS={flags}"]
    folder = cross.build(sanitizers.replace(",", "-"), arguments, "precast-runtime-tests")
    subprocess.run([folder / "test" / "precast-runtime-tests", "--gtest_brief=1"], check=True)


def test_build_with_only_the_kernels_that_a_program_names(tmp_path):
    needing = binaries.compile_model(
        model_file.PATH, tmp_path / "a.precast", "--target", "portable"
    )
    names = binaries.inspect(needing)["portable_kernels"]
    for kept, status in [(names, 0), (names[1:], 1)]:
        arguments = [
            "-DCMAKE_CXX_COMPILER=g++",
            "-DPRECAST_BUILD_RUN=ON",
            "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--gc-sections",
        ]
        arguments.append(f"-DPRECAST_KERNELS={';'.join(kept)}")
        run = cross.build("chosen-kernels", arguments, "precast-run") / "bin" / "precast-run"
        result = subprocess.run([run, needing], capture_output=True, text=True)
        assert result.returncode == status
        assert b"kAttention" not in run.read_bytes()
    assert f'needs the portable kernel "{names[0]}"' in result.stderr


@pytest.mark.parametrize(("machine", "limit"), MAX_CODE_BYTES.items())
def test_code_size(machine, limit):
    assert cross.measure(machine).code <= limit
