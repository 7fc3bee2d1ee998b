"""A language model as tools/export-causal-lm gives it, and English prose in its tokens."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from devkit import checkout, tensors
from devkit.cache import cached_directory
from devkit.models import passages
from devkit.tensors import Tensors

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 2048
TEXT_TOKENS = 512

_CALIBRATION_TEXTS = 16
_EVALUATION_TEXTS = 8
# Only the last token of a run reaches the last layer, so short runs tell it more.
CALIBRATION_RUN = 16

_EXPORT = checkout.ROOT / "tools" / "export-causal-lm"
_PINS = [checkout.REQUIREMENTS / name for name in ("torch-conda.txt", "transformers.txt")]


def exported() -> Path:
    def fill(directory: Path) -> None:
        flags = ["-o", str(directory / "model.pt2"), "--context", str(CONTEXT)]
        subprocess.run([sys.executable, _EXPORT, REPOSITORY, *flags], check=True)

    return cached_directory("models/decoder", [Path(__file__), _EXPORT, *_PINS], fill) / "model.pt2"


def calibration() -> Path:
    """A folder with a sequence of samples for each text."""

    def fill(directory: Path) -> None:
        for number, text in enumerate(_texts("corpus", _CALIBRATION_TEXTS)):
            tensors.save_samples(directory / f"{number:02}", to_runs(text, CALIBRATION_RUN))

    sources = [Path(__file__), Path(passages.__file__), *passages.FILES]
    return cached_directory("samples/decoder", sources, fill)


def evaluation_texts() -> list[list[int]]:
    """They share no passage with the calibration samples."""
    return _texts("evaluation", _EVALUATION_TEXTS)


def to_runs(text: list[int], length: int) -> list[Tensors]:
    return [
        {
            "input_ids": np.array([text[first : first + length]]),
            "cache_position": np.arange(first, first + length),
        }
        for first in range(0, len(text), length)
    ]


def _texts(purpose: passages.Purpose, count: int) -> list[list[int]]:
    from transformers import AutoTokenizer

    prose = "\n\n".join(passages.choose(purpose))
    tokens = AutoTokenizer.from_pretrained(REPOSITORY)(prose, verbose=False).input_ids
    return list(np.reshape(tokens[: count * TEXT_TOKENS], (count, TEXT_TOKENS)).tolist())
