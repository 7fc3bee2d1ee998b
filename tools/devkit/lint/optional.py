"""Sources that the default build leaves out."""

from pathlib import Path

# libtorch is too large to install for linting, so test/platforms runs clang-tidy on these.
NEED_LIBTORCH = [Path("runtime/bindings/aten/Bridge.cpp"), Path("test/runtime/aten/BridgeTest.cpp")]
