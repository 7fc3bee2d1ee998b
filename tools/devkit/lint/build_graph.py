"""How the build compiles each source file, and what each compilation read."""

import json
import shlex
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from devkit import checkout


@dataclass(frozen=True)
class Compilation:
    command: str
    # The source and its headers in the checkout, generated ones included. Empty if not yet built.
    project_inputs: frozenset[Path]


def compilations() -> dict[Path, list[Compilation]]:
    """Keyed by source file; a file in two targets is compiled twice."""
    inputs = _project_inputs_by_object()
    found = defaultdict(list)
    for entry in json.loads((checkout.BUILD / "compile_commands.json").read_text()):
        arguments = shlex.split(entry["command"])
        object_file = _resolve(arguments[arguments.index("-o") + 1])
        compilation = Compilation(entry["command"], inputs.get(object_file, frozenset()))
        found[_resolve(entry["file"])].append(compilation)
    return dict(found)


def _project_inputs_by_object() -> dict[Path, frozenset[Path]]:
    listing = subprocess.check_output(["ninja", "-t", "deps"], cwd=checkout.BUILD, text=True)
    inputs = {}
    for record in filter(None, listing.strip().split("\n\n")):
        heading, *lines = record.splitlines()
        if heading.endswith("(VALID)"):
            paths = (_resolve(line.strip()) for line in lines)
            inputs[_resolve(heading.partition(": #deps")[0])] = frozenset(
                filter(_is_project_text, paths)
            )
    return inputs


@cache
def _resolve(name: str) -> Path:
    return (checkout.BUILD / name).resolve()


@cache
def _is_project_text(path: Path) -> bool:
    # The sources of a precompiled header are listed too, and unlike its bytes they are stable.
    in_project = path.is_relative_to(checkout.ROOT) or path.is_relative_to(_resolve("."))
    return in_project and path.suffix != ".pch"
