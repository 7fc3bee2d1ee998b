"""Writes docs/operators.md from the compiler's converter tables and the lists of node tests."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from string import Template

from devkit import binaries, checkout
from devkit.conformance import cases, lists

PATH = checkout.ROOT / "docs" / "operators.md"
_TEMPLATE = Path(__file__).with_name("page.md")


def render() -> str:
    refusals, disputed = lists.read(lists.REFUSALS), lists.read(lists.DISPUTED)
    failing = refusals.keys() | disputed.keys()
    tests: dict[str, list[str]] = defaultdict(list)
    for case in cases.counted():
        tests[case.op_type].append(case.name)

    def score(op: str) -> str:
        names = tests.get(op)
        return f"{len(set(names) - failing)} of {len(names)}" if names else ""

    opsets = supported_opsets()
    supported = [
        (op, span, score(op), _reasons(tests.get(op, []), refusals)) for op, span in opsets.items()
    ]
    total = len(cases.counted())
    passed = sum(case.name not in failing for case in cases.counted())
    return Template(_TEMPLATE.read_text()).substitute(
        passed=passed,
        total=total,
        percent=f"{100 * passed / total:.1f}",
        refused=len(refusals),
        disputed=len(disputed),
        supported_rows=_rows(supported),
        unsupported_rows=_rows((op, score(op)) for op in sorted(tests) if op not in opsets),
        disputed_rows=_rows((f"`{name}`", reason) for name, reason in disputed.items()),
    )


def supported_opsets() -> dict[str, str]:
    listing = subprocess.check_output([binaries.PRECAST, "operators"], text=True)
    return dict(line.split(maxsplit=1) for line in listing.splitlines())


def _reasons(names: Iterable[str], refusals: Mapping[str, str]) -> str:
    """The distinct messages, less the names of nodes."""
    messages = (refusals[name] for name in names if name in refusals)
    return "<br>".join(sorted({re.sub(r'^node "[^"]*": ', "", text) for text in messages}))


def _rows(rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
