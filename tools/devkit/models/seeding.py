"""Gives an untrained network weights under which each of its layers affects its output."""

import torch
from torch import nn


def enliven(network: nn.Module, photographs: torch.Tensor) -> None:
    """Fresh layers scale by one, by nearly zero or by zero, and add zero, which hides faults."""
    with torch.no_grad():
        for name, parameter in network.named_parameters():
            if name.endswith("layer_scale"):
                parameter.uniform_(0.25, 0.5)
            elif name.endswith(("bias", "class_token")):
                parameter.normal_(std=0.02)
            elif name.endswith("relative_position_bias_table"):
                parameter.normal_()
        for layer in network.modules():
            _vary(layer)
        _measure_batch_statistics(network, photographs)


def _vary(layer: nn.Module) -> None:
    if isinstance(layer, nn.BatchNorm2d | nn.LayerNorm):
        layer.weight.uniform_(0.5, 1.0)
        layer.bias.normal_(mean=0.25 if isinstance(layer, nn.BatchNorm2d) else 0, std=0.25)
    elif isinstance(layer, nn.Linear):
        nn.init.kaiming_normal_(layer.weight, nonlinearity="linear")


def _measure_batch_statistics(network: nn.Module, photographs: torch.Tensor) -> None:
    """With the initial statistics, activations vanish or explode within a few layers."""
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 1.0
            layer.train()
    network(photographs)
    network.eval()
