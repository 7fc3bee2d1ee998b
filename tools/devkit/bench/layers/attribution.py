"""Turns the times of a program's instructions into those of the model's layers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from devkit.bench.layers.nodes import Node


@dataclass(frozen=True)
class Instruction:
    # The names of the nodes that it came from.
    sources: Sequence[str]
    ms: float


@dataclass(frozen=True)
class Layer:
    """One or more alike. The time and the multiplies are of them all."""

    description: str
    # The name of a node in the first, by which to find it in a profile.
    example: str
    count: int
    ms: float
    multiplies: int

    def share_of(self, peak_rate: float) -> float | None:
        return self._ideal_ms(peak_rate) / self.ms if self.multiplies and self.ms else None

    def lost_ms(self, peak_rate: float) -> float:
        return self.ms - self._ideal_ms(peak_rate)

    def _ideal_ms(self, peak_rate: float) -> float:
        return 1000 * self.multiplies / peak_rate


def find_layers(instructions: Sequence[Instruction], nodes: Mapping[str, Node]) -> list[Layer]:
    """Each instruction's time and each node's multiplies are in exactly one of these."""
    fused_with = _fuse(instructions, nodes)
    times: dict[tuple[str, ...], float] = defaultdict(float)
    for instruction in instructions:
        multiplying = [name for name in instruction.sources if name in fused_with]
        names = fused_with[multiplying[0]] if multiplying else tuple(instruction.sources)
        times[names] += instruction.ms
    # A node that no instruction names was folded, or is timed as a part of another.
    untimed = [group for group in fused_with.values() if group not in times]

    alike = defaultdict(list)
    for names, ms in times.items():
        alike[_describe(names, nodes)].append((names, ms))
    for names in untimed:
        alike[f"{_describe(names, nodes)} (in no instruction)"].append((names, 0.0))
    return [
        Layer(
            description,
            example=next((name for names, _ in members for name in names), ""),
            count=len(members),
            ms=sum(ms for _, ms in members),
            multiplies=sum(
                nodes[name].multiplies for names, _ in members for name in names if name in nodes
            ),
        )
        for description, members in alike.items()
    ]


def _fuse(
    instructions: Iterable[Instruction], nodes: Mapping[str, Node]
) -> dict[str, tuple[str, ...]]:
    """For each node that multiplies, all those whose time cannot be told from its own."""
    position = {name: index for index, name in enumerate(nodes)}
    groups: dict[str, tuple[str, ...]] = {
        name: (name,) for name, node in nodes.items() if node.multiplies
    }
    for instruction in instructions:
        joined = {member for name in instruction.sources for member in groups.get(name, ())}
        groups |= dict.fromkeys(joined, tuple(sorted(joined, key=position.__getitem__)))
    return groups


def _describe(names: Iterable[str], nodes: Mapping[str, Node]) -> str:
    known = [nodes[name] for name in names if name in nodes]
    if not known:
        return "(from no node)"
    if known[0].multiplies:
        return "; ".join(f"{node.op} {node.shapes}" for node in known)
    return f"{', '.join(node.op for node in known)} -> {known[-1].shapes}"
