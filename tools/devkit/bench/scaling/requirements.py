"""How much slower a sample may become."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

BATCH = 8
# A batch may cost no more for each sample; the 3% is for noise.
MAX_BATCH_SLOWDOWN = 1.03

THREADS_PER_CORE = (4, 16)
MAX_CROWDED_SLOWDOWN = 1.25

MAX_RANGE_SLOWDOWN = 1.10


@dataclass(frozen=True)
class Comparison:
    model: str
    precision: str
    trial: str
    baseline: str
    max_slowdown: float
    # For each sample, in each round.
    trial_ms: list[float]
    baseline_ms: list[float]

    @property
    def slowdown(self) -> float:
        """A round's two turns are adjacent, so dividing before the median cancels more drift."""
        rounds = zip(self.trial_ms, self.baseline_ms, strict=True)
        return statistics.median(trial / baseline for trial, baseline in rounds)


def shortfalls(comparisons: Sequence[Comparison]) -> list[str]:
    return [
        f"a sample of {each.model} in {each.precision} takes {each.slowdown:.3f} times as long "
        f"with {each.trial} as with {each.baseline}, over {each.max_slowdown}"
        for each in comparisons
        if each.slowdown > each.max_slowdown
    ]
