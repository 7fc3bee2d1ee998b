"""Seeded random graphs, whose values stay finite and of moderate size."""

import math
from enum import Enum, auto

import numpy as np

from graphs import Graph

# Around the widths of vectors and register tiles, where a kernel's edge cases lie.
CHANNELS = [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 31, 33, 48, 65, 130]
MAX_ELEMENTS = 20_000


class Rounding(Enum):
    """How far two correct implementations of an op may differ."""

    NONE = auto()
    # In proportion to each result.
    RELATIVE = auto()
    # Sums and approximations: in proportion to the largest operand or result.
    ABSOLUTE = auto()


_ROUNDING = {
    **dict.fromkeys(["Add", "Sub", "Mul", "Div", "Sqrt", "Exp", "Reciprocal"], Rounding.RELATIVE),
    **dict.fromkeys(["LeakyRelu", "PRelu", "Softsign", "Pow"], Rounding.RELATIVE),
    **dict.fromkeys(["Reshape", "Transpose", "Slice", "Concat", "Split", "Pad"], Rounding.NONE),
    **dict.fromkeys(["Gather", "Expand", "Tile", "Flatten", "DepthToSpace"], Rounding.NONE),
    **dict.fromkeys(["Relu", "Clip", "Abs", "Neg", "Max", "Min", "Where", "Less"], Rounding.NONE),
    **dict.fromkeys(["MaxPool", "GlobalMaxPool", "ReduceMax", "ReduceMin"], Rounding.NONE),
    **dict.fromkeys(["SpaceToDepth", "Identity"], Rounding.NONE),
}


def rounding_of(op_type):
    return _ROUNDING.get(op_type, Rounding.ABSOLUTE)


class RandomGraph(Graph):
    """Each step takes a value, and gives a new one or None if the value does not suit it."""

    def __init__(self, seed, favors_integers=False):
        super().__init__(seed, opset=22)
        self._shapes = {}
        self.favors_integers = favors_integers
        self.values = [self.input(*self._first_shape())]
        steps = INTEGER_STEPS if favors_integers else STEPS
        wanted = 1 + self.between(2, 9)
        while len(self.values) < wanted:
            # Mostly a chain, which is what fuses, but some values are used again.
            x = self.values[-1] if self.chance(0.8) else self.pick(self.values)
            y = self.pick(steps)(self, x)
            if y:
                self.values.append(y)
        used = {name for node in self._nodes for name in node.input}
        for value in self.values[1:]:
            if value not in used or self.chance(0.15):
                self.output(value)

    def _first_shape(self):
        if self.chance(0.08):
            # Enough for several blocks of work, along the rows or along the depth.
            wide = [1, self.between(1, 9), self.between(30, 70), self.between(30, 70)]
            return self.pick([wide, [self.between(1, 30), self.between(250, 1100)]])
        if self.chance(0.3):
            leading = [self.between(1, 7) for _ in range(self.between(0, 2))]
            return [*leading, self.between(1, 20), self.pick(CHANNELS)]
        axes = self.pick([1, 2, 2, 2, 2, 2, 3])
        spatial = [self.between(1, [40, 15, 6][axes - 1]) for _ in range(axes)]
        return [self.pick([1, 1, 2, 3]), self.pick(CHANNELS), *spatial]

    def between(self, low, high):
        return int(self.random.integers(low, high + 1))

    def chance(self, probability):
        return bool(self.random.random() < probability)

    def pick(self, choices):
        return choices[self.between(0, len(choices) - 1)]

    def shape(self, value):
        if value not in self._shapes:
            self._shapes[value] = super().shape(value)
        return list(self._shapes[value])

    def axis(self, x):
        rank = len(self.shape(x))
        return self.between(-rank, rank - 1)

    def is_large(self, x):
        return math.prod(self.shape(x)) > MAX_ELEMENTS

    def new_input(self, shape):
        return self.input(*shape, name=f"input{len(self._inputs)}")

    def operand(self, shape, fits=None):
        """An earlier value whose shape `fits`, a new input or a constant."""
        earlier = [v for v in self.values if (fits or shape.__eq__)(self.shape(v))]
        if earlier and self.chance(0.6):
            return self.pick(earlier)
        if self.chance(0.4):
            return self.new_input(shape)
        return self.normal(*shape)

    def broadcast_shape(self, x):
        shape = self.shape(x)
        if self.chance(0.3):
            return shape
        if len(shape) > 2 and self.chance(0.4):
            return [shape[1]] + [1] * (len(shape) - 2)
        return [self.pick([1, extent]) for extent in shape[self.between(0, len(shape)) :]]

    def window(self, x, *, dilates=True, overhangs=False):
        """Attributes of a window that fits `x`. Only a convolution's pads may exceed it."""
        kernel, dilations, before, after = [], [], [], []
        is_pointwise = self.chance(0.2)
        for extent in self.shape(x)[2:]:
            size = 1 if is_pointwise else self.pick([1, 2, 3, 3, 3, 4, 5])
            dilation = self.pick([1, 1, 1, 2, 3]) if dilates and extent > 2 else 1
            most = size if overhangs and not is_pointwise else size - 1
            pads = [self.between(0, most), self.between(0, most)]
            if (size - 1) * dilation >= extent + sum(pads):
                size, pads = 1, [0, 0]
            kernel.append(size)
            dilations.append(dilation)
            before.append(pads[0])
            after.append(pads[1])
        window = {"kernel_shape": kernel, "strides": [self.pick([1, 1, 2, 3]) for _ in kernel]}
        return window | {"dilations": dilations, "pads": before + after}


