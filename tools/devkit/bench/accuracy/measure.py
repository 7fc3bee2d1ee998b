"""Quantizes a model with each toolchain, and scores the results."""

import contextlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from devkit import binaries, onnx_runtime
from devkit.bench.accuracy import subjects
from devkit.bench.accuracy.scores import Judge, Score
from devkit.binaries import CompileCost
from devkit.tensors import Tensors


@dataclass(frozen=True)
class Accuracy:
    model: str
    ours: Score
    # By toolchain, and then by recipe.
    peers: dict[str, dict[str, Score]]
    # Of the float program's weights.
    size_share: float
    int8_multiply_share: float
    compile_cost: CompileCost

    def best_retrieval(self, peer: str) -> float:
        return max(score.retrieval or 0 for score in self.peers[peer].values())


def measure(name: str, directory: Path) -> Accuracy:
    print(f"Measuring the accuracy of {name}", file=sys.stderr)
    subject = subjects.fetch(name)
    float_program = binaries.compile_model(subject.model, directory / f"{name}-fp32.precast")
    program = directory / f"{name}-int8.precast"
    flags = binaries.int8_flags(subject.calibration)
    cost = binaries.measure_compile(subject.model, program, *flags)
    facts = binaries.inspect(program)
    judge = Judge(subject)
    return Accuracy(
        name,
        ours=judge.score(partial(binaries.run_each, program)),
        size_share=facts["weights_bytes"] / binaries.inspect(float_program)["weights_bytes"],
        int8_multiply_share=facts["int8_multiply_share"],
        compile_cost=cost,
        peers=score_peers(subject, judge),
    )


def score_peers(subject: subjects.Subject, judge: Judge) -> dict[str, dict[str, Score]]:
    # Imported late, as they take seconds to load and only the benchmark's environment has them.
    from devkit.bench import open_vino
    from devkit.bench.accuracy import nncf_recipes, onnx_runtime_recipes

    def score(run_each: Callable[..., Tensors], models: dict[str, Path]) -> dict[str, Score]:
        return {recipe: judge.score(partial(run_each, model)) for recipe, model in models.items()}

    run_exactly = partial(onnx_runtime.run_each, exact_sums=True)
    # Both print their progress, which would land among the tables.
    with contextlib.redirect_stdout(sys.stderr):
        return {
            "ONNX Runtime": score(run_exactly, onnx_runtime_recipes.quantize(subject)),
            "NNCF": score(open_vino.run_each, nncf_recipes.quantize(subject)),
        }
