"""The docs' commands run, on stand-in models, and their links lead somewhere."""

import json
import os
import re
import subprocess
from pathlib import Path

import onnx.parser
import pytest
from PIL import Image

import test_growing_state
from archives import Archive, symbol
from devkit import binaries, checkout, qualcomm, tensors
from graphs import Graph

PAGES = [checkout.ROOT / "README.md", *sorted((checkout.ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize(
    "page", PAGES, ids=lambda path: str(path.relative_to(checkout.ROOT))
)


def find_commands(page):
    """Without those that are only a synopsis."""
    text = re.sub(r"\\\n *", "", page.read_text())
    lines = re.findall(r"^ {4,}(?:build/bin/)?(precast(?:-[a-z]+)? .*)", text, re.MULTILINE)
    return [line for line in lines if not re.search(r"\[|PROGRAM", line)]


def parse(path, text):
    onnx.save(onnx.parser.parse_model('<ir_version: 10, opset_import: ["": 20]>' + text), path)


def save_classifier():
    g = Graph()
    x = g.op("Relu", g.conv(g.input(1, 3, 8, 8), 8))
    g.output(g.conv(x, 8, name="/head/proj/Conv"))
    for name in ("model", "resnet", "encoder"):
        g.save(f"{name}.onnx")
    tensors.save_samples(Path("samples"), g.samples(16))
    tensors.save(Path("in.npz"), g.samples(1)[0])
    Path("photos").mkdir(exist_ok=True)
    Image.new("RGB", (30, 20), "teal").save("photos/sea.jpg")
    entry = {"name": "x", "output_dtype": "uint8", "y_scale": 0.03, "y_zero_point": 128}
    Path("model.encodings").write_text(json.dumps({"version": "2.0.0", "encodings": [entry]}))
    binaries.compile_model(Path("model.onnx"), Path("model.precast"))


def save_pt2(*shape, name="model.pt2"):
    archive = Archive()
    x = archive.input("input_ids", *shape)
    archive.output(archive.op("relu.default", "relu", shape, {"self": x}))
    archive.save().rename(name)


def save_decoder():
    text = test_growing_state.decoder().save("decoder.onnx")
    model = onnx.load(text)
    for port in model.graph.input:
        for axis in port.type.tensor_type.shape.dim:
            if axis.dim_param in ("past", "total"):
                axis.dim_param += "_length"
    onnx.save(model, text)


def compile_generator():
    parse(
        "model.onnx",
        """g (int64[1, 1] ids, float[1, 7000] past) => (logits, present) {
        real = Cast <to = 1> (ids)  present = Add (past, real)  logits = Sin (present) }""",
    )
    binaries.compile_model(Path("model.onnx"), Path("model.precast"), "--state", "past=present")


# What a command needs besides the classifier, by a part of its text.
STAND_INS = {
    "--profile --json": save_classifier,
    "model.pt2": lambda: save_pt2(2, 3),
    "input_ids:0": lambda: save_pt2(symbol("s0"), symbol("s1")),
    "decoder.pt2": lambda: save_pt2(2, 3, name="decoder.pt2"),
    "batch=": lambda: parse("model.onnx", "g (float[batch, length] x) => (y) { y = Relu (x) }"),
    "detector.onnx": lambda: parse(
        "detector.onnx",
        """g (float[1, 500, 4] boxes, float[1, 1, 500] scores) => (selected_indices)
        <int64 most = {500}> { selected_indices = NonMaxSuppression (boxes, scores, most) }""",
    ),
    "model.precast --state": lambda: parse(
        "model.onnx",
        """g (float[4] x, float[4] "past.h") => (y, "present.h") {
        "present.h" = Add (x, "past.h")  y = Relu ("present.h") }""",
    ),
    "past_length": save_decoder,
    "precast-generate": compile_generator,
}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if find_commands(page)], ids=lambda path: path.name
)
def test_commands(page):
    commands, libraries = find_commands(page), str(qualcomm.find_libraries() or "")
    if any("--qnn-context" in each for each in commands) and (why := qualcomm.why_no_htp_driver()):
        pytest.skip(why)
    save_classifier()
    environment = {
        "PATH": f"{checkout.BINARIES}:{os.environ['PATH']}",
        "PRECAST_QNN_LIBS": libraries,
    }
    for command in commands:
        for part, make in STAND_INS.items():
            if part in command:
                make()
        subprocess.run(
            command.replace("SITE_PACKAGES", libraries), shell=True, check=True, env=environment
        )


@each_page
def test_pins_are_those_that_are_tested(page):
    folder = checkout.ROOT / "tools" / "scripts" / "requirements"
    tested = {line for path in folder.iterdir() for line in path.read_text().splitlines()}
    assert set(re.findall(r"[\w-]+==[\d.]+", page.read_text())) <= tested


@each_page
def test_links(page):
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", page.read_text()):
        path, _, anchor = link.partition("#")
        target = page.parent / (path or page.name)
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
            ], link


@each_page
def test_paths_in_the_tree_exist(page):
    folders = "compiler|dialects|runtime|test|tools"
    for path in re.findall(rf"`((?:{folders})/[\w./-]+)`", page.read_text()):
        assert (checkout.ROOT / path).exists(), path
