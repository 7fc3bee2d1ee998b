"""Runs fuzzers under ASan and UBSan, one on each core, and fails if any finds a fault."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from devkit import cache, checkout
from devkit.fuzz import seeds
from devkit.fuzz.targets import CASES, FROZEN, TARGETS

BUILD = checkout.ROOT / "build-fuzz"
# LLVM's own libraries are not instrumented, and would reuse memory that its headers poison.
_SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "allow_user_poisoning=0:"
    "allocator_may_return_null=1:max_allocation_size_mb=1024",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}
_FLAGS = [
    # In child processes, so that it goes on after a finding.
    "-fork=1",
    "-ignore_crashes=1",
    "-timeout=10",
    "-rss_limit_mb=6000",
    "-malloc_limit_mb=2000000",
    "-report_slow_units=100",
    # Leaks are still looked for as each child ends. After each input it would halve the speed.
    "-detect_leaks=0",
]


def main() -> int:
    options = _parse_arguments()
    names = options.names or list(TARGETS)
    targets = [f"precast-fuzz-{name}" for name in names]
    for step in (["--log-level=WARNING"], ["--build", "--target", *targets]):
        flags = [*step[:1], "--preset", "fuzz", *step[1:]]
        subprocess.run(["cmake", *flags], check=True, cwd=checkout.ROOT)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        found = pool.map(lambda name: _fuzz(name, options.seeds, options.minutes * 60), names)
        faults = [fault for each in found for fault in each]
    for fault in faults:
        print(f"error: {fault}", file=sys.stderr)
    return 1 if faults else 0


def _fuzz(name: str, folders: Sequence[Path], seconds: float) -> list[Path]:
    corpus, findings = cache.ROOT / "fuzz" / name, BUILD / "findings" / name
    shutil.rmtree(findings, ignore_errors=True)
    for folder in (corpus, findings):
        folder.mkdir(parents=True, exist_ok=True)
    seeds.gather(name, [FROZEN, *folders], corpus)
    fuzzer = BUILD / "bin" / f"precast-fuzz-{name}"
    flags = [f"-artifact_prefix={findings}/", f"-max_len={TARGETS[name].max_bytes}", *_FLAGS]
    starts = [each for each in (corpus, CASES / name) if each.exists()]
    log = _run([fuzzer, *flags, f"-max_total_time={round(seconds)}", *starts], findings / "log")

    faults = sorted(findings.glob("crash-*"))
    for fault in faults:
        _run([fuzzer, fault], fault.with_suffix(".log"))
    progress = re.findall(
        r"^#(\d+): cov: (\d+).* (\d+)/(\d+)/(\d+) time: (\d+)s", log, re.MULTILINE
    )
    if not progress:
        return [*faults, findings / "log"]
    runs, edges, large, slow, crashes, taken = map(int, progress[-1])
    print(
        f"{name}: {runs:,} runs in {taken / 60:.1f} minutes reached {edges:,} edges; "
        f"{crashes} crashed, {slow} timed out, and {large} ran out of memory",
        flush=True,
    )
    # A leak leaves no input.
    return faults or ([findings / "log"] if crashes else [])


def _run(command: Sequence[str | Path], log: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch, log.open("w") as file:
        environment = {**os.environ, **_SANITIZER_OPTIONS, "TMPDIR": scratch}
        subprocess.run(command, env=environment, stderr=file)
    return log.read_text(errors="replace")


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/dev fuzz", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(TARGETS)}")
    parser.add_argument("--minutes", type=float, default=20, help="for each (default: 20)")
    parser.add_argument(
        "--seeds",
        type=Path,
        action="append",
        default=[],
        metavar="FOLDER",
        help="also start from the models, programs and arrays in it; may be repeated",
    )
    options = parser.parse_args()
    for name in set(options.names) - TARGETS.keys():
        parser.error(f"there is no fuzzer {name}")
    for folder in options.seeds:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    return options


if __name__ == "__main__":
    sys.exit(main())
