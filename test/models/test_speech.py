"""Whisper, as an encoder and a decoder that share state in one program, beside transformers."""

import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import (
    EncoderDecoderCache,
    StaticCache,
    WhisperForConditionalGeneration,
    WhisperProcessor,
)

from devkit import binaries, tensors

pytestmark = pytest.mark.usefixtures("seeded_scratch")

REPOSITORY = "openai/whisper-tiny"
SENTENCE = "The train to the coast leaves at seven in the morning."
CONTEXT = 48


class Cached(torch.nn.Module):
    """The buffers have the same names in both methods, and so are the same states."""

    def __init__(self, model):
        super().__init__()
        self.model, config = model, model.config
        heads = config.decoder_attention_heads
        caches = [
            StaticCache(config, max_cache_len=n) for n in (CONTEXT, config.max_source_positions)
        ]
        for side, cache in zip(("own", "heard"), caches, strict=True):
            cache.early_initialization(1, heads, config.d_model // heads, torch.float32, "cpu")
            for index, layer in enumerate(cache.layers):
                for part in ("keys", "values", "cumulative_length"):
                    self.register_buffer(f"{side}_{part}_{index}", getattr(layer, part), False)
        self.cache = EncoderDecoderCache(*caches)
        self.cache.is_updated = dict.fromkeys(range(config.decoder_layers), True)


class Encoder(Cached):
    def forward(self, features):
        hidden = self.model.get_encoder()(features).last_hidden_state
        for index, layer in enumerate(self.model.get_decoder().layers):
            attention = layer.encoder_attn
            for part, project in (("keys", attention.k_proj), ("values", attention.v_proj)):
                heads = project(hidden).unflatten(-1, (attention.num_heads, -1)).transpose(1, 2)
                getattr(self, f"heard_{part}_{index}").copy_(heads)
        return hidden


class Decoder(Cached):
    def forward(self, tokens):
        # The encoder's result only tells each layer that there is something to attend to.
        unread = torch.zeros(1, 1, self.model.config.d_model)
        decoded = self.model.get_decoder()(tokens, None, unread, self.cache, use_cache=True)
        return self.model.proj_out(decoded.last_hidden_state[:, -1])


def speak(sentence):
    subprocess.check_call(["flite", "-voice", "rms", "-t", sentence, "-o", "speech.wav"])
    with wave.open("speech.wav") as file:
        return np.frombuffer(file.readframes(-1), np.int16) / 2**15, file.getframerate()


def test_it_transcribes_as_transformers_does():
    processor = WhisperProcessor.from_pretrained(REPOSITORY)
    model = WhisperForConditionalGeneration.from_pretrained(REPOSITORY).eval()
    sound, rate = speak(SENTENCE)
    features = processor(sound, sampling_rate=rate, return_tensors="pt").input_features
    wanted = model.generate(features, language="en", task="transcribe")[0].tolist()

    words = [
        "<|startoftranscript|>",
        "<|en|>",
        "<|transcribe|>",
        "<|notimestamps|>",
        "<|endoftext|>",
    ]
    *prompt, stop = processor.tokenizer.convert_tokens_to_ids(words)
    length = {1: torch.export.Dim("tokens", min=1, max=CONTEXT - 1)}
    with torch.no_grad():
        torch.export.save(
            torch.export.export(Encoder(model), (features,), strict=True), "encoder.pt2"
        )
        decoder = torch.export.export(
            Decoder(model), (torch.tensor([prompt]),), dynamic_shapes=[length], strict=True
        )
        torch.export.save(decoder, "decoder.pt2")
    program = binaries.compile_model("encode=encoder.pt2", "whisper.precast", "decode=decoder.pt2")
    inputs = tensors.save(Path("in.npz"), {"features": features.numpy()})
    flags = ["--prime", f"encode={inputs}", "--method", "decode", "--stop", stop, "--threads", 2]
    *tokens, last = binaries.generate(program, prompt, CONTEXT - len(prompt), *flags)["tokens"]
    assert (tokens, last) == (wanted, stop)
    assert "train to the coast" in processor.decode(tokens)
