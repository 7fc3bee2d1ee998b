"""Tokens a second, in rounds in which the two engines take turns."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from devkit import binaries
from devkit.bench.generation import gguf_file
from devkit.models import decoders

PROMPT_TOKENS = 128
DECODED_TOKENS = 64
THREADS = 2


@dataclass(frozen=True)
class Rates:
    prefill: float
    decode: float


def measure(program: Path, rounds: int) -> tuple[Rates, Rates]:
    """The medians of Precast, and of llama.cpp."""
    prompt = decoders.evaluation_texts()[0][:PROMPT_TOKENS]
    # The first new token comes from the prompt.
    count = DECODED_TOKENS + 1
    arguments = gguf_file.q4_0(), decoders.CONTEXT, THREADS, count, *prompt
    peer = [sys.executable, "-m", "devkit.bench.generation.llama", *map(str, arguments)]
    engines: list[Callable[[], Any]] = [
        lambda: binaries.generate(program, prompt, count, "--threads", THREADS),
        lambda: json.loads(subprocess.run(peer, capture_output=True, check=True).stdout),
    ]
    reports: list[list[Any]] = [[], []]
    for number in range(rounds):
        for engine in (0, 1) if number % 2 else (1, 0):
            reports[engine].append(engines[engine]())
    return _median(reports[0]), _median(reports[1])


def read_bandwidth() -> float:
    """Bytes a second that the same threads read from memory, at best."""
    parts = np.ones((THREADS, 1 << 26), np.int64)
    seconds = []
    with ThreadPoolExecutor(THREADS) as pool:
        for _ in range(5):
            start = time.perf_counter()
            list(pool.map(np.bitwise_or.reduce, parts))
            seconds.append(time.perf_counter() - start)
    return parts.nbytes / min(seconds)


def _median(reports: list[Any]) -> Rates:
    keys = "prefill_tokens_per_s", "decode_tokens_per_s"
    return Rates(*(statistics.median(report[key] for report in reports) for key in keys))
