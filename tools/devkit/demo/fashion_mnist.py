"""Reads Fashion-MNIST (Zalando Research, MIT licence) from Debian's dataset-fashion-mnist."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

DIRECTORY = Path("/usr/share/datasets/fashion-mnist")
IMAGE_SHAPE = (1, 28, 28)
CLASS_COUNT = 10

_IMAGE_HEADER_BYTES = 16
_LABEL_HEADER_BYTES = 8


@dataclass(frozen=True)
class Split:
    """Images as [N, 1, 28, 28] in 0..1, and the class of each."""

    images: NDArray[np.float32]
    labels: NDArray[np.int64]

    def percent_correct(self, logits: NDArray[np.float32]) -> float:
        predictions = logits.reshape(len(self.labels), CLASS_COUNT).argmax(axis=1)
        return 100 * int(np.count_nonzero(predictions == self.labels)) / len(self.labels)


def load(split: Literal["train", "test"]) -> Split:
    prefix = {"train": "train", "test": "t10k"}[split]
    pixels = _read_idx(f"{prefix}-images-idx3-ubyte.gz", _IMAGE_HEADER_BYTES)
    labels = _read_idx(f"{prefix}-labels-idx1-ubyte.gz", _LABEL_HEADER_BYTES)
    images = pixels.reshape(-1, *IMAGE_SHAPE) / np.float32(255)
    return Split(images.astype(np.float32, copy=False), labels.astype(np.int64))


def _read_idx(name: str, header_bytes: int) -> NDArray[np.uint8]:
    contents = gzip.decompress((DIRECTORY / name).read_bytes())
    return np.frombuffer(contents, np.uint8, offset=header_bytes)
