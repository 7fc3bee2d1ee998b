"""The docs' cmake commands run as they are written, in a copy of the checkout."""

import re
import shutil
from pathlib import Path

import numpy as np
import onnx.parser
import pytest

from commands import copy_checkout, run
from devkit import checkout

DOCS = checkout.ROOT / "docs"
# For each page, some of what its commands must leave.
PRODUCTS = {
    "installing.md": ["opt/precast/bin/precast", "opt/precast-arm/include/precast/runtime.h"],
    "runtime.md": ["build-runtime/lib/libprecast.so"],
    "platforms.md": ["build-arm/bin/precast-run", "build-m4/kernels/libPrecastKernels.a"],
}


def find_commands(page, start="cmake "):
    text = re.sub(r"\\\n *", "", page.read_text())
    return re.findall(rf"^ {{4}}((?:{start}).*)", text, re.MULTILINE)


def run_in_shell(command):
    run("sh", "-c", command.replace("/opt/", f"{Path.cwd()}/opt/"))


def test_each_page_with_such_commands_is_run():
    pages = {page.name for page in DOCS.glob("*.md") if find_commands(page)}
    assert pages == {*PRODUCTS, "backends.md"}


@pytest.mark.parametrize("page", PRODUCTS)
def test_build(page):
    copy_checkout(Path())
    for command in find_commands(DOCS / page):
        run_in_shell(command)
    assert [name for name in PRODUCTS[page] if not Path(name).exists()] == []


def test_delegate_of_ones_own():
    shutil.copytree(DOCS / "examples" / "backend", "backend")
    text = '<ir_version: 10, opset_import: ["": 20]> g (float[4] x) => (y) { y = Mul (x, x) }'
    onnx.save(onnx.parser.parse_model(text), "model.onnx")
    np.savez("in.npz", x=np.arange(4, dtype=np.float32))
    for command in find_commands(DOCS / "backends.md", "cmake |backend/"):
        run_in_shell(command.replace("PRECAST/", f"{checkout.ROOT}/"))
    np.testing.assert_array_equal(np.load("out.npz")["y"], [0, 1, 4, 9])
