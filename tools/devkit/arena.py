"""The least arena that a program's lifetimes allow, from what `precast inspect` prints."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

MAX_EXCESS_PERCENT = 5


def lower_bound(buffers: Sequence[Mapping[str, Any]]) -> int:
    """The greatest sum of live bytes. Raises if two buffers share a byte while both are live."""
    changes: Counter[int] = Counter()
    live: list[Mapping[str, Any]] = []
    for new in sorted(buffers, key=lambda buffer: buffer["first_use"]):
        live = [old for old in live if old["last_use"] >= new["first_use"]]
        for old in live:
            start = max(old["offset"], new["offset"])
            if start < min(old["offset"] + old["bytes"], new["offset"] + new["bytes"]):
                raise ValueError(f"{old} overlaps {new}")
        live.append(new)
        changes[new["first_use"]] += new["bytes"]
        changes[new["last_use"] + 1] -= new["bytes"]
    return max(accumulate(change for _, change in sorted(changes.items())), default=0)


def excess_percent(report: Mapping[str, Any]) -> float:
    """How far the arena is above its bound, which the report must agree with."""
    bound = max(lower_bound(method["arena_buffers"]) for method in report["methods"])
    if bound != report["arena_lower_bound_bytes"]:
        raise ValueError(f"the bound is {bound}, not {report['arena_lower_bound_bytes']}")
    return float(100 * (report["arena_bytes"] - bound) / max(bound, 1))
