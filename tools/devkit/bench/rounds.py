"""Times engines in alternation, so that a machine whose speed drifts treats them alike."""

import statistics
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from devkit.bench.accuracy import subjects
from devkit.bench.contention import count_rounds
from devkit.bench.engines import Cell, Engine, Turn


@dataclass(frozen=True)
class Timing:
    cell: Cell
    # One turn for each round.
    our_turns: list[Turn]
    peer_turns: dict[str, list[Turn]]

    @property
    def ours(self) -> Turn:
        return _median(self.our_turns)

    @property
    def peers(self) -> dict[str, Turn]:
        return {name: _median(turns) for name, turns in self.peer_turns.items()}

    @property
    def ratio(self) -> float:
        """Our speed as a multiple of the fastest peer's."""
        return min(peer.median_ms for peer in self.peers.values()) / self.ours.median_ms


def time_cells(
    cells: Sequence[Cell],
    ours: Engine,
    peers: Sequence[Engine],
    *,
    rounds: int,
    runs: int,
) -> list[Timing]:
    """Each figure is the median, over the rounds, of the median of a round's runs."""
    engines = [ours, *peers]
    models = {name: subjects.fetch(name) for name in dict.fromkeys(cell.model for cell in cells)}
    prepared = {}
    for model, precision in dict.fromkeys((cell.model, cell.precision) for cell in cells):
        print(f"Preparing {model} in {precision}", file=sys.stderr)
        for engine in engines:
            prepared[engine, model, precision] = engine.prepare(models[model], precision)

    turns = defaultdict(list)
    for _ in count_rounds(rounds):
        for cell in cells:
            inputs = models[cell.model].timed_inputs
            for engine in engines:
                file = prepared[engine, cell.model, cell.precision]
                turns[engine, cell].append(engine.take_turn(file, inputs, cell.threads, runs))
        # No engine is always the one that follows another.
        engines.reverse()

    return [
        Timing(cell, turns[ours, cell], {peer.name: turns[peer, cell] for peer in peers})
        for cell in cells
    ]


def _median(turns: Sequence[Turn]) -> Turn:
    return Turn(*map(statistics.median, zip(*map(astuple, turns), strict=True)))
