"""What the package raises and warns of."""

import difflib
from collections.abc import Collection


class Error(RuntimeError):
    """The compiler or the runtime refused, and this is its message."""


class UsageError(Error, ValueError):
    """An option is unknown, has a wrong value, or clashes with another."""


class CompileWarning(UserWarning):
    """A warning of the compiler's."""


def suggest(word: str, names: Collection[str]) -> str:
    """The end of a message, or nothing."""
    near = difflib.get_close_matches(str(word), names, n=1)
    return f"; did you mean {near[0]}?" if near else ""


def no_such_method(name: str, methods: Collection[str]) -> Error:
    listed = ", ".join(methods)
    return Error(f'there is no method "{name}"; there are: {listed}{suggest(name, methods)}')
