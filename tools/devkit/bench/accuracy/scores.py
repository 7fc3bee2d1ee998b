"""Scores a quantized model's outputs against the float model's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from devkit import onnx_runtime, tensors
from devkit.bench.accuracy.subjects import Subject
from devkit.tensors import Array, Tensors

NEIGHBOURS = 10

Runner: TypeAlias = Callable[[Sequence[Tensors]], Tensors]


@dataclass(frozen=True)
class Score:
    sqnr_db: float
    # For a text encoder: the share of float's nearest passages that it finds too.
    retrieval: float | None


class Judge:
    def __init__(self, subject: Subject) -> None:
        evaluation = tensors.load_samples(subject.evaluation)
        corpus = tensors.load_samples(subject.corpus) if subject.corpus else []
        self._samples = [*evaluation, *corpus]
        self._evaluated = len(evaluation)
        self._is_token = tensors.stack(self._samples)["attention_mask"] != 0 if corpus else None
        (self._expected,) = onnx_runtime.run_each(subject.model, self._samples).values()

    def score(self, run_each: Runner) -> Score:
        (actual,) = run_each(self._samples).values()
        if self._is_token is None:
            return Score(tensors.sqnr_db(self._expected, actual), None)
        count, is_token = self._evaluated, self._is_token
        tokens = (states[:count][is_token[:count]] for states in (self._expected, actual))
        found = (nearest(embed(states, is_token), count) for states in (self._expected, actual))
        return Score(tensors.sqnr_db(*tokens), overlap(*found))


def embed(states: Array, is_token: Array) -> Array:
    """For each passage, the mean of its tokens' states, scaled to a length of one."""
    sums = states.sum(axis=-2, where=is_token[..., None], dtype=np.float64).reshape(len(states), -1)
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


def nearest(embeddings: Array, queries: int) -> Array:
    """For each of the first `queries` rows, which of the rest are most like it."""
    return np.argsort(-embeddings[:queries] @ embeddings[queries:].T, axis=1)[:, :NEIGHBOURS]


def overlap(expected: Array, actual: Array) -> float:
    return float((expected[:, :, None] == actual[:, None, :]).any(axis=2).mean())
