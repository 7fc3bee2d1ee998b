"""Counts the attentions and layer norms of a reference model, from its PyTorch modules."""

import json
from pathlib import Path
from typing import Any

from devkit import checkout
from devkit.cache import cached_directory
from devkit.models import hub, vision

_FILE = "counts.json"
_SOURCES = [
    *(Path(__file__).with_name(name) for name in ("census.py", "hub.py", "vision.py")),
    *(checkout.REQUIREMENTS / name for name in ("torch.txt", "transformers.txt")),
]


def count_layers(name: str) -> dict[str, int]:
    """Keyed by the `graph` op that each layer should become."""

    def fill(directory: Path) -> None:
        (directory / _FILE).write_text(json.dumps(_count(_load(name))))

    directory = cached_directory(f"models/census/{name}", _SOURCES, fill)
    return dict(json.loads((directory / _FILE).read_text()))


def _load(name: str) -> Any:
    if name in vision.VISION_MODELS:
        return vision.build(name)
    import transformers

    model = hub.HUB_MODELS[name]
    network = getattr(transformers, model.loader).from_pretrained(model.repository)
    return network.encoder if model.encoder_only else network


def _count(network: Any) -> dict[str, int]:
    import torch

    layers = list(network.modules())
    return {
        # Some libraries wrap an attention and its projection in a further "Attention".
        "attention": sum(
            _is_attention(layer) and not any(map(_is_attention, layer.children()))
            for layer in layers
        ),
        "layer_norm": sum(isinstance(layer, torch.nn.LayerNorm) for layer in layers),
    }


def _is_attention(layer: Any) -> bool:
    return type(layer).__name__.endswith("Attention")
