"""Results that are slow to make, kept outside the checkout."""

import fcntl
import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

ROOT = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "precast"


def fingerprint(files: Iterable[Path]) -> str:
    """A hash of the files' contents."""
    digest = hashlib.sha256()
    for file in files:
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def cached_directory(name: str, sources: Iterable[Path], fill: Callable[[Path], None]) -> Path:
    """Returns the named directory, which `fill` makes anew whenever one of `sources` changes."""
    directory = ROOT / name
    stamp = directory / ".fingerprint"
    wanted = fingerprint(sources)
    directory.parent.mkdir(parents=True, exist_ok=True)
    with (directory.parent / f".{directory.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != wanted:
            print(f"Making {directory}", file=sys.stderr, flush=True)
            stamp.unlink(missing_ok=True)
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir()
            fill(directory)
            # Written last, so that an interrupted run leaves nothing that looks finished.
            stamp.write_text(wanted)
    return directory
