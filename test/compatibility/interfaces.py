"""The names that programs are written against, as today's build has them."""

import inspect
import re
import subprocess

import precast
from devkit import binaries, checkout
from precast._program import LoadOptions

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


def python_names():
    """With each parameter, and its position if it can be given by that."""
    names = {f"load {option}=" for option in LoadOptions.__annotations__}
    public = {name: getattr(precast, name) for name in precast.__all__}
    for owner in (precast.Program, precast.Method, precast.Port):
        members = {**getattr(owner, "__dataclass_fields__", {}), **vars(owner)}
        public |= {f"{owner.__name__}.{name}": members[name] for name in members if name[0] != "_"}
    for name, value in public.items():
        names.add(name)
        parameters = inspect.signature(value).parameters if inspect.isfunction(value) else {}
        for position, each in enumerate(parameters.values()):
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
                names.add(
                    f"{name} {each.name}={'' if each.kind == each.KEYWORD_ONLY else position}"
                )
    return names


LISTS = {"symbols": c_symbols, "flags": flags, "python": python_names}
