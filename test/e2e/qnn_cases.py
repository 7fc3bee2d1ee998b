"""For each op of the qnn delegate, a small ONNX model that needs it at a given type and rank."""

import math

import numpy as np
from onnx import helper

from graphs import Graph

FIXED = {"ufixed8": np.uint8, "sfixed8": np.int8, "ufixed16": np.uint16, "sfixed16": np.int16}
PLAIN = {
    "float32": np.float32,
    "int32": np.int32,
    "int64": np.int64,
    "uint8": np.uint8,
    "bool": np.bool_,
}
EXTENTS = (2, 3, 9, 5, 24)
SAMPLE_COUNT = 2


def encoding_of(low, high, stored):
    """A scale and a zero point."""
    limits, low, high = np.iinfo(stored), min(low, 0), max(high, 0)
    if stored == np.int16:
        return max(-low, high) / limits.max, 0
    scale = (high - low) / (limits.max - limits.min)
    return scale, limits.min + round(-low / scale)


class Case(Graph):
    """A model whose tensors are of one type. Fixed-point ones are floats between Q and DQ."""

    def __init__(self, type_name):
        super().__init__(opset=23)
        self.type_name, self.stored = type_name, FIXED.get(type_name)
        self.feeds = [{} for _ in range(SAMPLE_COUNT)]
        self.steps = {}
        self.rank = 0

    @property
    def dims(self):
        return EXTENTS[len(EXTENTS) - self.rank :]

    def feed(self, shape, low, high, dtype):
        """Floats are exact in fp16, so that only the op itself rounds."""
        name = self.input(*shape, name=f"x{len(self.feeds[0])}", dtype=dtype)
        for feed in self.feeds:
            values = self.random.uniform(low, high, shape)
            values = {np.bool_: values > 0, np.float32: np.float16(values.clip(-9, 9))}.get(
                dtype, values
            )
            feed[name] = np.asarray(values, dtype)
        return name

    def x(self, shape=None, low=-4, high=4):
        shape = self.dims if shape is None else shape
        if not self.stored:
            low = max(low, 0) if self.type_name == "uint8" else low
            return self.feed(shape, low, high, PLAIN[self.type_name])
        scale, zero = encoding_of(low, high, self.stored)
        stored = self.feed(shape, low / scale + zero + 1, high / scale + zero - 1, self.stored)
        return self.dequantize(stored, scale, self.constant(zero, self.stored))

    def dequantize(self, stored, scale, zero_point):
        result = self.op("DequantizeLinear", stored, self.constant(scale), zero_point)
        self.steps[result] = scale
        return result

    def rounded(self, value, low, high, stored=None):
        """The NPU makes no floats of signed 16 bits, so those stay as they are stored."""
        stored_type = stored or self.stored
        scale, zero = encoding_of(low, high, stored_type)
        zero_point = self.constant(zero, stored_type)
        stored = self.op("QuantizeLinear", value, self.constant(scale), zero_point)
        if stored_type == np.int16:
            return stored
        return self.dequantize(stored, scale, zero_point)

    def y(self, op_type, *operands, low=-4, high=4, **attributes):
        result = self.op(op_type, *operands, **attributes)
        return self.rounded(result, low, high) if self.stored else result

    def layer(self, op_type, x, shape, **attributes):
        """Weights have a scale for each output channel, and the bias the product of the scales."""
        weights = self.random.normal(0, math.prod(shape[1:]) ** -0.5, shape)
        bias = self.random.normal(0, 0.3, shape[0])
        if not self.stored:
            return self.y(op_type, x, self.constant(weights), self.constant(bias), **attributes)
        scales = np.abs(weights).max(tuple(range(1, len(shape))), keepdims=True) / 127
        operands = [
            self.op(
                "DequantizeLinear",
                self.constant(np.round(values / unit), dtype),
                self.constant(unit.ravel()),
                axis=0,
            )
            for values, unit, dtype in [
                (weights, scales, np.int8),
                (bias, scales.ravel() * self.steps[x], np.int32),
            ]
        ]
        return self.y(op_type, x, *operands, low=-9, high=9, **attributes)


