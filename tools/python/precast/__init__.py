"""Compiles neural networks ahead of time, and runs them."""

from precast._compiler import compare, compile, inspect, report
from precast._errors import CompileWarning, Error, UsageError
from precast._ports import Port
from precast._program import Method, Program, load
from precast._runtime import VERSION as __version__  # noqa: N811

__all__ = [
    "CompileWarning",
    "Error",
    "Method",
    "Port",
    "Program",
    "UsageError",
    "__version__",
    "compare",
    "compile",
    "inspect",
    "load",
    "report",
]
