"""Decoders, from tools/export-causal-lm to precast-generate, beside transformers."""

import subprocess
import sys

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from devkit import binaries, checkout

pytestmark = pytest.mark.usefixtures("seeded_scratch")

CONTEXT = 64
PROMPT = "The lighthouse keeper climbed the stairs every evening, and when she reached the top she"


@pytest.mark.parametrize("repo", ["HuggingFaceTB/SmolLM2-135M-Instruct", "distilbert/distilgpt2"])
def test_greedy_tokens_are_those_of_transformers(repo):
    script = checkout.ROOT / "tools" / "export-causal-lm"
    subprocess.check_call([sys.executable, script, repo, "-o", "lm.pt2", "--context", str(CONTEXT)])
    program = binaries.compile_model("lm.pt2", "lm.precast")

    prompt = AutoTokenizer.from_pretrained(repo)(PROMPT).input_ids
    model = AutoModelForCausalLM.from_pretrained(repo, dtype=torch.float32)
    wanted = model.generate(
        torch.tensor([prompt]), max_length=CONTEXT, do_sample=False, eos_token_id=None
    )
    report = binaries.generate(program, prompt, 2 * CONTEXT, "--threads", 2)
    assert report["tokens"] == wanted[0, len(prompt) :].tolist()
    assert report["stop"] == "context_full"
