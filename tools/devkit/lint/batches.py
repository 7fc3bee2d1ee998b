"""Joins sources that compile alike, since clang-tidy spends most of its time on their headers."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from devkit.lint.build_graph import Compilation

_MAX_SOURCES = 12
# What a line at the margin declares, roughly. A clash that this misses only costs time.
_DECLARED = re.compile(
    r"^(?!namespace|TEST)(?=\w)(?:[^(=\n]*?[ *&])??(\w+)(?: final)? ?(?:[(=\[{]|: )", re.MULTILINE
)


@dataclass
class Batch:
    # Empty for a source that must be checked alone.
    flags: tuple[str, ...]
    sources: list[Path] = field(default_factory=list)
    names: set[str] = field(default_factory=set)

    def join(self) -> str:
        """Not by #include, since some checks look only at the main file."""
        return "".join(source.read_text() for source in self.sources)


def form(compilations: Mapping[Path, Sequence[Compilation]]) -> list[Batch]:
    """The largest come first, so that the cores finish together."""
    batches: list[Batch] = []
    for source, built in compilations.items():
        flags = _get_flags(built[0]) if len(built) == 1 and source.suffix == ".cpp" else ()
        names = set(_DECLARED.findall(source.read_text()))
        for batch in batches:
            has_room = len(batch.sources) < _MAX_SOURCES and not batch.names & names
            is_alike = (flags, source.parent) == (batch.flags, batch.sources[0].parent)
            if flags and is_alike and has_room:
                break
        else:
            batches.append(batch := Batch(flags))
        batch.sources.append(source)
        batch.names |= names
    return sorted(batches, key=lambda batch: -len(batch.sources))


def _get_flags(compilation: Compilation) -> tuple[str, ...]:
    arguments = shlex.split(compilation.command)
    return tuple(arguments[1 : arguments.index("-o")])
