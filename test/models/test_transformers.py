"""Trained transformers, compiled as they were exported or published, against PyTorch."""

import pytest

from devkit import binaries, tensors
from devkit.models import hub

MIN_SQNR_DB = 70


@pytest.mark.parametrize(
    ("name", "file"),
    [
        (name, file)
        for name, model in hub.HUB_MODELS.items()
        for file in [hub.MODEL_FILE, *(() if model.published else hub.PT2_FILES)]
    ],
)
def test_transformer(name, file, tmp_path, record_property):
    folder = hub.fetch(name)
    dims = ["--dim", "batch_size=1", "--dim", f"sequence_length={hub.TOKENS}"]
    flags = dims if hub.HUB_MODELS[name].published else []
    program = tmp_path / "model.precast"
    cost = binaries.measure_compile(folder / file, program, *flags)
    (method,) = binaries.inspect(program)["methods"]
    inputs = tensors.load(folder / hub.INPUTS_FILE)
    if file in hub.PT2_FILES:
        inputs = dict(
            zip((port["name"] for port in method["inputs"]), inputs.values(), strict=True)
        )

    (actual,) = binaries.run(program, inputs, "--threads", 2).values()
    (expected,) = tensors.load(folder / hub.EXPECTED_FILE).values()
    sqnr = tensors.sqnr_db(expected, actual)
    record_property("SQNR (dB)", sqnr)
    record_property("compile time (s)", cost.seconds)
    record_property("compile memory (MB)", cost.peak_bytes / 1e6)
    assert sqnr >= MIN_SQNR_DB

    # What is left is the work on token ids and masks.
    assert not {each["op"] for each in method["fallbacks"]} & {"conv", "matmul", "softmax"}
