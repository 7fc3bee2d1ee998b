"""Builds the reference models in PyTorch."""

import os

# Set before the import, as the hub's client reads it while it loads.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import timm
import torch
import torchvision
from torch import nn

from devkit.models.catalog import Recipe

SEED = 0


def build(recipe: Recipe, photographs: torch.Tensor) -> nn.Module:
    """The network, ready for inference. Seeded ones take their statistics from `photographs`."""
    if recipe.library == "timm":
        return timm.create_model(recipe.architecture, pretrained=True).eval()
    torch.manual_seed(SEED)
    network = torchvision.models.get_model(recipe.architecture, weights=None)
    _vary_affine_parameters(network)
    _measure_batch_statistics(network, photographs)
    return network


def _vary_affine_parameters(network: nn.Module) -> None:
    """Fresh layers scale by one and add zero, which would hide a dropped scale or bias."""
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            nn.init.uniform_(layer.weight, 0.5, 1.0)
            nn.init.normal_(layer.bias, mean=0.25, std=0.25)
        elif isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
            nn.init.normal_(layer.bias, std=0.02)


def _measure_batch_statistics(network: nn.Module, photographs: torch.Tensor) -> None:
    """With the initial statistics, activations vanish or explode within a few layers."""
    network.eval()
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 1.0
            layer.train()
    with torch.no_grad():
        network(photographs)
    network.eval()
