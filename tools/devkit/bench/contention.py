"""Tells when the host of a virtual machine took its cores away during a measurement."""

import sys
from collections.abc import Iterator
from pathlib import Path

# Threads wait for each other, so beyond this they are timed far slower than the share suggests.
MAX_STOLEN_SHARE = 0.05


def count_rounds(rounds: int, statistics: Path = Path("/proc/stat")) -> Iterator[int]:
    """Announces each round, from 1, and warns after one that the host disturbed."""
    for number in range(1, rounds + 1):
        print(f"Round {number} of {rounds}", file=sys.stderr)
        before = _read_ticks(statistics)
        yield number
        after = _read_ticks(statistics)
        busy, stolen = (end - start for start, end in zip(before, after, strict=True))
        if stolen > MAX_STOLEN_SHARE * (busy + stolen):
            print(
                f"warning: the host took {stolen / (busy + stolen):.0%} of the CPU time in round "
                f"{number}, so its timings are not the engines' own",
                file=sys.stderr,
            )


def _read_ticks(statistics: Path) -> tuple[int, int]:
    """Busy and stolen, over all the cores."""
    user, nice, system, _, _, irq, soft_irq, stolen = map(int, statistics.read_text().split()[1:9])
    return user + nice + system + irq + soft_irq, stolen
