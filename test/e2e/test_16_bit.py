"""Ops on 16-bit activations are generated code, and exact where their sums pass 32 bits."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from checks import TARGETS, assert_same_bits, compile_for
from devkit import binaries

f32 = np.float32


@dataclass(frozen=True)
class Encoding:
    storage: str
    zero: int = 0
    scale: float = 0.37

    @property
    def limits(self):
        bits = int(self.storage[1:])
        lowest = 0 if self.storage[0] == "u" else -(2 ** (bits - 1))
        return lowest, lowest + 2**bits - 1

    @property
    def dtype(self):
        kind = "uint" if self.storage[0] == "u" else "int"
        return np.dtype(f"{kind}{max(int(self.storage[1:]), 8)}")

    def __str__(self):
        return f"!quant.uniform<{self.storage}:f32, {float(f32(self.scale)):.17e}:{self.zero}>"

    def by_channel(self, scales, axis):
        pairs = ", ".join(f"{float(scale):.17e}:{self.zero}" for scale in scales)
        return f"!quant.uniform<{self.storage}:f32:{axis}, {{{pairs}}}>"

    def draw(self, random, shape):
        return random.integers(*self.limits, shape, endpoint=True)

    def extremes(self, random, shape):
        """Stacked samples: noise, and each limit throughout."""
        return np.stack([self.draw(random, shape), *(np.full(shape, end) for end in self.limits)])

    def round(self, values):
        assert values.dtype == f32
        return np.clip(np.rint(values) + self.zero, *self.limits).astype(self.dtype)


U16, I16, U8 = Encoding("u16", 1234), Encoding("i16", -77), Encoding("u8", 3)
# With these, values less the zero point do not fit 16 bits.
U16_FROM_ZERO, I16_TO_ZERO = Encoding("u16"), Encoding("i16", 32767)
RESULT = Encoding("u16", 32000, 1.7)
W8, W4, W8_ASYMMETRIC = Encoding("i8"), Encoding("i4"), Encoding("u8", 255)


def tensor(shape, element):
    return f"tensor<{''.join(f'{extent}x' for extent in shape)}{element}>"


def constant(name, values, storage, encoded):
    stored = tensor(values.shape, storage.replace("u", "ui"))
    encoded = tensor(values.shape, encoded)
    return f"%{name} = graph.constant dense<{values.tolist()}> : {stored} as {encoded}", encoded


def window(**lists):
    return ", ".join(f"{name} = array<i64: {a}, {b}>" for name, (a, b) in lists.items())


def assert_op(op, inputs, expected, result, constants=()):
    """`inputs` has an encoding and stacked samples for each name. `op` gives `%y`."""
    types = {name: tensor(x.shape[1:], encoding) for name, (encoding, x) in inputs.items()}
    arguments = ", ".join(f'%{name}: {t} {{graph.name = "{name}"}}' for name, t in types.items())
    operands = ", ".join([*types.values(), *(encoded for _, encoded in constants)])
    y = tensor(expected.shape[1:], result)
    lines = [
        f'func.func @forward({arguments}) -> ({y} {{graph.name = "y"}}) {{',
        *(line for line, _ in constants),
        f"%y = graph.{op} : ({operands}) -> {y}",
        f"return %y : {y}",
        "}",
    ]
    Path("model.mlir").write_text("\n".join(lines))
    stored = {name: x.astype(getattr(e, "dtype", f32)) for name, (e, x) in inputs.items()}
    for target in TARGETS:
        program = compile_for(target, "model.mlir")
        assert_same_bits(binaries.run(program, stored, "--stacked"), {"y": expected}, target)
    assert binaries.inspect("host.precast")["ops"]["portable"] == 0


def hard_weights(random, encoding, shape):
    """Channels 0 and 1 have the greatest sums. Channel 2's grow as large, and then cancel."""
    weights = encoding.draw(random, shape).reshape(-1, shape[-1])
    lowest, highest = encoding.limits
    weights[:, :2] = lowest, highest
    half, reach = len(weights) // 2, min(encoding.zero - lowest, highest - encoding.zero)
    weights[:, 2] = encoding.zero
    weights[:half, 2] += reach
    weights[half : 2 * half, 2] -= reach
    return weights.reshape(shape)


