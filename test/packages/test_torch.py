"""The Python package, with PyTorch's modules, loaders and tensors."""

import pytest
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

import precast


def test_a_module_and_a_loader():
    torch.manual_seed(0)
    module = nn.Sequential(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.Dropout(), nn.ReLU())
    images = torch.randn(20, 3, 9, 9)
    loader = DataLoader(TensorDataset(images, torch.arange(20)), batch_size=8)
    program = precast.compile(module, images[:1], quantize="w8a8", calibration=loader)
    assert module.training
    torch.testing.assert_close(
        torch.from_numpy(program(images[:1])), module.eval()(images[:1]), atol=0.06, rtol=0
    )
    assert precast.compare(module, program, loader, example_inputs=images[:1])["samples"] == 20


class Scale(nn.Module):
    def forward(self, x, factor, flip=False):
        return (-x if flip else x) * factor, x.shape[0]


def test_an_exported_program_with_scalars_and_a_range():
    shapes = {0: torch.export.Dim("n", max=99)}, torch.export.Dim.DYNAMIC, None
    program = precast.compile(
        torch.export.export(Scale(), (torch.ones(4), 3, True), dynamic_shapes=shapes)
    )
    x = torch.arange(14.0)
    for each in (x, x[::2], x.double(), x.bfloat16(), x.clone().requires_grad_()):
        result, count = program(each, factor=5)
        assert (result.tolist(), count) == ((-5 * each).tolist(), len(each))
    with pytest.raises(precast.Error, match='"factor" must be int'):
        program(x, 2.5)
    with pytest.raises(precast.Error, match="flip"):
        program(x, 5, False)


def test_a_dense_tensor_is_not_converted(monkeypatch):
    program = precast.compile(nn.Flatten(0), torch.ones(2, 3))
    monkeypatch.setattr(precast.Method, "_convert", lambda *_: pytest.fail("it was copied"))
    assert program(torch.ones(2, 3)).tolist() == [1] * 6


def test_what_torch_cannot_export_is_an_error():
    with pytest.raises(precast.Error, match=r"torch\.export failed"):
        precast.compile(nn.Linear(3, 3), torch.ones(4))
    with pytest.raises(TypeError, match="example_inputs"):
        precast.compile(nn.Linear(3, 3))


class Difference(nn.Module):
    def forward(self, A, b):  # noqa: N803
        return A - b


def test_inputs_are_those_of_forward_whatever_the_example():
    five, one = torch.tensor([5.0]), torch.tensor([1.0])
    for example in ((one, one), {"b": one, "A": five}):
        program = precast.compile(Difference(), example)
        assert program(five, one) == program(b=one, A=five) == 4
    assert program(torch.complex(one, five).conj().imag, one) == -6


class Merging(nn.Module):
    """As a LoRA layer, it changes itself for inference."""

    shift = 0

    def train(self, mode=True):
        self.shift = 0 if mode else 10
        return super().train(mode)

    def forward(self, x):
        return x + self.shift


def test_a_module_is_told_of_its_mode():
    module = nn.Sequential(Merging(), nn.Dropout().eval())
    assert precast.compile(module, torch.ones(1))(torch.ones(1)) == 11
    assert (module[0].shift, module.training, module[1].training) == (0, True, False)


class Nested(nn.Linear):
    def forward(self, x, factor, unused, extras):
        return super().forward(x * factor + extras["Shift"])


def test_an_example_serves_as_a_sample():
    example = torch.randn(2, 8), 3, None, {"Shift": torch.randn(2, 8)}
    module = Nested(8, 8)
    named = dict(zip(["x", "factor", "unused", "extras"], example, strict=True))
    for sample in (example, named):
        program = precast.compile(module, example, quantize="w8a16", calibration=[sample])
        actual = torch.from_numpy(program(example[0], extras_shift=example[3]["Shift"]))
        torch.testing.assert_close(actual, module(*example), atol=0.05, rtol=0)
