"""The ATen bridge, against Debian's libtorch and a current one."""

import subprocess

import pytest

from devkit import cache, checkout, cross
from devkit.lint import optional

CURRENT = cache.ROOT / "env" / "torch"


def build_with_debian(clang):
    return cross.build("aten-debian", [*clang, "-DPRECAST_BUILD_ATEN=ON"], "precast-aten-tests")


def test_debian(clang, square_program):
    folder = build_with_debian(clang)
    subprocess.run([folder / "test" / "precast-aten-tests", square_program], check=True)


@pytest.mark.skipif(
    not (CURRENT / "include" / "ATen").exists(),
    reason="no current PyTorch; `tools/dev test-models` installs it",
)
def test_current(clang, square_program):
    arguments = [
        *clang,
        "-DPRECAST_BUILD_ATEN=ON",
        f"-DPRECAST_ATEN_INCLUDE_DIR={CURRENT}/include",
        f"-DPRECAST_TORCH_LIBRARY={CURRENT}/lib/libtorch_cpu.so",
        f"-DPRECAST_C10_LIBRARY={CURRENT}/lib/libc10.so",
        # It needs the newer C++ library that lies beside it.
        f"-DCMAKE_EXE_LINKER_FLAGS=-L{CURRENT}/lib -Wl,-rpath,{CURRENT}/lib",
    ]
    folder = cross.build("aten-current", arguments, "precast-aten-tests")
    subprocess.run([folder / "test" / "precast-aten-tests", square_program], check=True)


def test_clang_tidy(clang):
    folder = build_with_debian(clang)
    sources = [checkout.ROOT / source for source in optional.NEED_LIBTORCH]
    subprocess.run(["clang-tidy-22", "--quiet", "-p", folder, *sources], check=True)