def assert_linear(op, x, weights, sums, encodings, greatest_bias):
    """`sums` are those of int64. Scales spread each channel's over the result's range."""
    source, weight, result = encodings
    channels = sums.shape[-1]
    bias = np.random.default_rng(0).integers(-greatest_bias, greatest_bias, channels)
    bias[:3] = -greatest_bias, greatest_bias, 11
    sums = sums + bias
    greatest = np.abs(sums).reshape(-1, channels).max(axis=0)
    rescales = 0.45 * np.ptp(result.limits) / greatest
    # So that an error of one shows in the sums that cancel.
    rescales[2] = 1
    scales = f32(rescales * result.scale / source.scale)
    units = f32(source.scale) * scales
    expected = result.round(sums.astype(f32) * (units / f32(result.scale)))
    constants = [
        constant("w", weights, weight.storage, weight.by_channel(scales, weights.ndim - 1)),
        constant("b", bias, "i32", Encoding("i32").by_channel(units, 0)),
    ]
    assert_op(op, {"x": (source, x)}, expected, result, constants)


SMALL_BIAS, LARGE_BIAS = 50_000, 2**31 - 1


@pytest.mark.parametrize(
    ("depth", "encodings", "bias"),
    [
        (37, (U16, W8, RESULT), SMALL_BIAS),
        (37, (I16, W8, RESULT), LARGE_BIAS),
        (256, (U16_FROM_ZERO, W8, RESULT), SMALL_BIAS),
        (512, (U16_FROM_ZERO, W8, RESULT), SMALL_BIAS),
        (1531, (I16_TO_ZERO, W8, RESULT), LARGE_BIAS),
        (1021, (U16, W8, Encoding("u8", 128)), SMALL_BIAS),
        (700, (U16, W8_ASYMMETRIC, RESULT), SMALL_BIAS),
        (301, (U16, W4, Encoding("i16")), SMALL_BIAS),
        (8200, (U16_FROM_ZERO, W4, RESULT), SMALL_BIAS),
        (301, (U8, W8, RESULT), SMALL_BIAS),
        (301, (U8, W8, RESULT), LARGE_BIAS),
    ],
)
def test_matmul(depth, encodings, bias):
    random = np.random.default_rng(depth)
    source, weight, _ = encodings
    x, weights = source.extremes(random, (13, depth)), hard_weights(random, weight, (depth, 21))
    sums = (x - source.zero) @ (weights - weight.zero)
    assert_linear("matmul %x, %w, %b", x, weights, sums, encodings, bias)


def windows(x, size, stride=1, dilation=1):
    """From [..., H, W, C], with one zero around it, to [..., H, W, C, size, size]."""
    padded = np.pad(x, [(0, 0)] * (x.ndim - 3) + [(1, 1), (1, 1), (0, 0)])
    span = (size - 1) * dilation + 1
    views = sliding_window_view(padded, (span, span), axis=(-3, -2))
    return views[..., ::stride, ::stride, :, ::dilation, ::dilation]


def padded_window(stride=1, dilation=1):
    ones = (1, 1)
    return window(strides=[stride] * 2, dilations=[dilation] * 2, pads_before=ones, pads_after=ones)


CONVOLUTIONS = {
    "fits 32 bits": {"inputs": 3, "stride": 2},
    "flushed by row": {"inputs": 70},
    "flushed by tap": {"inputs": 201, "dilation": 2},
    "flushed within a row": {"inputs": 345},
    "pointwise": {"inputs": 600, "size": 1},
    "4-bit": {"inputs": 70, "weight": W4},
    "asymmetric weights": {"inputs": 41, "weight": W8_ASYMMETRIC},
    "grouped": {"inputs": 183, "groups": 3},
    "narrow groups": {"inputs": 21, "groups": 7, "bias": LARGE_BIAS},
    "depthwise": {"inputs": 21, "groups": 21},
    "depthwise, 4-bit": {"inputs": 21, "groups": 21, "weight": W4, "stride": 2},
    "depthwise, asymmetric": {"inputs": 21, "groups": 21, "weight": W8_ASYMMETRIC},
    "depthwise, large bias": {"inputs": 21, "groups": 21, "bias": LARGE_BIAS},
    "depthwise, 8-bit": {"inputs": 21, "groups": 21, "bias": LARGE_BIAS, "source": U8},
    "depthwise, long": {"inputs": 21, "groups": 21, "size": 13, "weight": W8_ASYMMETRIC},
}


@pytest.mark.parametrize("name", CONVOLUTIONS)
def test_conv(name):
    assert_conv(**CONVOLUTIONS[name])


