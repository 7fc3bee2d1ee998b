"""The Objective-C binding, on GNUstep."""

import subprocess

from devkit import cross


def test_binding(clang, square_program):
    arguments = [*clang, "-DPRECAST_BUILD_OBJC=ON", "-DCMAKE_OBJC_COMPILER=clang-22"]
    folder = cross.build("objc", arguments, "precast-objc-tests")
    subprocess.run([folder / "test" / "precast-objc-tests", square_program], check=True)
