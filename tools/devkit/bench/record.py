"""Keeps every round's timings as JSON, so that they can be studied or drawn again."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from devkit.bench.engines import Cell, Turn
from devkit.bench.rounds import Timing


def save(path: Path, setting: str, timings: Sequence[Timing]) -> None:
    contents = {"setting": setting, "timings": [asdict(timing) for timing in timings]}
    path.write_text(json.dumps(contents, indent=1) + "\n")


def load(path: Path) -> list[Timing]:
    return [
        Timing(
            Cell(**entry["cell"]),
            [Turn(**turn) for turn in entry["our_turns"]],
            {name: [Turn(**turn) for turn in turns] for name, turns in entry["peer_turns"].items()},
        )
        for entry in json.loads(path.read_text())["timings"]
    ]
