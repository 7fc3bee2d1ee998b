"""Saves a module with torch.export, and compares its program with PyTorch itself."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn
from torch.utils import _pytree as pytree

from devkit import binaries, tensors

both_forms = pytest.mark.parametrize("decompose", [False, True], ids=["exported", "decomposed"])


class Apply(nn.Module):
    """A function of some layers and of one tensor."""

    def __init__(self, function, *layers):
        super().__init__()
        self.function = function
        self.layers = nn.ModuleList(layers)

    def forward(self, x):
        return self.function(*self.layers, x)


def save(module, *arguments, decompose=False, **options):
    program = torch.export.export(module, arguments, **options)
    torch.export.save(program.run_decompositions() if decompose else program, "model.pt2")


def compile_saved(*flags):
    return binaries.compile_model("model.pt2", "model.precast", *flags)


def assert_gives(program, inputs, expected):
    outputs = binaries.run(program, {name: np.asarray(value) for name, value in inputs.items()})
    leaves = [leaf for leaf in pytree.tree_leaves(expected) if leaf is not None]
    for (name, actual), leaf in zip(outputs.items(), leaves, strict=True):
        wanted = np.asarray(leaf.detach() if isinstance(leaf, torch.Tensor) else leaf)
        np.testing.assert_allclose(actual, wanted, rtol=1e-4, atol=2e-5, strict=True, err_msg=name)


def assert_same_as_pytorch(module, x, decompose=False):
    save(module.eval(), x, decompose=decompose)
    program = compile_saved()
    (port,) = binaries.inspect(program)["methods"][0]["inputs"]
    assert_gives(program, {port["name"]: x}, module(x))
    return program


def refusal(*flags):
    return _expect_error(binaries.PRECAST, "compile", "model.pt2", "-o", "model.precast", *flags)


def run_refusal(program, inputs):
    file = tensors.save(Path("in.npz"), {name: np.asarray(each) for name, each in inputs.items()})
    return _expect_error(binaries.PRECAST_RUN, program, "--inputs", file)


def _expect_error(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("error:")) == (1, 1), result.stderr
    return result.stderr
