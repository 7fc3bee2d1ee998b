"""Real inputs for MiniLM and ViT-base, each prepared as its publisher says. One .npz a sample."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np

from devkit import checkout, tensors
from devkit.cache import cached_directory
from devkit.models import hub, passages, store
from devkit.models.catalog import INPUT_NAME
from devkit.tensors import Tensors

_HERE = Path(__file__).parent
_SOURCES = [Path(__file__), checkout.REQUIREMENTS / "transformers.txt"]


def minilm(purpose: passages.Purpose) -> Path:
    """Passages, padded or cut to the model's length."""

    def fill(directory: Path) -> None:
        tensors.save_samples(directory, _tokenize(passages.choose(purpose)))

    sources = [*_SOURCES, _HERE / "passages.py", *passages.FILES]
    return cached_directory(f"samples/minilm-{purpose}", sources, fill)


def vit_base(purpose: Literal["calibration", "evaluation"]) -> Path:
    """The crops that the ResNets get."""
    crops = store.samples(purpose)

    def fill(directory: Path) -> None:
        tensors.save_samples(directory, _renormalize(tensors.load_samples(crops)))

    sources = [*_SOURCES, *sorted(crops.glob("*.npz"))]
    return cached_directory(f"samples/vit_base-{purpose}", sources, fill)


def _tokenize(texts: list[str]) -> Iterator[Tensors]:
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(hub.HUB_MODELS["minilm"].repository)
    for text in texts:
        tokens = tokenizer([text], padding="max_length", truncation=True, max_length=hub.TOKENS)
        yield {name: np.array(values, np.int64) for name, values in tokens.items()}


def _renormalize(crops: list[Tensors]) -> Iterator[Tensors]:
    import timm.data
    import transformers

    repository = hub.HUB_MODELS["vit_base"].repository
    processor = transformers.AutoImageProcessor.from_pretrained(repository)
    old_mean, old_deviation, mean, deviation = np.reshape(
        [
            timm.data.IMAGENET_DEFAULT_MEAN,
            timm.data.IMAGENET_DEFAULT_STD,
            processor.image_mean,
            processor.image_std,
        ],
        (4, 3, 1, 1),
    )
    for crop in crops:
        pixels = crop[INPUT_NAME] * old_deviation + old_mean
        yield {"pixel_values": ((pixels - mean) / deviation).astype(np.float32)}