def _divisors(number):
    return [each for each in range(1, number + 1) if number % each == 0]


def _is_image(g, x):
    return 3 <= len(g.shape(x)) <= 5


def _groups(g, channels):
    groups = g.pick([1, 1, channels, g.pick(_divisors(channels))])
    return groups, g.pick(CHANNELS) if groups == 1 else groups * g.pick([1, 1, 2, 3])


def convolution(g, x):
    if not _is_image(g, x) or g.is_large(x):
        return None
    window = g.window(x, overhangs=True)
    if set(window["dilations"]) == {1} and g.chance(0.15):
        del window["pads"]
        window["auto_pad"] = g.pick(["SAME_UPPER", "SAME_LOWER"])
    groups, outputs = _groups(g, g.shape(x)[1])
    kernel = window.pop("kernel_shape")
    return g.conv(x, outputs, kernel, bias=g.chance(0.7), group=groups, **window)


def transposed_convolution(g, x):
    if not _is_image(g, x) or math.prod(g.shape(x)[2:]) > 100:
        return None
    window, channels = g.window(x), g.shape(x)[1]
    # Pads crop here, and must leave something.
    sizes = window["kernel_shape"]
    window["pads"] = [g.between(0, (size - 1) // 2) for size in sizes * 2]
    window["output_padding"] = [g.between(0, stride - 1) for stride in window["strides"]]
    groups, outputs = _groups(g, channels)
    deviation = (channels // groups * math.prod(sizes)) ** -0.5
    weights = g.normal(channels, outputs // groups, *sizes, deviation=deviation)
    bias = [g.normal(outputs)] if g.chance(0.5) else []
    return g.op("ConvTranspose", x, weights, *bias, group=groups, **window)


def pool(g, x):
    if not _is_image(g, x):
        return None
    if g.chance(0.2):
        return g.op(g.pick(["GlobalAveragePool", "GlobalMaxPool"]), x)
    window = g.window(x) | {"ceil_mode": g.between(0, 1)}
    if g.chance(0.5):
        return g.op("MaxPool", x, **window)
    return g.op("AveragePool", x, count_include_pad=g.between(0, 1), **window)


def resize(g, x):
    shape = g.shape(x)
    if len(shape) != 4 or g.is_large(x):
        return None
    mode = g.pick(["nearest", "linear", "cubic"])
    # These scales are exact, so that no rounding decides which element is the nearest.
    scales = [1, 1] + [g.pick([1, 2, 4] + [0.5] * (extent % 2 == 0)) for extent in shape[2:]]
    alignments = ["half_pixel", "asymmetric", "pytorch_half_pixel"]
    if mode == "nearest":
        options = {"nearest_mode": g.pick(["floor", "ceil", "round_prefer_floor"])}
        target = [g.constant(scales)]
    else:
        alignments.append("align_corners")
        options, target = {}, ["", g.ints(*shape[:2], g.between(2, 19), g.between(2, 19))]
    options["coordinate_transformation_mode"] = g.pick(alignments)
    return g.op("Resize", x, "", *target, mode=mode, **options)


def product(g, x):
    shape = g.shape(x)
    depth, columns = shape[-1], g.pick(CHANNELS)
    if math.prod(shape[:-1]) * columns > MAX_ELEMENTS or depth * columns > 8 * MAX_ELEMENTS:
        return None
    if len(shape) == 2 and g.chance(0.5):
        flips = g.between(0, 1)
        weights = g.normal(*[depth, columns][:: -1 if flips else 1], deviation=depth**-0.5)
        # ONNX Runtime's quantizer fails on a bias that is not a vector.
        others = [] if g.favors_integers else [[1, columns], [shape[0], 1], [shape[0], columns]]
        addend = g.normal(*g.pick([[columns], *others]))
        factors = {"alpha": g.pick([1.0, 0.5]), "beta": g.pick([1.0, 1.0, -2.0])}
        return g.op("Gemm", x, weights, addend, transB=flips, **factors)
    if g.chance(0.6):
        return g.op("MatMul", x, g.normal(depth, columns, deviation=depth**-0.5))
    other = g.operand([*(g.pick([1, extent]) for extent in shape[:-2]), depth, columns])
    return g.op("Mul", g.op("MatMul", x, other), g.constant(depth**-0.5))


def attention(g, x):
    if len(g.shape(x)) not in (3, 4) or g.is_large(x) or g.shape(x)[-2] > 70:
        return None
    *batch, queries, depth = g.shape(x)
    keys, rank = g.pick([queries, g.between(1, 19)]), len(batch) + 2
    key = g.op(
        "Transpose", g.operand([*batch, keys, depth]), perm=[*range(rank - 2), rank - 1, rank - 2]
    )
    scores = g.op("Div", g.op("MatMul", x, key), g.constant(depth**0.5))
    if g.chance(0.5):
        scores = g.op("Add", scores, g.operand(g.broadcast_shape(scores)))
    values = g.operand([*batch, keys, g.pick([depth, g.pick(CHANNELS)])])
    return g.op("MatMul", g.op("Softmax", scores, axis=-1), values)


def binary(g, x):
    operands = [x, g.operand(g.broadcast_shape(x))]
    g.random.shuffle(operands)
    return g.op(g.pick(["Add", "Add", "Add", "Sub", "Mul", "Mul", "Max", "Min"]), *operands)


def activation(g, x):
    if g.chance(0.2):
        return g.op("Clip", x, g.constant(g.pick([0, -1, 0.25])), g.constant(g.pick([6, 1])))
    if g.chance(0.15):
        return g.op("Mul", x, g.op("Sigmoid", x))
    names = ["Relu", "Relu", "Relu", "Sigmoid", "Tanh", "HardSwish", "HardSigmoid", "LeakyRelu"]
    return g.op(g.pick(names), x)


def function(g, x):
    def positive(value):
        return g.op("Add", g.op("Abs", value), g.constant(0.5))

    def choose():
        # Only an input is the same everywhere, so only it can decide a comparison.
        flags = g.new_input(g.broadcast_shape(x))
        return g.op("Where", g.op("Less", flags, g.constant(0)), x, g.operand(g.broadcast_shape(x)))

    return g.pick(
        [
            lambda: g.op(g.pick(["Erf", "Abs", "Neg", "Elu", "Softplus", "Softsign", "Sin"]), x),
            lambda: g.op("Gelu", x, approximate=g.pick(["none", "tanh"])),
            lambda: g.op(g.pick(["Sqrt", "Log", "Reciprocal"]), positive(x)),
            lambda: g.op("Exp", g.op("Min", x, g.constant(3))),
            lambda: g.op("Div", x, positive(g.operand(g.broadcast_shape(x)))),
            lambda: g.op("Pow", positive(x), g.constant(g.pick([2, 0.5, -1, 1.5]))),
            lambda: g.op("PRelu", x, g.normal(*g.broadcast_shape(x))),
            choose,
        ]
    )()


def batch_normalization(g, x):
    return g.batch_norm(x) if len(g.shape(x)) > 1 else None


def normalization(g, x):
    shape, axis = g.shape(x), g.pick([-1, g.axis(x)])
    kind = g.pick(["softmax", "layer", "spelled", "instance"])
    if kind == "softmax":
        return g.op(g.pick(["Softmax", "Softmax", "LogSoftmax"]), x, axis=axis)
    if kind == "instance" and len(shape) > 2:
        parameters = g.positive(shape[1]), g.normal(shape[1])
        return g.op("InstanceNormalization", x, *parameters, epsilon=0.01)
    if kind == "layer":
        bias = [g.normal(*shape[axis:])] if g.chance(0.7) else []
        scale = g.positive(*shape[axis:])
        return g.op("LayerNormalization", x, scale, *bias, axis=axis, epsilon=0.01)
    # As exporters spell a layer norm or an RMS norm, but along any axis.
    if g.chance(0.6):
        x = g.op("Sub", x, g.op("ReduceMean", x, g.ints(axis)))
    variance = g.op("ReduceMean", g.op("Pow", x, g.constant(2)), g.ints(axis))
    y = g.op("Div", x, g.op("Sqrt", g.op("Add", variance, g.constant(0.01))))
    return g.op("Mul", y, g.positive(*g.pick([shape[-1:], g.broadcast_shape(x)])))


def reduction(g, x):
    rank = len(g.shape(x))
    axes = g.random.permutation(rank)[: g.between(1, min(rank, 3))]
    name = g.pick(["ReduceMean", "ReduceMean", "ReduceSum", "ReduceMax", "ReduceMin", "ReduceL2"])
    return g.op(name, x, g.ints(*axes), keepdims=int(len(axes) == rank or g.chance(0.6)))


def transpose(g, x):
    return g.op("Transpose", x, perm=g.random.permutation(len(g.shape(x))).tolist())


def reshape(g, x):
    shape = g.shape(x)
    axis = g.between(0, len(shape) - 1)
    if len(shape) > 1 and g.chance(0.2):
        return g.op("Flatten", x, axis=axis)
    if axis > 0 and g.chance(0.5):
        shape[axis - 1 : axis + 1] = [shape[axis - 1] * shape[axis]]
    elif len(shape) < 5:
        part = g.pick(_divisors(shape[axis]))
        shape[axis : axis + 1] = [part, shape[axis] // part]
    return g.op("Reshape", x, g.ints(*shape))


def part(g, x):
    axis = g.axis(x)
    extent = g.shape(x)[axis]
    first, last = sorted([g.between(0, extent - 1), g.between(0, extent - 1)])
    if g.chance(0.25):
        indices = [g.between(-extent, extent - 1) for _ in range(g.between(1, min(extent, 5)))]
        return g.op("Gather", x, g.ints(*indices), axis=axis)
    if last > 0 and g.chance(0.3):
        head, tail = g.op("Split", x, g.ints(last, extent - last), axis=axis, results=2)
        g.values.append(head)
        return tail
    step = g.pick([1, 1, 2, 3, -1, -2])
    start, end = (first, last + 1) if step > 0 else (last, first - 1 - extent)
    return g.op("Slice", x, g.ints(start), g.ints(end), g.ints(axis), g.ints(step))


def concatenation(g, x):
    if g.is_large(x):
        return None
    shape = g.shape(x)
    axis = g.pick([min(1, len(shape) - 1), g.between(0, len(shape) - 1)])

    def fits(other):
        return len(other) == len(shape) and (np.delete(other, axis) == np.delete(shape, axis)).all()

    parts = [x]
    for _ in range(g.between(1, 2)):
        parts.append(g.operand([*shape[:axis], g.between(1, 9), *shape[axis + 1 :]], fits))
    g.random.shuffle(parts)
    return g.op("Concat", *parts, axis=axis)


def padding(g, x):
    if g.is_large(x):
        return None
    shape = g.shape(x)
    mode = g.pick(["constant", "constant", "constant", "edge", "reflect"])
    first = 2 if len(shape) > 2 and g.chance(0.7) else 0
    most = [0] * first + [min(2, extent - (mode == "reflect")) for extent in shape[first:]]
    value = [g.constant(g.pick([0, -1.5]))] if mode == "constant" and g.chance(0.4) else []
    return g.op("Pad", x, g.ints(*(g.between(0, each) for each in most * 2)), *value, mode=mode)


def repetition(g, x):
    shape = g.shape(x)
    if math.prod(shape) > MAX_ELEMENTS // 16:
        return None
    if len(shape) == 4 and shape[1] % 4 == 0:
        return g.op("DepthToSpace", x, blocksize=2, mode=g.pick(["DCR", "CRD"]))
    if 1 in shape:
        return g.op("Expand", x, g.ints(*(g.between(1, 3) if each == 1 else 1 for each in shape)))
    return g.op("Tile", x, g.ints(*(g.between(1, 2) for _ in shape)))


# A step that is listed more than once is that much more likely.
INTEGER_STEPS = [
    *[convolution] * 6,
    *[activation] * 3,
    *[binary, pool, product] * 2,
    *[transpose, reshape, part, concatenation, padding],
]
STEPS = [
    *INTEGER_STEPS,
    *[binary, function, normalization, transpose, reduction] * 2,
    *[transposed_convolution, resize, attention, batch_normalization, repetition, reshape],
]