def unary(op_type, inputs=(-4, 4), results=(-4, 4), **attributes):
    return lambda c: c.y(op_type, c.x(None, *inputs), low=results[0], high=results[1], **attributes)


def binary(op_type, bound=4, second=(-3, 4)):
    """The second operand broadcasts along the first axis."""
    return lambda c: c.y(
        op_type, c.x(), c.x((1, *c.dims[1:])[: c.rank], *second), low=-bound, high=bound
    )


def comparison(op_type):
    return lambda c: c.op(op_type, c.x(), c.x())


def reduction(op_type, bound=4):
    return lambda c: c.y(op_type, c.x(), c.ints(c.rank // 2), low=-bound, high=bound)


def norm(op_type, *more):
    return lambda c: c.y(
        op_type, c.x(), c.positive(24), *(c.normal(24) for _ in more), low=-6, high=6
    )


def pool(op_type, pads):
    return lambda c: c.y(op_type, c.x((2, 4, 9, 8)), kernel_shape=[3, 5], strides=[2, 1], pads=pads)


def fully_connected(c):
    if c.rank == 2:
        return c.layer("Gemm", c.x(), (16, 24), transB=1)
    weights = c.normal(24, 16, deviation=0.2)
    if c.stored:
        stored = c.constant(c.random.integers(-127, 128, (24, 16)), np.int8)
        weights = c.op("DequantizeLinear", stored, c.constant(np.linspace(1, 3, 16) / 1e3), axis=1)
    return c.y("MatMul", c.x(), weights, low=-9, high=9)


def gather(op_type):
    def build(c):
        shape = (7,) if op_type == "Gather" else (*c.dims[:-1], 7)
        return c.y(op_type, c.x(), c.feed(shape, -24, 24, np.int64), axis=c.rank - 1)

    return build


def distinct(c):
    """A row has no ties, as those may be broken in any order."""
    x = c.x()
    for feed in c.feeds:
        name = next(reversed(feed))
        row = np.arange(24, dtype=feed[name].dtype)
        feed[name] = c.random.permuted(np.broadcast_to(row, c.dims), axis=-1)
    return x


def cast(c):
    """To every other plain type. A float may be too large for the NPU's integers of 32 bits."""
    return [
        c.op(
            "Cast",
            c.x(low=0 if name == "uint8" else -4),
            to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)),
        )
        for name, dtype in PLAIN.items()
        if name != c.type_name and (c.type_name, name) != ("float32", "int64")
    ]


def convert(c):
    return [c.rounded(c.x(), -3, 5, stored) for stored in FIXED.values()]


