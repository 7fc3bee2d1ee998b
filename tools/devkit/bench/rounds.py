"""Times engines in alternation, so that a machine whose speed drifts treats them alike."""

import statistics
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from devkit.bench.engines import Cell, Engine


@dataclass(frozen=True)
class Timing:
    cell: Cell
    ours_ms: float
    peers_ms: dict[str, float]

    @property
    def ratio(self) -> float:
        """Our speed as a multiple of the fastest peer's."""
        return min(self.peers_ms.values()) / self.ours_ms


def time_cells(
    cells: Sequence[Cell],
    ours: Engine,
    peers: Sequence[Engine],
    *,
    inputs: Path,
    rounds: int,
    runs: int,
) -> list[Timing]:
    """Each figure is the median, over the rounds, of the median of a round's runs."""
    engines = [ours, *peers]
    prepared = {}
    for model, precision in dict.fromkeys((cell.model, cell.precision) for cell in cells):
        print(f"Preparing {model} in {precision}", file=sys.stderr)
        for engine in engines:
            prepared[engine, model, precision] = engine.prepare(model, precision)

    medians = defaultdict(list)
    for number in range(1, rounds + 1):
        print(f"Round {number} of {rounds}", file=sys.stderr)
        for cell in cells:
            for engine in engines:
                file = prepared[engine, cell.model, cell.precision]
                medians[engine, cell].append(engine.median_ms(file, inputs, cell.threads, runs))
        # No engine is always the one that follows another.
        engines.reverse()

    return [
        Timing(
            cell,
            ours_ms=statistics.median(medians[ours, cell]),
            peers_ms={peer.name: statistics.median(medians[peer, cell]) for peer in peers},
        )
        for cell in cells
    ]
