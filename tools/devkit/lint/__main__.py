"""Runs every linter, on every file that Git tracks or would track."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from devkit import checkout
from devkit.lint import clang_tidy, optional


def main() -> int:
    os.chdir(checkout.ROOT)
    cpp = _files("*.h", "*.c", "*.cpp")
    formatted = cpp + _files("*.m")
    analysed = [
        file
        for file in cpp
        if file.suffix != ".h" and file not in [*optional.NEED_LIBTORCH, *optional.NEED_A_MODEL]
    ]
    scripts = ["tools/export-causal-lm"]
    python = _files("*.py", "*.pyi", *scripts)
    typed_python = _files("*.py", *scripts, ":!test/")
    shell = _files("*.sh", "tools/dev", ".ci/run")
    python_module = [sys.executable, "-m"]
    checks: dict[str, Callable[[], bool]] = {
        "clang-format": lambda: _passes(["clang-format-22", "--dry-run", "--Werror"], formatted),
        "ruff check": lambda: _passes([*python_module, "ruff", "check"], python),
        "ruff format": lambda: _passes([*python_module, "ruff", "format", "--check"], python),
        "mypy": lambda: _passes([*python_module, "mypy"], typed_python),
        "shellcheck": lambda: _passes(["shellcheck", "--external-sources"], shell),
        "clang-tidy": lambda: clang_tidy.passes(analysed),
    }

    failed = []
    for name, check in checks.items():
        print(f"==> {name}", flush=True)
        if not check():
            failed.append(name)
    if failed:
        print(f"error: these checks failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


def _files(*patterns: str) -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns]
    names = subprocess.check_output(command, text=True).split("\0")
    return sorted(Path(name) for name in names if Path(name).is_file())


def _passes(command: Sequence[str], files: Sequence[Path]) -> bool:
    return not files or subprocess.run([*command, *files]).returncode == 0


if __name__ == "__main__":
    sys.exit(main())
