from pathlib import Path

import onnx
import pytest

from devkit import binaries


@pytest.fixture(scope="session")
def clang() -> list[str]:
    """CMake arguments for an unoptimized build by clang, with the tests."""
    return [
        "-DCMAKE_C_COMPILER=clang-22",
        "-DCMAKE_CXX_COMPILER=clang++-22",
        "-DCMAKE_BUILD_TYPE=None",
        "-DPRECAST_BUILD_TESTS=ON",
    ]


@pytest.fixture(scope="session")
def square_program(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("square")
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["" : 17]>
        square (float[2, 3] x) => (float[2, 3] y) <float[3] bias = {1, 2, 3}> {
            square = Mul(x, x)
            y = Add(square, bias)
        }""")
    onnx.save(model, folder / "square.onnx")
    return binaries.compile_model(folder / "square.onnx", folder / "square.precast")
