"""Named arrays: their files, and how far one lies from another."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Tensors: TypeAlias = Mapping[str, Array]


def save(path: Path, tensors: Tensors) -> Path:
    np.savez(path, allow_pickle=False, **tensors)
    return path


def load(path: Path) -> Tensors:
    with np.load(path) as archive:
        return dict(archive)


def save_samples(directory: Path, samples: Iterable[Tensors]) -> Path:
    """Writes one .npz for each sample, as `--calibration` takes them."""
    directory.mkdir(parents=True, exist_ok=True)
    for index, sample in enumerate(samples):
        save(directory / f"{index:04}.npz", sample)
    return directory


def load_samples(directory: Path) -> list[Tensors]:
    return [load(path) for path in sorted(directory.glob("*.npz"))]


def stack(samples: Sequence[Tensors]) -> Tensors:
    """Joins samples along a new leading axis, as `--stacked` takes them."""
    return {name: np.stack([sample[name] for sample in samples]) for name in samples[0]}


def sqnr_db(expected: Array, actual: Array) -> float:
    """Signal-to-noise ratio in decibels; minus infinity if `actual` is not finite."""
    if expected.shape != actual.shape:
        raise ValueError(f"expected shape {expected.shape}, found {actual.shape}")
    exact = expected.astype(np.float64)
    signal = float(np.square(exact).sum())
    noise = float(np.square(exact - actual).sum())
    if noise == 0:
        return math.inf
    if signal == 0 or not math.isfinite(noise):
        return -math.inf
    return 10 * math.log10(signal / noise)
