"""Answers each line of standard input with a small language model."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from transformers import AutoTokenizer

import precast

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 1024
MAX_ANSWER = 128


def build(path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        exported = Path(folder, "model.pt2")
        flags = ["-o", str(exported), "--context", str(CONTEXT)]
        subprocess.run(["precast-export-causal-lm", REPOSITORY, *flags], check=True)
        precast.compile(exported, output=path, quantize="w8")


def answer(model: precast.Program, text: list[int], fed: list[int], stop: int) -> list[int]:
    """`fed` is what the model's cache holds, so only the rest of the text is run."""
    start = len(fed) if text[: len(fed)] == fed and len(fed) < len(text) else 0
    fed[:] = text
    while len(fed) < min(len(text) + MAX_ANSWER, CONTEXT):
        logits = model(np.array([fed[start:]]), np.arange(start, len(fed)))
        start = len(fed)
        if (token := int(logits.argmax())) == stop:
            break
        fed.append(token)
    result = fed[len(text) :]
    del fed[start:]
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default="chat.precast", help="made if it is absent")
    path = parser.parse_args().program
    if not path.exists():
        build(path)
    model = precast.load(path, threads=min(os.cpu_count() or 1, 4))
    tokenizer = AutoTokenizer.from_pretrained(REPOSITORY)

    messages = []
    fed: list[int] = []
    for line in sys.stdin:
        messages.append({"role": "user", "content": line.strip()})
        text = tokenizer.apply_chat_template(messages, add_generation_prompt=True).input_ids
        if len(text) >= CONTEXT:
            sys.exit("The context is full.")
        reply = tokenizer.decode(answer(model, text, fed, tokenizer.eos_token_id))
        messages.append({"role": "assistant", "content": reply})
        print(reply, flush=True)


if __name__ == "__main__":
    main()
