"""The entry points of the command-line tools."""

import os
import runpy
import sys

from precast._tools import BINARIES, environment


def precast() -> None:
    _become("precast")


def precast_run() -> None:
    _become("precast-run")


def precast_generate() -> None:
    _become("precast-generate")


def export_causal_lm() -> None:
    runpy.run_path(str(BINARIES / "precast-export-causal-lm"), run_name="__main__")


def _become(tool: str) -> None:
    os.execve(BINARIES / tool, [tool, *sys.argv[1:]], environment())
