"""ATen's ops and torch.nn's layers, saved by torch.export, against PyTorch itself."""

import random

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.utils._pytree import tree_leaves

from devkit import binaries
from pt2 import Apply, assert_same_as_pytorch, both_forms, compile_saved, refusal, save

pytestmark = pytest.mark.usefixtures("seeded_scratch")


def of_x(function):
    return lambda: Apply(function)


def each_of(*layers):
    return Apply(lambda *arguments: [layer(arguments[-1]) for layer in arguments[:-1]], *layers)


def varied(module):
    """Fresh norms scale by one and add zero, which would hide a dropped scale or bias."""
    for tensor in (*module.parameters(), *module.buffers()):
        if tensor.is_floating_point() and tensor.dim() == 1:
            tensor.data.uniform_(0.5, 1.5)
    return module


def write_through_views(x):
    y = x + 1
    row, flat, copied = y[0], y.view(-1), y.mT.reshape(-1)
    y[:, 1:3, 2] = 5
    y[1, :, ::2].mul_(2)
    y.mT[..., 3, :] += x[..., 3]
    y[y > 3] = -1
    copied.neg_()
    return y, row + 0, flat + 0, copied


def put_by_index(x):
    y, z = x.clone(), x.clone()
    y[:, ROWS, COLUMNS] = x[:, :2, :3, 0, None]
    z[ROWS, :, COLUMNS] = 2.0
    return y, z, x.index_put((torch.tensor([1, 1]),), x * 2, accumulate=True)


def scatter(x):
    index, source = x[:, :, :3].argsort(-1)[..., :4], x * 2
    reductions = [
        x.scatter_reduce(3, index // 2, source, how, include_self=keep)
        for how in ("sum", "prod", "mean", "amax")
        for keep in (False, True)
    ]
    return x.scatter(3, index, source), x.scatter(3, index, 2.0), *reductions


def with_blocks(x):
    with torch.no_grad():
        y = x + 1
    with torch.autocast("cpu", enabled=False):
        return y * 2, y - x


def attend(layer, x):
    padding = torch.tensor([[False] * 5 + [True], [False] * 6])
    tokens = x[:, 0]
    return layer(tokens, x[:, 1], x[:, 2], key_padding_mask=padding), layer(
        tokens, tokens, tokens, need_weights=False
    )


def resize(x):
    settings = [
        {"scale_factor": (1.5, 0.6), "mode": "nearest-exact"},
        {"size": (4, 15), "mode": "bicubic"},
        {"size": (3, 4), "mode": "bilinear", "antialias": True},
        {"size": (3, 9), "mode": "bicubic", "antialias": True},
        {"size": (4, 3), "mode": "area"},
    ]
    return (
        *(functional.interpolate(x, **each) for each in settings),
        functional.interpolate(x[0], scale_factor=2.5, mode="linear"),
        functional.interpolate(x[None], size=(5, 3, 9), mode="trilinear"),
    )


def sample_by_grid(x):
    grid = functional.affine_grid(x[:, 0, :2, :3], [2, 4, 3, 5], align_corners=False)
    return [
        functional.grid_sample(x, grid, padding_mode=padding, align_corners=False)
        for padding in ("zeros", "border", "reflection")
    ]


def encoder():
    layer = nn.TransformerEncoderLayer(28, 4, 16, activation="gelu", batch_first=True)
    return nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)


