"""Compiles the language model with 4-bit weights, and takes every figure."""

from pathlib import Path
from typing import Any

from devkit import binaries
from devkit.bench.generation import perplexity, speed
from devkit.bench.generation.report import Figures
from devkit.models import decoders

# A 4-bit value, and a share of its group's 16-bit scale.
_TABLE_BITS = 4.5


def measure(directory: Path, rounds: int) -> Figures:
    import torch
    from transformers import AutoModelForCausalLM

    flags: list[binaries.Argument] = ["--quantize", "w4", "--calibration", decoders.calibration()]
    program = binaries.compile_model(decoders.exported(), directory / "decoder.precast", *flags)
    ours, theirs = speed.measure(program, rounds)
    bandwidth = speed.read_bandwidth()

    model = AutoModelForCausalLM.from_pretrained(decoders.REPOSITORY, dtype=torch.float32)
    in_float = perplexity.of_model(model)
    perplexity.round_to_q4_0(model)
    table = model.get_input_embeddings().weight.numel()
    # All but the table is read for each token, and its last layer is a second copy of that.
    layer_bytes = binaries.inspect(program)["weights_bytes"] - table * _TABLE_BITS / 8
    layers = [each for each in model.modules() if isinstance(each, torch.nn.Linear)]
    return Figures(
        ours=ours,
        theirs=theirs,
        bytes_per_token=layer_bytes + _cache_bytes(model.config),
        bandwidth=bandwidth,
        bits_per_weight=8 * layer_bytes / sum(each.weight.numel() for each in layers),
        float_perplexity=in_float,
        our_perplexity=perplexity.of_program(program),
        their_perplexity=perplexity.of_model(model),
    )


def _cache_bytes(config: Any) -> float:
    """The keys and values, in f32, that a decoded token reads on average."""
    tokens = speed.PROMPT_TOKENS + speed.DECODED_TOKENS / 2
    features = config.num_hidden_layers * config.num_key_value_heads * config.head_dim
    return float(2 * 4 * features * tokens)
