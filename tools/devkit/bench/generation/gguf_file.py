"""Writes a Llama model of transformers for llama.cpp, and has that quantize it to Q4_0."""

import ctypes
from pathlib import Path
from typing import Any

from devkit import checkout
from devkit.cache import cached_directory
from devkit.models import decoders


def q4_0() -> Path:
    def fill(directory: Path) -> None:
        import llama_cpp

        floats = directory / "float.gguf"
        _write(floats)
        settings = llama_cpp.llama_model_quantize_default_params()
        settings.ftype = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_0
        files = bytes(floats), bytes(directory / "q4_0.gguf")
        if llama_cpp.llama_model_quantize(*files, ctypes.byref(settings)):
            raise RuntimeError(f"llama.cpp could not quantize {floats}")
        floats.unlink()

    sources = [Path(__file__), Path(decoders.__file__), checkout.REQUIREMENTS / "llama.txt"]
    return cached_directory("models/decoder-gguf", sources, fill) / "q4_0.gguf"


def _write(path: Path) -> None:
    import gguf
    import torch
    from transformers import AutoModelForCausalLM

    model = AutoModelForCausalLM.from_pretrained(decoders.REPOSITORY, dtype=torch.float32)
    writer = gguf.GGUFWriter(path, "llama")
    _describe(model.config, writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, model.config.num_hidden_layers)
    for name, parameter in model.named_parameters():
        weights = parameter.detach()
        # llama.cpp rotates neighbouring features, and transformers the halves of a head.
        if "q_proj" in name or "k_proj" in name:
            halves = weights.unflatten(0, (-1, 2, model.config.head_dim // 2))
            weights = halves.transpose(1, 2).flatten(0, 2)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe(config: Any, writer: Any) -> None:
    writer.add_tokenizer_model("no_vocab")
    writer.add_vocab_size(config.vocab_size)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_dimension_count(config.head_dim)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
