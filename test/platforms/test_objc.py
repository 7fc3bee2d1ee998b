"""The Objective-C binding, on GNUstep."""

import subprocess


def test_binding(build_runtime, clang, square_program):
    arguments = [*clang, "-DPRECAST_BUILD_OBJC=ON", "-DCMAKE_OBJC_COMPILER=clang-22"]
    folder = build_runtime("objc", arguments, "precast-objc-tests")
    subprocess.run([folder / "test" / "precast-objc-tests", square_program], check=True)
