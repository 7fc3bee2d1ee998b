"""Programs, and their methods as functions."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from precast import _runtime
from precast._errors import Error, UsageError, no_such_method, suggest
from precast._ports import Port, conform, find_key
from precast._tools import AnyPath


class LoadOptions(TypedDict, total=False):
    threads: int
    check_weights_hash: bool
    allow_machine_code: bool
    qnn_driver: Literal["sim", "htp"] | None
    max_loop_trips: int
    max_ram_bytes: int


class Method:
    """Call it with its inputs, by position or by name.

    It gives a NumPy array or a scalar, or a tuple of them if it has several outputs.
    """

    def __init__(
        self,
        session: _runtime.Session,
        index: int,
        name: str,
        inputs: tuple[Port, ...],
        outputs: tuple[Port, ...],
    ) -> None:
        self.name, self.inputs, self.outputs = name, inputs, outputs
        self._session, self._index = session, index

    def __call__(self, /, *positional: Any, **named: Any) -> Any:
        if named or len(positional) != len(self.inputs):
            positional = self._arrange(positional, named)
        results = self._session.run(self._index, positional, self._convert)
        return results[0] if len(results) == 1 else tuple(results)

    def __repr__(self) -> str:
        return f"<precast.Method {self.name}({', '.join(port.name for port in self.inputs)})>"

    def _convert(self, index: int, value: Any) -> Any:
        return conform(self.inputs[index], value)

    def _arrange(self, positional: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        if len(positional) > len(self.inputs):
            raise self._misuse(f"got {len(positional)} inputs")
        values = list(positional)
        for port in self.inputs[len(positional) :]:
            key = find_key(port.name, named)
            if key not in named and not port.is_fixed:
                raise self._misuse(f'is missing "{port.name}"')
            values.append(named.pop(key, None))
        if named:
            raise self._misuse(f'got "{next(iter(named))}" twice, or has no such input')
        return tuple(values)

    def _misuse(self, complaint: str) -> TypeError:
        names = ", ".join(f'"{port.name}"' for port in self.inputs)
        return TypeError(f"{self.name}() {complaint}; it takes {names or 'no inputs'}")


class Program:
    """A compiled program. Calling it calls its only method, or else `forward`.

    It is a path too, so whatever takes a program's path takes it.
    """

    def __init__(self, path: AnyPath, **options: Unpack[LoadOptions]) -> None:
        self.path = Path(path).absolute()
        # What the compiler printed, if this came from `compile`.
        self.summary = ""
        self._options = _complete(options)
        # A program with no path of its own lasts as long as any that refers to it.
        self._folder: tempfile.TemporaryDirectory[str] | None = getattr(path, "_folder", None)
        self._identity = _identify(Path(path))

    def __fspath__(self) -> str:
        if _identify(self.path) != self._identity:
            raise Error(f"{self.path} has been replaced or removed since this program was made")
        return str(self.path)

    def __repr__(self) -> str:
        return f"<precast.Program {str(self.path)!r}>"

    def __call__(self, /, *positional: Any, **named: Any) -> Any:
        return self._default(*positional, **named)

    def __getitem__(self, name: str) -> Method:
        if name not in self.methods:
            raise no_such_method(name, self.methods)
        return self.methods[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.methods)

    @cached_property
    def methods(self) -> Mapping[str, Method]:
        return {
            name: Method(
                self._session,
                index,
                name,
                *(tuple(_to_port(*each) for each in side) for side in sides),
            )
            for index, (name, *sides) in enumerate(self._session.describe_methods())
        }

    @property
    def inputs(self) -> tuple[Port, ...]:
        return self._default.inputs

    @property
    def outputs(self) -> tuple[Port, ...]:
        return self._default.outputs

    def reset_state(self) -> None:
        self._session.reset_state()

    def save(self, path: AnyPath) -> None:
        """Copies the program, and its weights beside it. Programs that are loaded are unharmed."""
        source, target = Path(os.fspath(self)), Path(path)
        if target.is_dir():
            raise IsADirectoryError(f"{target} is a folder; name the program's file")
        own, usual, hashed = _list_weights_paths(source, target)
        has_weights = own.exists()
        if not target.exists() and _is_foreign(usual):
            raise FileExistsError(f"{usual} is not Precast's; choose another name")
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            program = _stage(source, target, Path(folder, "program"))
            # As in a compile, the program in place finds its own weights after each rename.
            if has_weights:
                _stage(own, usual, Path(folder, "weights")).replace(hashed)
            program.replace(target)
            if has_weights:
                hashed.replace(usual)

    @cached_property
    def _session(self) -> _runtime.Session:
        """Not before it is needed, since the program may be for another machine."""
        return _runtime.Session.load(os.fsencode(self), **self._options)

    @cached_property
    def _default(self) -> Method:
        return next(iter(self.methods.values())) if len(self.methods) == 1 else self["forward"]


def load(path: AnyPath, **options: Unpack[LoadOptions]) -> Program:
    """Verifies a program, and makes it ready to run. Each that is loaded has its own state."""
    program = Program(path, **options)
    _ = program.methods
    return program


def _complete(given: LoadOptions) -> dict[str, Any]:
    defaults = {
        "threads": 1,
        "check_weights_hash": True,
        "allow_machine_code": True,
        "qnn_driver": None,
        "max_loop_trips": _runtime.DEFAULT_MAX_LOOP_TRIPS,
        "max_ram_bytes": 0,
    }
    for name in given.keys() - defaults.keys():
        raise UsageError(f"there is no option {name}{suggest(name, defaults)}")
    options: dict[str, Any] = {**defaults, **given}
    ranges = {
        "threads": (1, _runtime.MAX_THREADS),
        "max_loop_trips": (1, 2**63),
        "max_ram_bytes": (0, 2**63),
    }
    for name, (least, most) in ranges.items():
        if not isinstance(value := options[name], Integral) or not least <= int(value) <= most:
            raise UsageError(f"{name} must be from {least} to {most}, found {value!r}")
    if options["qnn_driver"] not in (None, "sim", "htp"):
        raise UsageError(f'qnn_driver must be "sim" or "htp", found {options["qnn_driver"]!r}')
    return options | {
        name: bool(options[name]) for name in ("check_weights_hash", "allow_machine_code")
    }


def _identify(program: Path) -> bytes:
    """A program ends with its size and its hash. If it cannot be read, loading will say why."""
    if program.is_file():
        with contextlib.suppress(OSError), program.open("rb") as file:
            file.seek(-16, os.SEEK_END)
            return file.read()
    return b""


def _is_foreign(weights: Path) -> bool:
    if not weights.is_file():
        return False
    with weights.open("rb") as file:
        return file.read(8) not in (b"", b"PCSTWGTS")


def _stage(source: Path, target: Path, copy: Path) -> Path:
    """A copy with the permissions of the file that it is to replace."""
    shutil.copyfile(source, copy)
    shutil.copymode(target if target.exists() else source, copy)
    return copy


def _list_weights_paths(program: Path, path: Path) -> list[Path]:
    paths = _runtime.list_weights_paths(os.fsencode(program), os.fsencode(path))
    return [Path(os.fsdecode(each)) for each in paths]


def _to_port(name: str, type: str, bounds: list[tuple[int, int]] | None, *traits: bool) -> Port:
    if bounds is None:
        return Port(name, type, None, *traits)
    shape = tuple(low if low == high else range(low, high + 1) for low, high in bounds)
    return Port(name, type, shape, *traits)
