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
