"""Crops of the photographs that scikit-image ships, prepared as for an ImageNet classifier."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import skimage.data
import skimage.transform

from devkit.tensors import Array

CROP_SIZE = 224

_MEAN = np.array([0.485, 0.456, 0.406])
_DEVIATION = np.array([0.229, 0.224, 0.225])
_SMALLEST_CROP_SHARE = 0.6


def crops(purpose: Literal["calibration", "evaluation"], count: int) -> Iterator[Array]:
    """Seeded [1, 3, 224, 224] crops. The two purposes share no pixel: each has its own half."""
    side = {"calibration": 0, "evaluation": 1}[purpose]
    random = np.random.default_rng(side)
    halves = [np.array_split(photo, 2, axis=1)[side] for photo in _colour_photographs()]
    for index in range(count):
        yield _normalize(_random_square(halves[index % len(halves)], random))


def _colour_photographs() -> list[Array]:
    return [
        skimage.data.astronaut(),
        skimage.data.chelsea(),
        skimage.data.coffee(),
        skimage.data.hubble_deep_field(),
        skimage.data.immunohistochemistry(),
        skimage.data.retina(),
        skimage.data.rocket(),
        skimage.data.stereo_motorcycle()[0],
    ]


def _random_square(photo: Array, random: np.random.Generator) -> Array:
    height, width = photo.shape[:2]
    size = int(min(height, width) * random.uniform(_SMALLEST_CROP_SHARE, 1))
    top, left = random.integers([height - size + 1, width - size + 1])
    return photo[top : top + size, left : left + size]


def _normalize(square: Array) -> Array:
    # resize also brings 0..255 down to 0..1.
    pixels = skimage.transform.resize(square, (CROP_SIZE, CROP_SIZE))
    channels_first = ((pixels - _MEAN) / _DEVIATION).transpose(2, 0, 1)
    return np.ascontiguousarray(channels_first[np.newaxis], dtype=np.float32)
