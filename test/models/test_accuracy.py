"""Real networks on real photographs, against ONNX Runtime's float logits."""

import numpy as np
import pytest

from devkit import binaries, onnx_runtime
from devkit.models import store
from devkit.models.catalog import BATCH_DIMENSION, INPUT_NAME, OUTPUT_NAME, RECIPES
from devkit.tensors import sqnr_db

MIN_FLOAT_SQNR_DB = 80


def logits_sqnr_db(name, samples, outputs):
    expected = onnx_runtime.run_each(store.float_model(name), samples)
    return sqnr_db(expected[OUTPUT_NAME], outputs[OUTPUT_NAME])


@pytest.mark.parametrize("name", RECIPES)
def test_float(name, compiled, photographs, record_property):
    samples = photographs[:8]
    sqnr = logits_sqnr_db(name, samples, binaries.run_each(compiled(name), samples))
    record_property("SQNR (dB)", sqnr)
    assert sqnr >= MIN_FLOAT_SQNR_DB


def test_float_in_a_batch(photographs, tmp_path, record_property):
    name, size = "resnet18_legacy", 3
    batch = [{INPUT_NAME: np.concatenate([sample[INPUT_NAME] for sample in photographs[:size]])}]
    flags = ["--dim", f"{BATCH_DIMENSION}={size}"]
    program = binaries.compile_model(store.float_model(name), tmp_path / "model.precast", *flags)
    sqnr = logits_sqnr_db(name, batch, binaries.run_each(program, batch))
    record_property("SQNR (dB)", sqnr)
    assert sqnr >= MIN_FLOAT_SQNR_DB


@pytest.mark.parametrize(("name", "min_sqnr_db"), [("resnet18", 30.5), ("resnet50", 27.5)])
def test_int8(name, min_sqnr_db, compiled, int8, photographs, record_property):
    sqnr = logits_sqnr_db(name, photographs, binaries.run_each(compiled(name, *int8), photographs))
    peer = onnx_runtime.run_each(store.onnx_runtime_int8_model(name), photographs)
    record_property("SQNR (dB)", sqnr)
    record_property(
        "SQNR of ONNX Runtime, 7-bit weights (dB)", logits_sqnr_db(name, photographs, peer)
    )
    assert sqnr >= min_sqnr_db


@pytest.mark.parametrize(("name", "asked_db"), [("resnet50", 35), ("mobilenet_v2", 25)])
def test_min_sqnr_holds_unseen(name, asked_db, compiled, int8, photographs, record_property):
    program = compiled(name, *int8, "--min-sqnr", asked_db)
    sqnr = logits_sqnr_db(name, photographs, binaries.run_each(program, photographs))
    facts, in_float = binaries.inspect(program), binaries.inspect(compiled(name))
    size_share = facts["weights_bytes"] / in_float["weights_bytes"]
    record_property("SQNR (dB)", sqnr)
    record_property("weights (% of float)", 100 * size_share)
    record_property("int8 multiplies (%)", 100 * facts["int8_multiply_share"])
    assert sqnr >= asked_db - 1.5
    assert size_share < 0.6


@pytest.mark.parametrize("name", ["resnet18", "mobilenet_v2"])
def test_model_that_onnx_runtime_quantized(name, compiled, photographs, tmp_path, record_property):
    model = store.onnx_runtime_int8_model(name)
    program = binaries.compile_model(model, tmp_path / "model.precast")
    ours = logits_sqnr_db(name, photographs, binaries.run_each(program, photographs))
    theirs = logits_sqnr_db(name, photographs, onnx_runtime.run_each(model, photographs))
    record_property("SQNR (dB)", ours)
    record_property("SQNR in ONNX Runtime (dB)", theirs)
    assert ours >= theirs - 1
    size, float_size = (
        binaries.inspect(each)["weights_bytes"] for each in (program, compiled(name))
    )
    assert size < 0.3 * float_size