ROWS, COLUMNS = torch.tensor([[0], [-1]]), torch.tensor([3, 1, 2])
CASES = {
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
    "trigonometry": of_x(
        lambda x: (
            x.tan().atan(),
            x.tanh().asin(),
            x.cosh(),
            x.asinh(),
            x.atan2(x.flip(0)),
            x.round().atan2(x.flip(1).round()),
        )
    ),
    "logarithms": of_x(
        lambda x: (x.abs().log2(), x.abs().log10(), x.exp2(), x.erfc(), x.sigmoid().logit(0.2))
    ),
    "rounding": of_x(
        lambda x: (
            (x * 3).trunc(),
            (x * 3).frac(),
            x.round(decimals=1),
            (x * 9).int() << 2,
            (x * 9).int() >> 1,
        )
    ),
    "not_finite": of_x(
        lambda x: [f(x.round().log()) for f in (torch.nan_to_num, torch.isinf, torch.isfinite)]
    ),
    "mixtures": of_x(
        lambda x: (x.lerp(x * x, 0.3), x.addcmul(x, x, value=2), x.addcdiv(x, x.exp()))
    ),
    "activations": lambda: varied(
        each_of(
            nn.SELU(),
            nn.CELU(2),
            nn.ELU(0.5),
            nn.PReLU(4),
            nn.GLU(1),
            nn.LogSigmoid(),
            nn.Softplus(2, 1),
            nn.Threshold(0.5, 3),
            nn.Hardshrink(),
            nn.Softshrink(),
            nn.Softsign(),
            nn.Mish(),
        )
    ),
    "statistics": of_x(
        lambda x: (
            x.var(),
            x.std(1),
            *torch.var_mean(x, (1, 2), correction=0),
            *x.aminmax(dim=2),
            (x > 0).count_nonzero(1),
        )
    ),
    "vector_norms": of_x(
        lambda x: (
            *(x.norm(p, 1) for p in (1, 2, 3, torch.inf)),
            functional.normalize(x),
            functional.cosine_similarity(x, x[:1] + 1),
        )
    ),
    "order": of_x(
        lambda x: (
            *x.sort(1),
            *x.round().sort(descending=True, stable=True),
            x.argmax(2),
            x.cumprod(1),
            x.diff(2),
        )
    ),
    "reorder": of_x(
        lambda x: (
            x.roll((2, -9), (1, 3)),
            x.roll(5),
            x.flip(0, 2),
            x.tile(2, 1),
            x.repeat_interleave(2, 1),
        )
    ),
    "more_views": of_x(
        lambda x: [
            each + 1
            for each in (
                x.movedim((0, 3), (2, 0)),
                x.swapaxes(0, 2),
                x.narrow(2, -3, 2),
                x.unfold(2, 3, 2),
                x.diagonal(-1, 3, 1),
                *x.tensor_split(3, -1),
                x[0, 0].T,
            )
        ]
    ),
    "shuffles": lambda: each_of(
        nn.Sequential(nn.PixelShuffle(2), nn.ReLU(), nn.PixelUnshuffle(2)),
        nn.PixelShuffle(2),
        nn.ChannelShuffle(2),
    ),
    "borders": of_x(
        lambda x: [
            functional.pad(x, (2, 1, 0, 3), mode) for mode in ("reflect", "replicate", "circular")
        ]
    ),
    "creation": of_x(
        lambda x: (
            x + torch.linspace(-1, 2, 7),
            x * torch.eye(6, 7),
            *(each + 1 for each in torch.meshgrid(x[0, 0, 0], x[0, 0, :, 0], indexing="xy")),
        )
    ),
    "labels": of_x(
        lambda x: (functional.one_hot(x.argmax(1), 4), torch.isin(x.argmax(1), COLUMNS))
    ),
    "embedding": lambda: Apply(lambda table, x: table(x.argmax(-1)), nn.Embedding(7, 5)),
    "write_through_views": of_x(write_through_views),
    "index_put": of_x(put_by_index),
    "scatter": of_x(scatter),
    "index_updates": of_x(
        lambda x: (
            x.index_add(1, COLUMNS, x[:, :3], alpha=2),
            x.index_copy(2, COLUMNS, x[:, :, 3:]),
            x.index_fill(3, COLUMNS, 9),
        )
    ),
    "products": of_x(
        lambda x: (
            torch.einsum("bhqd,bhkd->bkq", x, x),
            x[0, :, :, :6].baddbmm(x[0], x[1].mT, beta=2),
            torch.tensordot(x, x, ([3, 1], [3, 1])),
            x[0, 0, 0].outer(x[1, 1, 1]),
            x[0, 0].mv(x[1, 1, 1]),
        )
    ),
    "resize": of_x(resize),
    "grid_sample": of_x(sample_by_grid),
    "max_pools": lambda: each_of(
        nn.AdaptiveMaxPool2d((4, 3)),
        nn.AdaptiveMaxPool2d((2, 1)),
        nn.MaxPool2d(3, 2, 1, return_indices=True),
    ),
    "unbatched": lambda: Apply(
        lambda net, x: net(x[0]),
        nn.Sequential(
            nn.Conv2d(4, 3, 3, padding=1, padding_mode="reflect"),
            nn.MaxPool2d(2),
            nn.AdaptiveAvgPool2d(1),
        ),
    ),
    "columns": lambda: each_of(
        nn.Unfold((2, 3), 2, 1, (1, 2)), nn.Sequential(nn.Unfold(3), nn.Fold((6, 7), 3))
    ),
    "more_norms": lambda: varied(
        each_of(
            nn.InstanceNorm2d(4, affine=True),
            nn.InstanceNorm2d(4, track_running_stats=True),
            nn.GroupNorm(2, 4),
            nn.RMSNorm(7),
            nn.LocalResponseNorm(3),
            nn.utils.parametrizations.weight_norm(nn.Conv2d(4, 2, 3)),
            nn.utils.parametrizations.weight_norm(nn.Linear(7, 2), dim=None),
        )
    ),
    "recurrent": lambda: Apply(
        lambda net, x: net(x[:, 0, :3]),
        each_of(
            nn.LSTM(7, 5, 2, batch_first=True, bidirectional=True),
            nn.GRU(7, 3, 2),
            nn.RNN(7, 4, nonlinearity="relu", bias=False),
        ),
    ),
    "cells": lambda: Apply(
        lambda net, x: net(x[0, 0]), each_of(nn.LSTMCell(7, 5), nn.GRUCell(7, 3), nn.RNNCell(7, 2))
    ),
    "multihead": lambda: Apply(attend, varied(nn.MultiheadAttention(7, 7, batch_first=True))),
    "encoder": lambda: Apply(lambda net, x: net(x.reshape(2, 6, 28)), varied(encoder())),
    "grouped_attention": of_x(
        lambda x: (
            functional.scaled_dot_product_attention(x, x[:, :2], x[:, 2:], enable_gqa=True),
            functional.scaled_dot_product_attention(*[x.view(2, 2, 2, 6, 7)] * 3, x[0, 0, :, :6]),
        )
    ),
    "picks": of_x(
        lambda x: (x.masked_scatter(x[0] > 0, x * 2), x.take_along_dim(x[:1].argsort(2), 2))
    ),
    "distances": of_x(lambda x: (torch.cdist(x, x[0, :, :3] + 1), torch.cdist(x[0], x[1], p=1))),
    "dropout_in_place": lambda: nn.Sequential(
        nn.Tanh(), nn.Dropout(inplace=True), nn.ReLU(inplace=True)
    ),
    "with_blocks": of_x(with_blocks),
}


