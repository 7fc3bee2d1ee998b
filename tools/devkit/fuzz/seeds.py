"""Starts a fuzzer's corpus from the files that tests have left."""

import contextlib
import hashlib
from collections.abc import Iterable
from pathlib import Path

from devkit.fuzz.targets import TARGETS

_MAX_FILE_BYTES = 1 << 20


def gather(name: str, folders: Iterable[Path], corpus: Path) -> None:
    target = TARGETS[name]
    for path in (path for folder in folders for path in folder.rglob("*")):
        if path.suffix not in target.suffixes or not path.is_file():
            continue
        if path.stat().st_size > _MAX_FILE_BYTES:
            continue
        # Many are damaged on purpose, in any way.
        with contextlib.suppress(Exception):
            for seed in target.convert(path):
                if len(seed) <= target.max_bytes:
                    (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