def assert_conv(
    inputs, groups=1, size=3, stride=1, dilation=1, source=U16, weight=W8, bias=SMALL_BIAS
):
    random = np.random.default_rng(inputs)
    x = source.extremes(random, (2, size + 3, size + 4, inputs))
    weights = hard_weights(random, weight, (size, size, inputs // groups, 21))
    taps = windows(x - source.zero, size, stride, dilation)
    parts = zip(
        np.split(taps, groups, -3), np.split(weights - weight.zero, groups, -1), strict=True
    )
    sums = np.concatenate([np.einsum("...cyx,yxco->...o", *part) for part in parts], axis=-1)
    op = f"conv %x, %w, %b {{groups = {groups}, {padded_window(stride, dilation)}}}"
    assert_linear(op, x, weights, sums, (source, weight, RESULT), bias)


def test_product_of_activations():
    random = np.random.default_rng(0)
    a, b = U16.extremes(random, (2, 7, 300)), U8.extremes(random, (2, 300, 19))
    result = Encoding("i16", 5, 3e4)
    sums = (a - U16.zero) @ (b - U8.zero)
    assert sums.max() > 2**32
    expected = result.round(sums.astype(f32) * (f32(U16.scale) * f32(U8.scale) / f32(result.scale)))
    assert_op("matmul %a, %b", {"a": (U16, a), "b": (U8, b)}, expected, result)


def rescale(source, result):
    return f32(source.scale) / f32(result.scale)


@pytest.mark.parametrize("source", [U16, I16])
def test_pools(source):
    x = source.extremes(np.random.default_rng(0), (1, 7, 6, 37))
    attributes = f"{window(size=(3, 3))}, {padded_window(2)}"
    lowest = source.limits[0]
    greatest = (windows(x - lowest, 3, 2).max(axis=(-2, -1)) + lowest).astype(source.dtype)
    assert_op(f"max_pool %x {{{attributes}}}", {"x": (source, x)}, greatest, source)

    sums, counts = (windows(y, 3, 2).sum(axis=(-2, -1)) for y in (x - source.zero, np.ones_like(x)))
    means = RESULT.round(sums.astype(f32) * (rescale(source, RESULT) / counts.astype(f32)))
    assert_op(f"avg_pool %x {{{attributes}}}", {"x": (source, x)}, means, RESULT)


@pytest.mark.parametrize("source", [U16_FROM_ZERO, I16_TO_ZERO])
@pytest.mark.parametrize("count", [49, 70_001])
def test_mean(source, count):
    x = source.extremes(np.random.default_rng(0), (1, count, 5))
    sums = (x - source.zero).sum(axis=2, keepdims=True)
    expected = RESULT.round(sums.astype(f32) * (rescale(source, RESULT) / f32(count)))
    assert_op("reduce_mean %x {axes = array<i64: 1>}", {"x": (source, x)}, expected, RESULT)


@pytest.mark.parametrize("other", [U16_FROM_ZERO, I16, U8])
def test_arithmetic(other):
    random = np.random.default_rng(0)
    a, b = U16.extremes(random, (5, 67)), other.extremes(random, (1, 67))
    inputs = {"a": (U16, a), "b": (other, b)}
    a, b = a - U16.zero, b - other.zero
    left, right = a.astype(f32) * rescale(U16, RESULT), b.astype(f32) * rescale(other, RESULT)
    assert_op("add %a, %b", inputs, RESULT.round(left + right), RESULT)
    result = Encoding("i16", 9, 0.3 * other.limits[1])
    factor = f32(U16.scale) * f32(other.scale) / f32(result.scale)
    assert_op("mul %a, %b", inputs, result.round((a * b).astype(f32) * factor), result)


@pytest.mark.parametrize(
    ("source", "result"), [(U16, Encoding("u8", 9, 80.3)), (U8, Encoding("i16", -9, 0.003))]
)
def test_conversions(source, result):
    x = source.extremes(np.random.default_rng(0), (3, 67))
    centered = (x - source.zero).astype(f32)
    real = centered * f32(source.scale)
    inputs = {"x": (source, x)}
    assert_op("dequantize %x", inputs, real, "f32")
    assert_op("quantize %x", {"x": ("f32", real)}, result.round(real / f32(result.scale)), result)
    requantized = result.round(centered * rescale(source, result))
    assert_op("quantize %x", inputs, requantized, result)
    relu = "clamp %x {min = 0.0 : f32, max = 1.0e9 : f32}"
    assert_op(relu, inputs, np.maximum(requantized, result.zero), result)
