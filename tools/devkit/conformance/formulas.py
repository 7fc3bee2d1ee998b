"""Ops in float64, where both ONNX's evaluator and ONNX Runtime round some part to float32."""

import math
from collections.abc import Callable

import numpy as np

from devkit.tensors import Array


def _erf(x: Array) -> Array:
    return np.asarray(np.vectorize(math.erf, otypes=[np.float64])(x))


def _gelu(x: Array, approximate: bytes = b"none") -> Array:
    if approximate == b"tanh":
        return np.asarray(x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))))
    return np.asarray(x / 2 * (1 + _erf(x / math.sqrt(2))))


def _hard_swish(x: Array) -> Array:
    return np.asarray(x * np.clip(x + 3, 0, 6) / 6)


def _group_normalization(
    x: Array, scale: Array, bias: Array, num_groups: int, epsilon: float = float(np.float32(1e-5))
) -> Array:
    groups = x.reshape(len(x), num_groups, -1)
    mean, variance = groups.mean(axis=2, keepdims=True), groups.var(axis=2, keepdims=True)
    channels = ((groups - mean) / np.sqrt(variance + epsilon)).reshape(*x.shape[:2], -1)
    return np.asarray(channels * scale[:, None] + bias[:, None]).reshape(x.shape)


def _lrn(
    x: Array, size: int, alpha: float = float(np.float32(1e-4)), beta: float = 0.75, bias: float = 1
) -> Array:
    windows = [x[:, max(at - (size - 1) // 2, 0) : at + size // 2 + 1] for at in range(x.shape[1])]
    sums = np.stack([np.square(window).sum(axis=1) for window in windows], axis=1)
    return np.asarray(x / (bias + alpha / size * sums) ** beta)


BY_OP: dict[str, Callable[..., Array]] = {
    "Erf": _erf,
    "Gelu": _gelu,
    "GroupNormalization": _group_normalization,
    "HardSwish": _hard_swish,
    "LRN": _lrn,
}