CASES = {
    "Conv2d": lambda c: c.layer(
        "Conv", c.x((2, 8, 9, 8)), (6, 4, 3, 2), group=2, pads=[1, 0, 2, 1], strides=[2, 1]
    ),
    "DepthWiseConv2d": lambda c: c.layer(
        "Conv", c.x((2, 8, 9, 8)), (8, 1, 3, 3), group=8, dilations=[2, 1]
    ),
    "FullyConnected": fully_connected,
    "MatMul": lambda c: c.y("MatMul", c.x(), c.x((*c.dims[:-2], 24, 8)), low=-99, high=99),
    "PoolMax2d": pool("MaxPool", [1, 0, 1, 2]),
    "PoolAvg2d": pool("AveragePool", [0] * 4),
    "ElementWiseAdd": binary("Add", 8),
    "ElementWiseSubtract": binary("Sub", 8),
    "ElementWiseMultiply": binary("Mul", 16),
    "ElementWiseDivide": binary("Div", second=(1, 4)),
    "ElementWiseMaximum": binary("Max"),
    "ElementWiseMinimum": binary("Min"),
    "ElementWisePower": lambda c: c.y("Pow", c.x(low=0.5), c.x(low=0, high=2), low=0, high=16),
    "ElementWiseEqual": comparison("Equal"),
    "ElementWiseLess": comparison("Less"),
    "ElementWiseLessEqual": comparison("LessOrEqual"),
    "ElementWiseAnd": comparison("And"),
    "ElementWiseOr": comparison("Or"),
    "ElementWiseXor": comparison("Xor"),
    "ElementWiseSelect": lambda c: c.y(
        "Where", c.feed(c.dims, -1, 1, np.bool_), c.x(), c.x(low=-2)
    ),
    "ElementWiseAbs": unary("Abs", results=(0, 4)),
    "ElementWiseCeil": unary("Ceil"),
    "ElementWiseCos": unary("Cos", results=(-1, 1)),
    "ElementWiseExp": unary("Exp", (-4, 2), (0, 7.4)),
    "ElementWiseFloor": unary("Floor"),
    "ElementWiseLog": unary("Log", (0.1, 4), (-2.4, 1.4)),
    "ElementWiseRound": unary("Round"),
    "ElementWiseSin": unary("Sin", results=(-1, 1)),
    "ElementWiseSquareRoot": unary("Sqrt", (0, 4), (0, 2)),
    "ReluMinMax": lambda c: c.y("Clip", c.x(), c.constant(-1), c.constant(2)),
    "Sigmoid": unary("Sigmoid", results=(0, 1)),
    "Tanh": unary("Tanh", results=(-1, 1)),
    "Gelu": unary("Gelu", results=(-0.2, 4)),
    "HardSwish": unary("HardSwish", results=(-0.4, 4)),
    "ElementWiseNeuron": unary("HardSigmoid", results=(0, 1), alpha=0.25),
    "Softmax": unary("Softmax", results=(0, 1)),
    "LayerNorm": norm("LayerNormalization", "bias"),
    "RmsNorm": norm("RMSNormalization"),
    "ReduceMean": reduction("ReduceMean"),
    "ReduceSum": reduction("ReduceSum", 30),
    "ReduceMax": reduction("ReduceMax"),
    "ReduceMin": reduction("ReduceMin"),
    "Argmax": lambda c: c.op("ArgMax", distinct(c), axis=-1),
    "Argmin": lambda c: c.op("ArgMin", distinct(c), axis=-1),
    "TopK": lambda c: c.op("TopK", distinct(c), c.ints(3), results=2)[1],
    "Reshape": lambda c: c.y("Reshape", c.x(), c.ints(*(c.dims[::-1] if c.rank > 1 else (1, -1)))),
    "Transpose": lambda c: c.y("Transpose", c.x(c.dims if c.rank > 1 else (1, 24))),
    "Concat": lambda c: c.y("Concat", c.x(), c.x(), axis=c.rank // 2),
    "StridedSlice": lambda c: [
        c.y("Slice", c.x(), c.ints(start), c.ints(end), c.ints(-1), c.ints(step))
        for start, end, step in [(1, 20, 1 if c.type_name == "int32" else 3), (-1, -99, -2)]
    ],
    "Pad": lambda c: c.y("Pad", c.x(), c.ints(*[1] * c.rank, *range(c.rank)), c.constant(0.5)),
    "Tile": lambda c: c.y("Expand", c.x((1, *c.dims[1:])), c.ints(*c.dims)),
    "Gather": gather("Gather"),
    "GatherElements": gather("GatherElements"),
    "Quantize": lambda c: c.rounded(c.feed(c.dims, -4, 4, np.float32), -4, 4),
    "Dequantize": lambda c: c.x(),
    "Convert": convert,
    "Cast": cast,
}


def build_case(op, type_name, ranks):
    """One model, with a separate part for each rank."""
    case = Case(type_name)
    for case.rank in ranks:
        results = CASES[op](case)
        for result in [results] if isinstance(results, str) else results:
            case.output(result)
    return case
