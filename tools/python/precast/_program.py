"""Programs, and their methods as functions."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from precast import _runtime
from precast._errors import Error, UsageError
from precast._ports import Port, conform
from precast._tools import AnyPath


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
            if port.name not in named and not port.is_fixed:
                raise self._misuse(f'is missing "{port.name}"')
            values.append(named.pop(port.name, None))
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

    def __init__(
        self,
        path: AnyPath,
        *,
        threads: int = 1,
        check_weights: bool = True,
        allow_machine_code: bool = True,
        qnn_driver: Literal["sim", "htp"] | None = None,
    ) -> None:
        if not 1 <= threads <= _runtime.MAX_THREADS:
            raise UsageError(f"threads must be from 1 to {_runtime.MAX_THREADS}, found {threads}")
        if qnn_driver not in (None, "sim", "htp"):
            raise UsageError(f'qnn_driver must be "sim" or "htp", found {qnn_driver!r}')
        self.path = Path(path).absolute()
        # What the compiler printed, if this came from `compile`.
        self.summary = ""
        self._settings = threads, check_weights, allow_machine_code, qnn_driver
        # A program with no path of its own lasts as long as any that refers to it.
        self._folder: tempfile.TemporaryDirectory[str] | None = getattr(path, "_folder", None)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"<precast.Program {str(self.path)!r}>"

    def __call__(self, /, *positional: Any, **named: Any) -> Any:
        return self._default(*positional, **named)

    def __getitem__(self, name: str) -> Method:
        if name not in self.methods:
            raise Error(f'there is no method "{name}"; there are: {", ".join(self.methods)}')
        return self.methods[name]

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
        target = Path(path)
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            weights = shutil.copy(_weights_of(self.path), Path(folder, "weights"))
            program = shutil.copy(self.path, Path(folder, "program"))
            Path(weights).replace(_weights_of(target))
            Path(program).replace(target)

    @cached_property
    def _session(self) -> _runtime.Session:
        """Not before it is needed, since the program may be for another machine."""
        return _runtime.Session.load(os.fsencode(self.path), *self._settings)

    @cached_property
    def _default(self) -> Method:
        return next(iter(self.methods.values())) if len(self.methods) == 1 else self["forward"]


def load(
    path: AnyPath,
    *,
    threads: int = 1,
    check_weights: bool = True,
    allow_machine_code: bool = True,
    qnn_driver: Literal["sim", "htp"] | None = None,
) -> Program:
    """Verifies a program, and makes it ready to run. Each that is loaded has its own state."""
    program = Program(
        path,
        threads=threads,
        check_weights=check_weights,
        allow_machine_code=allow_machine_code,
        qnn_driver=qnn_driver,
    )
    _ = program.methods
    return program


def _weights_of(program: Path) -> Path:
    return program.with_name(program.name.removesuffix(".precast") + ".weights")


def _to_port(name: str, type: str, bounds: list[tuple[int, int]] | None, is_fixed: bool) -> Port:
    if bounds is None:
        return Port(name, type, None, is_fixed)
    shape = tuple(low if low == high else range(low, high + 1) for low, high in bounds)
    return Port(name, type, shape, is_fixed)
