"""Times Precast against itself, in pairs of settings that take turns."""

import contextlib
import math
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from devkit import binaries
from devkit.bench.accuracy import subjects
from devkit.bench.contention import count_rounds
from devkit.bench.engines import Precast
from devkit.bench.scaling import requirements
from devkit.bench.scaling.requirements import BATCH, Comparison
from devkit.models import batching, hub

# The most that precast-run accepts.
_MAX_THREADS = 1024
# A batch's runs are long, so it gets fewer.
_RUNS_PER_BATCHED_RUN = 4
_SHORT_TURNS = 6


@dataclass(frozen=True)
class _Setting:
    program: Path
    inputs: Path
    threads: int = 1
    batch: int = 1
    on_one_core: bool = False
    is_ranged: bool = False

    def __str__(self) -> str:
        batch = f"batch {self.batch} on " if self.batch > 1 else ""
        sizes = "a range of sizes on " if self.is_ranged else batch
        return f"{sizes}{self.threads} thread(s){' on one core' if self.on_one_core else ''}"

    def time_sample(self, runs: int) -> float:
        if self.batch > 1:
            runs = math.ceil(runs / _RUNS_PER_BATCHED_RUN)
        flags: list[binaries.Argument] = ["--inputs", self.inputs, "--threads", self.threads]
        with pinned_to_one_core() if self.on_one_core else contextlib.nullcontext():
            return binaries.median_ms(self.program, runs, *flags) / self.batch


def compare_settings(
    precast: Precast,
    models: Sequence[str],
    precisions: Sequence[str],
    batch_threads: Sequence[int],
    *,
    rounds: int,
    runs: int,
) -> list[Comparison]:
    pairs = []
    for subject in map(subjects.fetch, models):
        samples = subject.least_padded(BATCH)
        folder = batching.fetch(subject.name, subject.model, samples)
        for precision in precisions:
            print(f"Preparing {subject.name} in {precision} at batch {BATCH}", file=sys.stderr)
            single = _Setting(precast.prepare(subject, precision), subject.timed_inputs)
            program = precast.prepare_batched(subject, precision, folder / batching.MODEL_FILE)
            batched = _Setting(program, folder / batching.INPUTS_FILE, batch=BATCH)
            for trial, baseline, limit in _pair_settings(single, batched, batch_threads):
                names = subject.name, precision, str(trial), str(baseline)
                pairs.append((Comparison(*names, limit, [], []), trial, baseline))
    return _time_pairs(pairs, rounds, runs)


def compare_ranges(
    directory: Path, precisions: Sequence[str], threads: Sequence[int], *, rounds: int, runs: int
) -> list[Comparison]:
    """MiniLM as published, compiled for all its sizes and for the one that is timed."""
    subject = subjects.fetch("minilm")
    model = hub.fetch("minilm_published") / hub.MODEL_FILE
    pairs = []
    for precision in precisions:
        flags = binaries.int8_flags(subject.calibration) if precision == "int8" else []
        settings = []
        for batch, length in (("1..4", "1..256"), ("1", str(hub.TOKENS))):
            program = directory / f"minilm-{precision}-{length}.precast"
            dims = ["--dim", f"batch_size={batch}", "--dim", f"sequence_length={length}"]
            binaries.compile_model(model, program, *dims, *flags)
            settings.append(_Setting(program, subject.timed_inputs, is_ranged=batch != "1"))
        for count in threads:
            trial, baseline = (replace(each, threads=count) for each in settings)
            names = subject.name, precision, str(trial), str(baseline)
            comparison = Comparison(*names, requirements.MAX_RANGE_SLOWDOWN, [], [])
            pairs.append((comparison, trial, baseline))
    # The gap is small beside the machine's drift, which many short turns cancel best.
    return _time_pairs(pairs, rounds * _SHORT_TURNS, math.ceil(runs / 2))


def _time_pairs(
    pairs: Sequence[tuple[Comparison, _Setting, _Setting]], rounds: int, runs: int
) -> list[Comparison]:
    for number in count_rounds(rounds):
        for comparison, trial, baseline in pairs:
            turns = [(baseline, comparison.baseline_ms), (trial, comparison.trial_ms)]
            # Neither is always the one that follows the other.
            for setting, times in turns if number % 2 else reversed(turns):
                times.append(setting.time_sample(runs))
    return [comparison for comparison, _, _ in pairs]


@contextlib.contextmanager
def pinned_to_one_core() -> Iterator[None]:
    """Confines this thread, and so the processes that it starts."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _pair_settings(
    single: _Setting, batched: _Setting, batch_threads: Sequence[int]
) -> Iterator[tuple[_Setting, _Setting, float]]:
    """Each trial, its baseline, and how many times as long it may take."""
    for threads in batch_threads:
        trial, baseline = replace(batched, threads=threads), replace(single, threads=threads)
        yield trial, baseline, requirements.MAX_BATCH_SLOWDOWN
    cores = len(os.sched_getaffinity(0))
    for factor in requirements.THREADS_PER_CORE:
        crowded = replace(single, threads=min(factor * cores, _MAX_THREADS))
        yield crowded, replace(single, threads=cores), requirements.MAX_CROWDED_SLOWDOWN
    pinned = replace(single, on_one_core=True)
    yield replace(pinned, threads=2), pinned, requirements.MAX_CROWDED_SLOWDOWN
