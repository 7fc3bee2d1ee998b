"""Trained transformers, compiled as they were exported or published, against PyTorch."""

import pytest

from devkit import binaries, tensors
from devkit.models import hub

MIN_SQNR_DB = 70


@pytest.mark.parametrize("name", hub.HUB_MODELS)
def test_transformer(name, tmp_path, record_property):
    folder = hub.fetch(name)
    dims = ["--dim", "batch_size=1", "--dim", f"sequence_length={hub.TOKENS}"]
    flags = dims if hub.HUB_MODELS[name].published else []
    program = tmp_path / "model.precast"
    cost = binaries.measure_compile(folder / hub.MODEL_FILE, program, *flags)
    outputs = binaries.run(program, tensors.load(folder / hub.INPUTS_FILE), "--threads", 2)

    ((output, expected),) = tensors.load(folder / hub.EXPECTED_FILE).items()
    sqnr = tensors.sqnr_db(expected, outputs[output])
    record_property("SQNR (dB)", sqnr)
    record_property("compile time (s)", cost.seconds)
    record_property("compile memory (MB)", cost.peak_bytes / 1e6)
    assert sqnr >= MIN_SQNR_DB

    # What is left is the work on token ids and masks.
    (method,) = binaries.inspect(program)["methods"]
    assert not {each["op"] for each in method["fallbacks"]} & {"matmul", "softmax", "math", "pow"}
