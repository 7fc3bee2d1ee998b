"""The names that programs are written against, as today's build has them."""

import inspect
import json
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


def c_declarations():
    """The type of each function, the value of each constant, and the fields of each struct."""
    folder = checkout.ROOT / "runtime" / "bindings" / "c" / "include"
    flags = ["-x", "c", "-fsyntax-only", "-Xclang", "-ast-dump=json", "-I", folder]
    lines = set()
    for node in json.loads(_print("clang-22", *flags, folder / "precast" / "runtime.h"))["inner"]:
        name, parts = node.get("name", ""), node.get("inner", [])
        if node["kind"] == "EnumDecl":
            for each in parts:
                if each.get("name", "").startswith("PRECAST_"):
                    value = re.search(r'"value": "(-?\d+)"', json.dumps(each))[1]
                    lines.add(f"{each['name']} = {value}")
        elif name.startswith("precast_") and node["kind"] == "RecordDecl":
            fields = enumerate(each for each in parts if each["kind"] == "FieldDecl")
            lines |= {f"{name}[{i}] {f['name']}: {f['type']['qualType']}" for i, f in fields}
        elif name.startswith("precast_"):
            lines.add(f"{name}: {node['type']['qualType']}")
    return lines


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


LISTS = {
    "symbols": c_symbols,
    "declarations": c_declarations,
    "flags": flags,
    "python": python_names,
}
