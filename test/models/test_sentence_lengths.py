"""MiniLM as published, compiled once for every batch and length."""

from pathlib import Path

import numpy as np
import pytest
from transformers import AutoTokenizer

from devkit import binaries, onnx_runtime, tensors
from devkit.models import hub, passages

pytestmark = pytest.mark.usefixtures("seeded_scratch")

NAME = "minilm_published"
DIMS = ["--dim", "batch_size=1..4", "--dim", "sequence_length=1..256"]
SIZES = [(1, 1), (4, 1), (2, 2), (3, 7), (1, 16), (2, 33), (1, 128), (3, 200), (1, 255), (4, 256)]


def prose(purpose, sizes):
    """The last row of a batch ends in padding."""
    tokenizer = AutoTokenizer.from_pretrained(hub.HUB_MODELS[NAME].repository)
    tokens = iter(tokenizer(" ".join(passages.choose(purpose)), verbose=False).input_ids)
    for batch, length in sizes:
        ids = np.fromiter(tokens, np.int64, batch * length).reshape(batch, length)
        ids[:, 0] = tokenizer.cls_token_id
        mask = np.ones_like(ids)
        mask[-1, length * 3 // 4 + 1 :] = 0
        yield {
            "input_ids": ids * mask,
            "attention_mask": mask,
            "token_type_ids": np.zeros_like(ids),
        }


@pytest.mark.parametrize(("scheme", "min_sqnr_db"), [(None, 70), ("w8a8", 20)])
def test_every_size_agrees_with_onnx_runtime(scheme, min_sqnr_db, record_property):
    model, flags = hub.fetch(NAME) / hub.MODEL_FILE, []
    if scheme:
        flags = binaries.int8_flags(
            tensors.save_samples(Path("samples"), list(prose("corpus", SIZES)))
        )
    program = binaries.compile_model(model, Path("model.precast"), *DIMS, *flags)
    assert binaries.inspect(program)["int8_multiply_share"] == (1 if scheme else 0)
    figures = []
    for sample in prose("evaluation", SIZES):
        (wanted,) = onnx_runtime.run_each(model, [sample]).values()
        (actual,) = binaries.run(program, sample, "--threads", 2).values()
        figures.append(tensors.sqnr_db(wanted[0], actual))
    record_property("least SQNR (dB)", min(figures))
    assert min(figures) >= min_sqnr_db
