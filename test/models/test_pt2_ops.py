"""Small programs saved by torch.export, against PyTorch itself."""

import json
import subprocess
import zipfile

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from devkit import binaries


class Apply(nn.Module):
    """A function of one image, with a strided, an offset and a tied weight at hand."""

    def __init__(self, function):
        super().__init__()
        self.function = function
        self.turned = nn.Parameter(torch.randn(5, 7).t())
        self.tied = self.turned
        self.register_buffer("spaced", torch.randn(20)[3:17:2])

    def forward(self, x):
        return self.function(self, x)


def of_x(function):
    return lambda: Apply(lambda _, x: function(x))


ROWS, COLUMNS = torch.tensor([[0], [-1]]), torch.tensor([3, 1, 2])
CASES = {
    "weights": lambda: Apply(lambda m, x: (x * m.spaced) @ m.turned @ m.tied.t()),
    "alpha": of_x(lambda x: (torch.add(x, x.relu(), alpha=10), 1 - x)),
    "promotion": of_x(lambda x: (x * 3).long() / 2 + (x > 0) + (x * 9).int() // 4 % 3),
    "half": of_x(lambda x: x.half().float()),
    "clamp": of_x(lambda x: (x.clamp(max=0.5), x.clamp(min=x * x), functional.relu6(x * 9))),
    "masks": of_x(lambda x: x.masked_fill((x < 0) & ~(x < -1), 7).tril(1)),
    "views": of_x(lambda x: x.flatten(1, 2).unflatten(1, (3, -1))[:, 1:, ::2, -3:].mT.clone()),
    "split": of_x(lambda x: torch.stack([*x.unbind(0), *x.chunk(2)[1].split([1, 0], 0)[0]], -1)),
    "index": of_x(lambda x: (x[:, ROWS, COLUMNS], x[ROWS, :, COLUMNS], x[..., COLUMNS])),
    "reductions": of_x(lambda x: (x.sum((1, -1)), x.mean(), *x.max(2), x.argmin(), *x.topk(3))),
    "softmax": of_x(lambda x: x.softmax(1) + x.log_softmax(-1) + x.cumsum(2)),
    "pad": of_x(lambda x: functional.pad(x, (1, 2, 0, -1), value=3)),
    "in_place": of_x(lambda x: (x + 1).relu_().mul_(2)),
    "attention": of_x(lambda x: functional.scaled_dot_product_attention(x, x, x, is_causal=True)),
    "same_padding": lambda: nn.Conv2d(4, 6, 3, padding="same", dilation=2, groups=2),
    "transposed": lambda: nn.ConvTranspose2d(4, 3, 3, stride=2, padding=1, output_padding=1),
    "pools": lambda: nn.Sequential(nn.MaxPool2d(2, ceil_mode=True), nn.AvgPool2d(3, 1, 1)),
    "adaptive_pool": lambda: nn.AdaptiveAvgPool2d((4, 3)),
    "norms": lambda: nn.Sequential(nn.GroupNorm(2, 4), nn.LayerNorm((6, 7)), nn.BatchNorm2d(4)),
    "nearest": lambda: nn.Upsample(scale_factor=1.5),
    "bilinear": lambda: nn.Upsample(size=(9, 4), mode="bilinear"),
    "corners": lambda: nn.Upsample(scale_factor=2, mode="bilinear", align_corners=True),
}


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)


def save(module, *arguments, decompose=False, **options):
    program = torch.export.export(module.eval(), arguments, **options)
    torch.export.save(program.run_decompositions() if decompose else program, "model.pt2")


def assert_same_as_pytorch(module, x, *constants, flags=()):
    program = binaries.compile_model("model.pt2", "model.precast", *flags)
    (port,) = binaries.inspect(program)["methods"][0]["inputs"]
    outputs = binaries.run(program, {port["name"]: x.numpy()})
    with torch.no_grad():
        expected = module(x, *constants)
    expected = expected if isinstance(expected, tuple) else (expected,)
    for actual, wanted in zip(outputs.values(), expected, strict=True):
        np.testing.assert_allclose(actual, wanted.numpy(), rtol=1e-4, atol=2e-5, strict=True)


def refusal(*flags):
    command = [binaries.PRECAST, "compile", "model.pt2", "-o", "model.precast", *flags]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("error:")) == (1, 1), result.stderr
    return result.stderr


@pytest.mark.parametrize("decompose", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_op(name, decompose):
    module, x = CASES[name](), torch.randn(2, 4, 6, 7)
    save(module, x, decompose=decompose)
    assert_same_as_pytorch(module, x)


def test_symbolic_batch_and_scalar_inputs():
    class Scaled(nn.Module):
        def forward(self, x, count, factor, flip):
            return (-x if flip else x).reshape(x.shape[0] * 3) * count * factor

    constants = (3, 0.5, True)
    shapes = ({0: torch.export.Dim("batch", max=9)}, None, None, None)
    save(Scaled(), torch.randn(2, 3), *constants, dynamic_shapes=shapes)
    (symbol,) = torch.export.load("model.pt2").range_constraints
    assert f"--dim {symbol}=" in refusal()
    assert "9" in refusal("--dim", f"{symbol}=10")
    assert_same_as_pytorch(Scaled(), torch.randn(5, 3), *constants, flags=["--dim", f"{symbol}=5"])


def test_write_through_a_view_is_refused():
    def function(x):
        y = x + 1
        y[0].mul_(2)
        return y

    save(of_x(function)(), torch.randn(2, 3))
    assert "run_decompositions" in refusal()


def test_unknown_ops_and_arguments_are_refused():
    save(of_x(lambda x: torch.lgamma(x).digamma())(), torch.randn(3))
    message = refusal()
    assert "lgamma" in message
    assert "digamma" in message
    save(nn.AvgPool2d(2, divisor_override=3), torch.randn(1, 1, 4, 4))
    assert "divisor_override" in refusal()


def test_unknown_schema_is_refused_by_number():
    save(nn.ReLU(), torch.randn(3))
    with zipfile.ZipFile("model.pt2") as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    name = "model/models/model.json"
    entries[name] = json.dumps(json.loads(entries[name]) | {"schema_version": {"major": 99}})
    with zipfile.ZipFile("model.pt2", "w") as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    assert "99" in refusal()


def test_checkpoint_is_recognized():
    torch.save(nn.Linear(2, 2).state_dict(), "model.pt2")
    assert "torch.export.save" in refusal()
