"""Runs fuzzers under ASan and UBSan, one on each core, and fails if any finds a fault."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from devkit import cache, checkout
from devkit.fuzz import seeds
from devkit.fuzz.targets import CASES, FROZEN, TARGETS

BUILD = checkout.ROOT / "build-fuzz"
# LLVM's own libraries are not instrumented, and would reuse memory that its headers poison.
_ASAN_OPTIONS = "allow_user_poisoning=0:allocator_may_return_null=1:max_allocation_size_mb=1024"
# A file may ask for much time or memory, within the limits. Such inputs are kept, but are no fault.
_FAULTS = ("crash-", "leak-")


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
    """libFuzzer stops at each finding, and is started again for the time that is left."""
    corpus, findings = cache.ROOT / "fuzz" / name, BUILD / "findings" / name
    for folder in (corpus, findings):
        folder.mkdir(parents=True, exist_ok=True)
    seeds.gather(name, [FROZEN, *folders], corpus)
    command = [str(BUILD / "bin" / f"precast-fuzz-{name}"), f"-artifact_prefix={findings}/"]
    command += [f"-max_len={TARGETS[name].max_bytes}", "-timeout=20", "-rss_limit_mb=6000"]
    command += ["-malloc_limit_mb=2000000", "-print_final_stats=1", "-report_slow_units=100"]
    command += [str(each) for each in (corpus, CASES / name) if each.exists()]
    start, runs, faults = time.time(), 0, set()
    while (left := round(start + seconds - time.time())) > 0:
        with tempfile.TemporaryDirectory() as scratch:
            environment = {**os.environ, "ASAN_OPTIONS": _ASAN_OPTIONS, "TMPDIR": scratch}
            log = subprocess.run(
                [*command, f"-max_total_time={left}"],
                env=environment,
                stderr=subprocess.PIPE,
                errors="replace",
            ).stderr
        runs += sum(map(int, re.findall(r"number_of_executed_units: (\d+)", log)))
        if not (written := re.search(r"Test unit written to (.+)", log)):
            break
        finding = Path(written[1])
        finding.with_suffix(".log").write_text(log[-20_000:])
        if finding.name.startswith(_FAULTS):
            faults.add(finding)
        if "INITED" not in log:
            # It was one of the starting inputs, and would stop every attempt.
            seed = corpus / finding.name.partition("-")[2]
            if not seed.exists():
                break
            seed.unlink()
    minutes = (time.time() - start) / 60
    print(f"{name}: {runs:,} runs in {minutes:.1f} minutes, {len(faults)} fault(s)", flush=True)
    if runs == 0 and not faults:
        sys.exit(f"error: {name} did not run")
    return sorted(faults)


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
