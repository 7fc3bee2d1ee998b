"""The names that programs are written against, as today's build has them."""

import re
import subprocess

from devkit import binaries, checkout

COMMANDS = ["compile", "inspect", "compare", "report", "operators", "targets"]


def _print(*command):
    return subprocess.check_output(command, text=True)


def c_symbols():
    library = checkout.BUILD / "lib" / "libprecast.so"
    return set(_print("llvm-nm-22", "--dynamic", "--defined-only", "-j", library).split())


def flags():
    tools = [[binaries.PRECAST, command] for command in COMMANDS]
    tools += [[binaries.PRECAST_RUN], [binaries.PRECAST_GENERATE]]
    return {
        " ".join([tool.name, *command, flag])
        for tool, *command in tools
        for names in re.findall(r"^  (-[\w,-]+)", _print(tool, *command, "--help"), re.MULTILINE)
        for flag in names.split(",")
    }


LISTS = {"symbols": c_symbols, "flags": flags}
