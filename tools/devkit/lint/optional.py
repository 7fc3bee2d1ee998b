"""Sources that the default build leaves out."""

from pathlib import Path

# libtorch is too large to install for linting, so test/platforms runs clang-tidy on these.
NEED_LIBTORCH = [Path("runtime/bindings/aten/Bridge.cpp"), Path("test/runtime/aten/BridgeTest.cpp")]

# It includes a compiled model's header, so test/packages runs clang-tidy on it.
NEED_A_MODEL = [Path("docs/examples/classifier/Main.cpp")]

# A build has either this folder's driver or what stands in for it, by whether it found ONNX
# Runtime's header.
HTP_FOLDER = Path("runtime/backends/qnn/htp")
