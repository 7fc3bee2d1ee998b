"""What rounding the weights costs in predicting English prose."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from devkit import binaries
from devkit.models import decoders


def of_program(program: Path) -> float:
    def predict(text: list[int]) -> Any:
        (logits,) = binaries.run_each(program, decoders.to_runs(text, 1), "--threads", 2).values()
        return logits[:, 0]

    return _perplexity(predict)


def of_model(model: Any) -> float:
    import torch

    with torch.no_grad():
        return _perplexity(lambda text: model(torch.tensor([text])).logits[0].numpy())


def round_to_q4_0(model: Any) -> None:
    """Rounds every layer but the last, whose weights are the embedding table."""
    import gguf
    import torch

    kind = gguf.GGMLQuantizationType.Q4_0
    for layer in model.get_decoder().modules():
        if isinstance(layer, torch.nn.Linear):
            blocks = gguf.quants.quantize(layer.weight.detach().numpy(), kind)
            layer.weight.data = torch.from_numpy(gguf.quants.dequantize(blocks, kind))


def _perplexity(predict: Callable[[list[int]], Any]) -> float:
    losses = []
    for text in decoders.evaluation_texts():
        logits = predict(text)[:-1]
        logits = logits - logits.max(1, keepdims=True)
        losses.append(np.log(np.exp(logits).sum(1)) - logits[np.arange(len(logits)), text[1:]])
    return math.exp(np.mean(losses))
