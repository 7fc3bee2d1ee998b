"""Runs the command-line tools.

They alone define the options, and in a process of its own a compile can be stopped at any point.
"""

import os
import re
import subprocess
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from precast._errors import CompileWarning, Error, UsageError

BINARIES = Path(__file__).parent / "bin"

AnyPath: TypeAlias = str | os.PathLike[str]
_Single: TypeAlias = AnyPath | int | float | range
Option: TypeAlias = (
    bool | _Single | Sequence[_Single] | Mapping[str, _Single | Sequence[_Single]] | None
)

_WRONG_USAGE = 2
# Since `output` is where the program goes.
_RENAMED = {"output_tensors": "output"}


def environment() -> dict[str, str]:
    """Where there is no /proc, the loader must be told a tool's folder to find its libraries."""
    return {**os.environ, "LD_ORIGIN_PATH": str(BINARIES)}


def to_flags(options: Mapping[str, Option]) -> Iterator[str]:
    for name, value in options.items():
        flag = "--" + _RENAMED.get(name, name).replace("_", "-")
        if value is True:
            yield flag
        elif isinstance(value, Mapping):
            yield from (f"{flag}={key}={','.join(_spell(each))}" for key, each in value.items())
        elif value is not None and value is not False:
            yield from (f"{flag}={each}" for each in _spell(value))


def _spell(value: _Single | Sequence[_Single]) -> list[str]:
    if isinstance(value, range) and value.step == 1:
        return [f"{value.start}..{value.stop - 1}"]
    if isinstance(value, str | os.PathLike):
        return [os.fspath(value)]
    if isinstance(value, Sequence):
        return [text for each in value for text in _spell(each)]
    return [str(value)]


def to_argument(path: AnyPath) -> str:
    """No path is then taken for a flag, or for METHOD=PATH."""
    text = os.fspath(path)
    return f"./{text}" if re.match(r"-|\w+=", text) else text


@contextmanager
def _progress_descriptors() -> Iterator[list[int]]:
    """A copy of standard error if that is a terminal, since a tool's own goes to a pipe."""
    descriptors = [os.dup(2)] if sys.stderr is sys.__stderr__ and os.isatty(2) else []
    try:
        yield descriptors
    finally:
        for each in descriptors:
            os.close(each)


def run(tool: str, *arguments: str, warns: bool = True) -> str:
    """What it printed."""
    pipe = subprocess.PIPE
    command = [str(BINARIES / tool), *arguments]
    with (
        _progress_descriptors() as terminal,
        subprocess.Popen(
            command,
            env=environment() | ({"PRECAST_PROGRESS_FD": str(*terminal)} if terminal else {}),
            pass_fds=terminal,
            stdout=pipe,
            stderr=pipe,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        try:
            printed, messages = process.communicate()
        except BaseException:
            # Unlike a kill, this lets it remove the files that it had begun.
            process.terminate()
            process.wait()
            raise
    errors = []
    for message in re.split(r"^(?=error: |warning: )", messages, flags=re.MULTILINE):
        if message.startswith("error: "):
            errors.append(message.removeprefix("error: ").strip())
        elif message.strip() and warns:
            warnings.warn(message.removeprefix("warning: ").strip(), CompileWarning, stacklevel=3)
    if process.returncode == 0:
        return printed
    kind = UsageError if process.returncode == _WRONG_USAGE else Error
    raise kind("\n".join(errors) or f"{tool} ended with status {process.returncode}")
