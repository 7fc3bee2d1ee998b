"""What the package raises and warns of."""


class Error(RuntimeError):
    """The compiler or the runtime refused, and this is its message."""


class UsageError(Error, ValueError):
    """An option is unknown, has a wrong value, or clashes with another."""


class CompileWarning(UserWarning):
    """A warning of the compiler's."""
