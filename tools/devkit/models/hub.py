"""Trained transformers from the Hugging Face hub, exported, with an input and PyTorch's output."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from devkit import checkout, onnx_runtime, tensors
from devkit.cache import cached_directory
from devkit.tensors import Tensors

MODEL_FILE = "model.onnx"
# As torch.export gives it, and after run_decompositions().
PT2_FILES = ("model.pt2", "decomposed.pt2")
INPUTS_FILE = "inputs.npz"
EXPECTED_FILE = "expected.npz"

TOKENS = 128
_MIN_EXPORT_SQNR_DB = 80
_SOURCES = [
    Path(__file__),
    *(checkout.REQUIREMENTS / name for name in ("torch.txt", "transformers.txt")),
]


def _tokens(random: np.random.Generator) -> Tensors:
    """The last quarter is padding."""
    mask = (np.arange(TOKENS) < TOKENS * 3 // 4).astype(np.int64)
    return {"input_ids": random.integers(1000, 20000, (1, TOKENS)), "attention_mask": mask[None]}


def _tokens_with_types(random: np.random.Generator) -> Tensors:
    return {**_tokens(random), "token_type_ids": np.zeros((1, TOKENS), np.int64)}


def _noise(name: str, *shape: int) -> Callable[[np.random.Generator], Tensors]:
    return lambda random: {name: random.standard_normal(shape, np.float32)}


@dataclass(frozen=True)
class HubModel:
    repository: str
    # The class of `transformers` that loads it.
    loader: str
    make_inputs: Callable[[np.random.Generator], Tensors]
    output: str
    encoder_only: bool = False
    # A repository with onnx/model.onnx, to take as published instead of exporting.
    published: str | None = None


_MINILM = ("sentence-transformers/all-MiniLM-L6-v2", "AutoModel", _tokens_with_types)

HUB_MODELS = {
    "minilm": HubModel(*_MINILM, "last_hidden_state"),
    "minilm_published": HubModel(
        *_MINILM, "last_hidden_state", published="Xenova/all-MiniLM-L6-v2"
    ),
    "vit_base": HubModel(
        "google/vit-base-patch16-224",
        "AutoModelForImageClassification",
        _noise("pixel_values", 1, 3, 224, 224),
        "logits",
    ),
    "whisper_tiny_encoder": HubModel(
        "openai/whisper-tiny",
        "AutoModel",
        _noise("input_features", 1, 80, 3000),
        "last_hidden_state",
        encoder_only=True,
    ),
    "detr": HubModel(
        "facebook/detr-resnet-50",
        "AutoModelForObjectDetection",
        _noise("pixel_values", 1, 3, 320, 320),
        "logits",
    ),
    "distilgpt2": HubModel("distilbert/distilgpt2", "AutoModelForCausalLM", _tokens, "logits"),
}


def fetch(name: str) -> Path:
    """The folder that holds those files; a model taken as published has no .pt2."""
    return cached_directory(f"models/{name}", _SOURCES, lambda to: _fill(HUB_MODELS[name], to))


def _fill(model: HubModel, directory: Path) -> None:
    import huggingface_hub
    import torch

    inputs = model.make_inputs(np.random.default_rng(0))
    arguments = tuple(torch.from_numpy(array) for array in inputs.values())
    network = _load(model, list(inputs))
    with torch.no_grad():
        expected = network(*arguments).numpy()
    tensors.save(directory / INPUTS_FILE, inputs)
    tensors.save(directory / EXPECTED_FILE, {model.output: expected})

    path = directory / MODEL_FILE
    if model.published:
        shutil.copyfile(huggingface_hub.hf_hub_download(model.published, "onnx/model.onnx"), path)
    else:
        names = {"input_names": list(inputs), "output_names": [model.output]}
        torch.onnx.export(network, arguments, path, verbose=False, **names)
        program = torch.export.export(network, arguments)
        for name, form in zip(PT2_FILES, (program, program.run_decompositions()), strict=True):
            torch.export.save(form, directory / name)
    sqnr = tensors.sqnr_db(expected, onnx_runtime.run_each(path, [inputs])[model.output][0])
    if sqnr < _MIN_EXPORT_SQNR_DB:
        raise RuntimeError(f"{path} agrees with PyTorch to only {sqnr:.1f} dB")


def _load(model: HubModel, input_names: list[str]) -> Any:
    """A module that takes the inputs by position and gives one tensor."""
    import torch
    import transformers

    network = getattr(transformers, model.loader).from_pretrained(model.repository)
    network.config.use_cache = False

    class Positional(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.network = network.encoder if model.encoder_only else network

        def forward(self, *inputs: Any) -> Any:
            return self.network(**dict(zip(input_names, inputs, strict=True)))[model.output]

    return Positional().eval()
