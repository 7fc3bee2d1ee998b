"""Writes the comparisons as Markdown."""

import statistics
from collections.abc import Sequence

from tabulate import tabulate

from devkit.bench.scaling.requirements import MAX_BATCH_SLOWDOWN, Comparison


def table(comparisons: Sequence[Comparison]) -> str:
    headers = ["Model", "Precision", "With", "ms", "Against", "ms", "Slowdown", "At most"]
    rows = [
        [
            each.model,
            each.precision,
            each.trial,
            statistics.median(each.trial_ms),
            each.baseline,
            statistics.median(each.baseline_ms),
            each.slowdown,
            each.max_slowdown,
        ]
        for each in comparisons
    ]
    return (
        "Precast's time for each sample, at batch 1 unless stated. The slowdown is the median of "
        f"the rounds' own ratios. A batch is allowed {MAX_BATCH_SLOWDOWN - 1:.0%} for noise.\n\n"
        f"{tabulate(rows, headers, tablefmt='pipe', floatfmt='.2f')}"
    )
