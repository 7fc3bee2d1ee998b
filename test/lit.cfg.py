"""Runs each .mlir file here by its RUN lines. CTest passes the two parameters."""

import os
import sys
from pathlib import Path

import lit.formats

config = globals()["config"]
parameters = globals()["lit_config"].params
build = Path(parameters["build"]).resolve()

config.name = "Precast"
config.suffixes = [".mlir"]
config.excludes = ["Inputs", "e2e"]
config.test_format = lit.formats.ShTest()
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(build / "test" / "lit")
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), parameters["llvm"], os.environ["PATH"]]
)
config.substitutions.append(("%python", sys.executable))
