"""Exports a reference model to ONNX, and checks the file against PyTorch."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from devkit import onnx_runtime
from devkit.models import networks
from devkit.models.catalog import BATCH_DIMENSION, INPUT_NAME, OUTPUT_NAME, Recipe
from devkit.tensors import Tensors, sqnr_db

_STATISTICS_SAMPLES = 16
_CHECK_SAMPLES = 2
_MIN_SQNR_DB = 80


def export(recipe: Recipe, samples: Sequence[Tensors], path: Path) -> None:
    photographs = np.concatenate([sample[INPUT_NAME] for sample in samples[:_STATISTICS_SAMPLES]])
    network = networks.build(recipe, torch.from_numpy(photographs))
    open_batch = {name: {0: BATCH_DIMENSION} for name in (INPUT_NAME, OUTPUT_NAME)}
    torch.onnx.export(
        network,
        (torch.from_numpy(samples[0][INPUT_NAME]),),
        path,
        input_names=[INPUT_NAME],
        output_names=[OUTPUT_NAME],
        dynamo=not recipe.legacy_exporter,
        dynamic_axes=open_batch if recipe.legacy_exporter else None,
        verbose=False,
    )
    _check_against_pytorch(network, samples[-_CHECK_SAMPLES:], path)


def _check_against_pytorch(network: nn.Module, samples: Sequence[Tensors], path: Path) -> None:
    with torch.no_grad():
        logits = [network(torch.from_numpy(sample[INPUT_NAME])).numpy() for sample in samples]
    sqnr = sqnr_db(np.stack(logits), onnx_runtime.run_each(path, samples)[OUTPUT_NAME])
    if sqnr < _MIN_SQNR_DB:
        raise RuntimeError(f"{path} agrees with PyTorch to only {sqnr:.1f} dB")
    # A network whose activations have died would agree with anything that got its last bias right.
    if sqnr_db(logits[0], logits[1]) > _MIN_SQNR_DB / 2:
        raise RuntimeError(f"{path} gives nearly the same logits for different photographs")
