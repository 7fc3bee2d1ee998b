"""Runs clang-tidy on all cores, skipping files that were clean and cannot have changed."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

from devkit import cache, checkout
from devkit.lint import batches
from devkit.lint.build_graph import Compilation, compilations
from devkit.lint.optional import HTP_FOLDER

_PROGRAM = "clang-tidy-22"
_COMMAND = [_PROGRAM, "--quiet", "-p", str(checkout.BUILD)]
_CLEAN_MARKERS = cache.ROOT / "clang-tidy"


def passes(sources: Sequence[Path]) -> bool:
    built = compilations()
    sources = [each for each in sources if each.parent != HTP_FOLDER or each.resolve() in built]
    unbuilt = [source for source in sources if source.resolve() not in built]
    for source in unbuilt:
        print(f"{source}: error: no CMake target compiles this file, so it cannot be checked")

    version = subprocess.check_output([_PROGRAM, "--version"], text=True)
    markers = {
        source: _clean_marker(source, built[source.resolve()], version)
        for source in sources
        if source not in unbuilt
    }
    pending = {
        source: marker for source, marker in markers.items() if not (marker and marker.exists())
    }
    print(f"{len(pending)} to check; {len(markers) - len(pending)} known to be clean", flush=True)
    return _check_all(pending, built) and not unbuilt


def _clean_marker(source: Path, built: Sequence[Compilation], version: str) -> Path | None:
    """A file named for all that decides the result, or None if some of that is unknown."""
    if not all(compilation.project_inputs for compilation in built):
        return None
    configurations = (checkout.ROOT / folder / ".clang-tidy" for folder in source.parents)
    inputs = {path for path in configurations if path.exists()}
    inputs.update(*(compilation.project_inputs for compilation in built))
    commands = [compilation.command for compilation in built]
    key = "\0".join([version, *_COMMAND, *commands, cache.fingerprint(sorted(inputs))])
    return _CLEAN_MARKERS / hashlib.sha256(key.encode()).hexdigest()


def _check_all(markers: dict[Path, Path | None], built: dict[Path, list[Compilation]]) -> bool:
    _CLEAN_MARKERS.mkdir(parents=True, exist_ok=True)
    pool = ThreadPoolExecutor(max_workers=len(os.sched_getaffinity(0)))
    groups = batches.form({source: built[source.resolve()] for source in markers})
    jobs = as_completed([pool.submit(_check, batch) for batch in groups])
    all_clean = True
    try:
        results = (each for job in jobs for each in job.result().items())
        for number, (source, complaints) in enumerate(results, start=1):
            print(f"[{number}/{len(markers)}] {source}\n{complaints}", end="", flush=True)
            if complaints:
                all_clean = False
            elif marker := markers[source]:
                marker.touch()
    finally:
        # Without this, an interrupt would wait for the whole queue.
        pool.shutdown(cancel_futures=True)
    return all_clean


def _check(batch: batches.Batch) -> dict[Path, str]:
    """Each source's complaints. Any about the batch may come of joining, so it is split."""
    if len(batch.sources) == 1:
        return {source: _run([*_COMMAND, source]) for source in batch.sources}
    with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=checkout.BUILD) as joined:
        joined.write(batch.join())
        joined.flush()
        configuration = f"--config-file={checkout.ROOT / '.clang-tidy'}"
        if not _run([_PROGRAM, "--quiet", configuration, joined.name, "--", *batch.flags]):
            return dict.fromkeys(batch.sources, "")
    middle = len(batch.sources) // 2
    first, second = batch.sources[:middle], batch.sources[middle:]
    return _check(replace(batch, sources=first)) | _check(replace(batch, sources=second))


def _run(command: Sequence[str | Path]) -> str:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode == 0 and not result.stdout:
        return ""
    return result.stdout + result.stderr or f"error: status {result.returncode}\n"
