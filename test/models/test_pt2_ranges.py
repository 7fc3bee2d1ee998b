"""Programs that were exported for a range of sizes, or whose sizes depend on the data."""

import pytest
import torch
import torchvision
from torch import nn
from torch.export import Dim
from torch.nn import functional

from pt2 import Apply, assert_gives, both_forms, compile_saved, run_refusal, save

pytestmark = pytest.mark.usefixtures("seeded_scratch")


def assert_each_size(function, example, samples, decompose=False, *, axes=(), low=1):
    module = (function if isinstance(function, nn.Module) else Apply(function)).eval()
    save(module, example, decompose=decompose, dynamic_shapes=[dict.fromkeys(axes, Dim.DYNAMIC)])
    program = compile_saved(*(f"--dim=x:{axis}={low}..80" for axis in axes))
    for x in samples:
        assert_gives(program, {"x": x}, module(x))
    return program


@both_forms
def test_a_transformer(decompose):
    layer = nn.TransformerEncoderLayer(16, 2, 32, batch_first=True)
    samples = [torch.randn(*size, 16) for size in [(1, 1), (3, 17), (2, 80)]]
    assert_each_size(
        Apply(lambda layer, x: layer(x), layer),
        torch.randn(2, 5, 16),
        samples,
        decompose,
        axes=[0, 1],
    )


def resizing(**options):
    return lambda x: functional.interpolate(x, **options)


IMAGE_OPS = {
    "half": resizing(scale_factor=0.5),
    "by 1.5": resizing(scale_factor=1.5, mode="bilinear"),
    "by 0.6": resizing(scale_factor=0.6, mode="nearest-exact"),
    "cubic": resizing(scale_factor=0.5, mode="bicubic"),
    "corners": resizing(scale_factor=2.0, mode="bilinear", align_corners=True),
    "to a size": resizing(size=(16, 24), mode="bilinear"),
    "to a skip": lambda x: (
        x + functional.interpolate(functional.max_pool2d(x, 2), x.shape[2:], mode="bilinear")
    ),
}


@pytest.mark.parametrize("name", IMAGE_OPS)
def test_images(name):
    samples = [torch.randn(1, 3, *size) for size in [(8, 8), (9, 31), (80, 77)]]
    assert_each_size(IMAGE_OPS[name], torch.randn(1, 3, 20, 24), samples, axes=[2, 3], low=8)


def test_a_reshape_that_splits_an_axis():
    def unshuffle(x):
        return functional.pixel_unshuffle(x, 2)

    samples = [torch.randn(1, 3, *size) for size in [(8, 8), (10, 80)]]
    program = assert_each_size(unshuffle, torch.randn(1, 3, 20, 24), samples, axes=[2, 3], low=8)
    assert "condition" in run_refusal(program, {"x": torch.randn(1, 3, 9, 8)})


def test_a_squeeze_that_would_change_the_rank_fails():
    x = torch.randn(2, 5, 3)
    program = assert_each_size(lambda x: x.squeeze(1) * 2, x, [x], axes=[1])
    assert "cannot be 1" in run_refusal(program, {"x": x[:, :1]})


SELECTIONS = {
    "mask": lambda x: x[x > 0.5] * 2,
    "rows": lambda x: x[x[:, 0] > 0].sum(0),
    "nonzero": lambda x: (x > 0.5).nonzero(),
    "as a tuple": lambda x: (x > 0.5).nonzero(as_tuple=True),
    "where": lambda x: x[torch.where(x > 0.5)],
    "argwhere": lambda x: torch.argwhere(x > 0.5),
    "unique": lambda x: x.round().unique(return_inverse=True, return_counts=True),
    "in a branch": lambda x: torch.cond(
        x.sum() > 0, lambda x: x[x > 1].sum(), lambda x: x.sum(), (x,)
    ),
}


@both_forms
@pytest.mark.parametrize("name", SELECTIONS)
def test_selections(name, decompose):
    samples = [torch.randn(rows, 4) + shift for rows, shift in [(1, 0), (7, -9), (80, 1)]]
    assert_each_size(SELECTIONS[name], torch.randn(12, 4), samples, decompose, axes=[0])


def test_suppression_may_keep_a_single_box():
    def detect(x):
        boxes = torch.cat([x[:, :2], x[:, :2] + x[:, 2:4]], 1)
        return boxes[torchvision.ops.nms(boxes, x[:, 4], 0.4)]

    alike = torch.cat([torch.ones(5, 4), torch.rand(5, 1)], 1)
    assert_each_size(detect, torch.rand(12, 5), [torch.rand(80, 5), alike], axes=[0])


def writing(place, values):
    def write(x):
        y = (x * 2).transpose(0, 1).contiguous().transpose(0, 1)
        row = y[0]
        y[place] = values(x, y)
        return y + row

    return write


WRITES = {
    "first": writing((slice(None), 0), lambda x, y: 0),
    "last": writing((slice(None), -1), lambda x, y: x[:, 0]),
    "shift": writing((slice(None), slice(1, None)), lambda x, y: x[:, :-1]),
    "add": writing((..., slice(1, 4, 2)), lambda x, y: y[..., 1:4:2] + 1),
    "masked": lambda x: x.masked_scatter(x > 0, x[x > 0] * 2),
}


@pytest.mark.parametrize("name", WRITES)
def test_writes_through_views(name):
    samples = [torch.randn(2, rows, 5) + shift for rows, shift in [(3, 0), (7, -9), (80, 0)]]
    assert_each_size(WRITES[name], torch.randn(2, 12, 5), samples, axes=[1], low=3)