@both_forms
@pytest.mark.parametrize("name", CASES)
def test_op(name, decompose):
    assert_same_as_pytorch(CASES[name](), torch.randn(2, 4, 6, 7), decompose)


@pytest.mark.parametrize("seed", range(4))
def test_random_writes_through_views(seed):
    def take_view(tensor, dice):
        for _ in range(dice.randrange(4)):
            axis = dice.randrange(tensor.dim())
            start = dice.randrange(tensor.shape[axis])
            match dice.randrange(4):
                case 0:
                    tensor = tensor.transpose(axis, 0)
                case 1 if tensor.dim() > 1:
                    tensor = tensor.select(axis, start)
                case 2:
                    tensor = tensor.flatten()
                case _:
                    tensor = tensor[
                        (slice(None),) * axis + (slice(start, None, dice.randint(1, 2)),)
                    ]
        return tensor

    def function(x):
        dice = random.Random(seed)
        whole = x.transpose(seed % 3, 2) + 1
        views = [take_view(whole, dice) for _ in range(12)]
        for view in views:
            view.mul_(-1.25).add_(1)
        return [view + 0 for view in (whole, *views)]

    assert_same_as_pytorch(Apply(function), torch.randn(3, 4, 5))


SPECIAL = torch.tensor([torch.inf, -torch.inf, torch.nan, 1, -1, 0, 0.1, 7])
EXACT = {
    "integer powers": (lambda x: [x**4, x**5, x**0], torch.tensor([4001, -3, 0])),
    "integer pads": (lambda x: functional.pad(x, (1, 2), value=2**24 + 1), torch.arange(3)),
    "double pads": (lambda x: functional.pad(x, (1, 2), value=0.1), SPECIAL.double()),
    "halves and numbers": (lambda x: [x == 0.1, x > 0.1], SPECIAL.half()),
    "floats and a double": (lambda x: x == torch.tensor(0.1, dtype=torch.float64), SPECIAL),
    "rounded quotients": (
        lambda x: [x.div(by, rounding_mode=to) for by in (0.0, 2) for to in ("floor", "trunc")],
        SPECIAL,
    ),
    "double activations": (
        lambda x: [functional.hardtanh(x, -0.1, 0.1), functional.leaky_relu(x, 0.1)],
        SPECIAL.double(),
    ),
    "shrinks": (lambda x: [functional.hardshrink(x), functional.softshrink(x)], SPECIAL),
    "a half at the width": (lambda x: functional.hardshrink(x, 0.3), torch.tensor([0.3, 1]).half()),
    "kept axes": (lambda x: x.argmax(keepdim=True), torch.eye(3)[:2].flip(1)),
}


@pytest.mark.parametrize("name", EXACT)
def test_exact_values(name):
    function, x = EXACT[name]
    save(Apply(function), x)
    outputs = binaries.run(compile_saved(), {"x": x.numpy()})
    for actual, wanted in zip(outputs.values(), tree_leaves(function(x)), strict=True):
        np.testing.assert_array_equal(actual, wanted.numpy(), strict=True)


def test_unknown_ops_and_arguments_are_refused():
    save(Apply(lambda x: torch.lgamma(x).digamma()), torch.randn(3))
    message = refusal()
    assert "lgamma" in message
    assert "digamma" in message
    save(nn.AvgPool2d(2, divisor_override=3), torch.randn(1, 1, 4, 4))
    assert "divisor_override" in refusal()


SMALL = {"vocab_size": 50, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
ARCHITECTURES = {
    "bert": ("BertModel", {**SMALL, "intermediate_size": 48}),
    "t5": (
        "T5EncoderModel",
        {"vocab_size": 50, "d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 4},
    ),
    "llama": ("LlamaForCausalLM", {**SMALL, "intermediate_size": 48, "num_key_value_heads": 2}),
}


@both_forms
@pytest.mark.parametrize("name", ARCHITECTURES)
def test_language_model(name, decompose):
    import transformers

    loader, settings = ARCHITECTURES[name]
    kind = getattr(transformers, loader)
    network = kind(kind.config_class(**settings, use_cache=False))
    module = Apply(lambda net, ids: net(ids, attention_mask=(ids > 0).long())[0], network)
    assert_same_as_pytorch(module, torch.tensor([[4, 9, 1, 30, 7], [5, 2, 49, 0, 0]]), decompose)
