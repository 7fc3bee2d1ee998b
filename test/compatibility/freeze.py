"""Makes the folder of a format version. Once that is released, its files never change.

PYTHONPATH=tools:test/e2e:build/python python test/compatibility/freeze.py test/compatibility/v2
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx.parser

import interfaces
import networks
from devkit import binaries, checkout, onnx_runtime, tensors
from graphs import graph_of

CPUS = ["--target", "x86-64,x86-64-v3,aarch64"]
PORTABLE = ["--target", "portable"]
HEADER = '<ir_version: 10, opset_import: ["": 20]>'
STATEFUL = """g (float[1, 4] x, float[1, 4] past) => (float[1, 4] y, float[1, 4] present)
    <float[4] decay = {0.9, 0.5, -0.3, 0.7}> {
    kept = Mul (past, decay)  present = Add (kept, x)  y = Tanh (present) }"""
RANGES = """g (float[n, 3] x, int64 trips) => (float[n, 3] y, int64[2, found] where)
    <bool go = {1}> {
    y = Loop (trips, go, x) <body = b (int64 i, bool on, float[n, 3] last)
        => (bool still, float[n, 3] next) { still = Identity (on)  next = Sin (last) }>
    positive = Relu (x)  where = NonZero (positive) }"""


def cnn(g):
    x = g.op("Relu", g.batch_norm(g.same_conv(g.input(1, 3, 6, 6), 8)))
    x = g.op("Add", x, g.same_conv(x, 8, group=8))
    return networks.classifier_head(g, g.op("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2]))


def freeze(folder, scratch):
    def keep(name, model, samples, expected, *flags):
        binaries.compile_model(model, folder / f"{name}.precast", *flags)
        tensors.save(folder / f"{name}.inputs.npz", tensors.stack(samples))
        tensors.save(folder / f"{name}.expected.npz", expected)

    def parse(text):
        onnx.save(onnx.parser.parse_model(HEADER + text), scratch / "model.onnx")
        return scratch / "model.onnx"

    g = graph_of(cnn)
    model, samples = g.save(folder / "cnn.onnx"), g.samples(2)
    case = model, samples, onnx_runtime.run_each(model, samples)
    int8 = binaries.int8_flags(tensors.save_samples(scratch / "samples", g.samples(32)))
    keep("portable", *case, *PORTABLE)
    keep("cpu", *case, *CPUS)
    keep("quantized", *case, *CPUS, *int8, "--save-encodings", folder / "encodings.json")
    keep("qnn", *case, *PORTABLE, *int8, "--delegate", "qnn", "--require-full-delegation")

    random = np.random.default_rng(0)
    model, past, outputs = parse(STATEFUL), np.zeros((1, 4), np.float32), []
    samples = [{"x": x} for x in random.standard_normal((5, 1, 4), np.float32)]
    for sample in samples:
        y, past = onnx_runtime.open_session(model).run(None, sample | {"past": past})
        outputs.append({"y": y})
    keep("stateful", model, samples, tensors.stack(outputs), *CPUS, "--state", "past=present")

    model = parse(RANGES)
    samples = [{"x": random.standard_normal((5, 3), np.float32), "trips": np.array(3)}]
    keep("ranges", model, samples, onnx_runtime.run_each(model, samples), *PORTABLE, "--dim=n=1..8")

    for schema in (checkout.ROOT / "runtime" / "schema").glob("*.fbs"):
        lines = (line for line in schema.read_text().splitlines() if line.strip()[:2] not in "//")
        (folder / schema.name).write_text("".join(f"{line}\n" for line in lines))
    for name, find in interfaces.LISTS.items():
        (folder / f"{name}.txt").write_text("".join(f"{line}\n" for line in sorted(find())))


if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.mkdir()
    with tempfile.TemporaryDirectory() as name:
        freeze(target, Path(name))
