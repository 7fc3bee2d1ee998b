"""What the tests of the quantizer share."""

import json
from pathlib import Path

import numpy as np

from checks import compile_for, expected_outputs
from devkit import binaries, tensors

VOCABULARY, WIDTH = 300, 96


def calibration(samples):
    return ["--calibration", tensors.save_samples(Path("calibration"), samples)]


def encoder(g, batch=2, tokens=6):
    """A table, and one block of a transformer with one head."""

    def dense(x, inputs, outputs):
        product = g.op("MatMul", x, g.normal(inputs, outputs, deviation=inputs**-0.5))
        return g.op("Add", product, g.normal(outputs, deviation=0.1))

    def norm(x):
        return g.op("LayerNormalization", x, g.positive(WIDTH))

    ids = g.input(batch, tokens, name="ids", dtype=np.int64)
    x = norm(g.op("Gather", g.normal(VOCABULARY, WIDTH), ids))
    query, key, value = (dense(x, WIDTH, WIDTH) for _ in range(3))
    scores = g.op("MatMul", query, g.op("Transpose", key, perm=[0, 2, 1]))
    scores = g.op("Mul", scores, g.constant(WIDTH**-0.5))
    scores = g.op("Add", scores, g.input(batch, 1, tokens, name="mask"))
    x = norm(g.op("Add", x, g.op("MatMul", g.op("Softmax", scores), value)))
    return g.op("Add", x, dense(g.op("Gelu", dense(x, WIDTH, 2 * WIDTH)), 2 * WIDTH, WIDTH))


def token_samples(g, count):
    """Inputs for `encoder`, whose last token is padding."""
    samples = g.samples(count)
    for sample in samples:
        sample["ids"] = g.random.integers(0, VOCABULARY, sample["ids"].shape)
        sample["mask"][...] = 0
        sample["mask"][..., -1] = -np.inf
    return samples


def edit_encodings(path, changes):
    Path(path).write_text(json.dumps(json.loads(Path(path).read_text()) | changes))


def sqnr_of(program, model, samples):
    """That of the worst output."""
    expected, actual = expected_outputs(model, samples), binaries.run_each(program, samples)
    return min(tensors.sqnr_db(expected[name], actual[name]) for name in expected)


def sqnr_with(g, samples, *flags, edit=None):
    """Over the samples that calibrate it. `edit` changes the encodings before they are used."""
    model = g.save()
    scheme = [] if "--quantize" in flags else ["--quantize", "w8a8"]
    flags = [*scheme, *flags, *calibration(samples), "--save-encodings", "saved.json"]
    program = compile_for("host", model, *flags)
    if edit:
        edit_encodings("saved.json", edit)
        program = compile_for("host", model, "--encodings", "saved.json")
    return sqnr_of(program, model, samples)
