"""Models that the NPU takes only once they are rewritten. Each gives a value, or a list."""

import numpy as np
from onnx import TensorProto


def indices(g, *shape):
    """Integers from about -3 to 3, since inputs are floats."""
    return g.op(
        "Cast",
        g.op(
            "Clip",
            g.op("Mul", g.op("Floor", g.input(*shape)), g.constant(2)),
            g.constant(-4),
            g.constant(3),
        ),
        to=TensorProto.INT64,
    )


def pixel_shuffle(g):
    x = g.op("DepthToSpace", g.same_conv(g.input(2, 3, 6, 6), 16), blocksize=2)
    return g.same_conv(x, 4)


def reversed_axes(g):
    x = g.op("Reshape", g.input(6, 4, 6, 4), g.ints(2, 3, 2, 2, 3, 2, 4))
    return g.op("Reshape", g.op("Transpose", x), g.ints(8, 6, 12))


def windows_of_rank_6(g):
    x = g.op("Reshape", g.input(2, 6, 6, 4), g.ints(2, 2, 3, 2, 3, 4))
    x = g.op("Add", g.op("Tanh", x), g.normal(3, 1, 1, 1))
    x = g.op("Concat", x, g.op("Softmax", x, axis=4), axis=1)
    x = g.op("Slice", x, g.ints(1), g.ints(4), g.ints(1), g.ints(2))
    x = g.op("MatMul", g.op("LayerNormalization", x, g.positive(4)), g.normal(4, 5))
    return g.op("Reshape", g.op("ReduceMean", x, g.ints(1, 2)), g.ints(4, 15))


def one_spatial_axis(g):
    x = g.conv(g.input(2, 4, 21), 6, (3,), pads=[2, 0], dilations=[2])
    x = g.op("MaxPool", x, kernel_shape=[3], strides=[2], ceil_mode=1)
    return g.op("AveragePool", x, kernel_shape=[2])


def first_axis(g):
    x = g.input(5, 3, 4)
    return [g.op("Softmax", x, axis=0), g.op("LogSoftmax", x, axis=1)]


def strided_and_dilated(g):
    return g.conv(g.input(1, 4, 13, 12), 4, group=4, strides=[2, 3], dilations=[2, 1])


def transposed_convolution(g):
    return g.op(
        "ConvTranspose", g.input(1, 4, 5, 5), g.normal(4, 3, 4, 4), strides=[2, 2], pads=[1] * 4
    )


def resizes(g):
    x, scales = g.input(1, 3, 5, 4), g.constant([1, 1, 2, 2])
    return [g.op("Resize", x, "", scales, mode=mode) for mode in ("nearest", "linear")]


def overhanging_average(g):
    window = {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1] * 4, "ceil_mode": 1}
    x = g.input(1, 2, 4, 4)
    return [g.op("AveragePool", x, count_include_pad=counts, **window) for counts in (0, 1)]


def centred_averages(g):
    return [
        g.op(
            "AveragePool",
            g.input(1, channels, size, size),
            kernel_shape=[taps] * 2,
            pads=[taps // 2] * 4,
            count_include_pad=counts,
        )
        for channels, size, taps, counts in [(32, 7, 7, 1), (16, 20, 5, 0), (1, 3, 3, 0)]
    ]


def long_chain_of_indices(g):
    index = indices(g, 4)
    for step in range(15):
        index = g.op("Sub" if step % 2 else "Add", index, g.ints(step // 2))
    return g.op("Gather", g.input(16, 3), index)


def indices_that_only_look_wrapped(g):
    index = indices(g, 8)
    is_low = g.op("Less", index, g.ints(-2))
    return g.op(
        "Gather", g.input(6, 3), g.op("Where", is_low, g.op("Add", index, g.ints(1)), index)
    )


def lone_window(g):
    return g.op(
        "AveragePool", g.input(2, 3, 1, 2), kernel_shape=[1, 3], strides=[1, 2], pads=[0, 0, 0, 1]
    )


def bounded_sum(g):
    total = g.op("Add", g.input(4, 9), g.input(4, 9))
    return [
        g.op("Clip", total, g.constant(low), g.constant(high))
        for low, high in [(-1, 1), (-9, -0.3)]
    ]


def norms(g):
    x = g.input(2, 6, 15, 4)
    return [
        g.op("InstanceNormalization", x, g.positive(6), g.normal(6)),
        g.op("GroupNormalization", x, g.positive(6), g.normal(6), num_groups=2),
        g.op("RMSNormalization", g.op("Transpose", x, perm=[0, 2, 1, 3]), g.positive(4)),
        g.op("LayerNormalization", x, g.input(4)),
    ]


def functions(g):
    x = g.input(3, 8)
    return [
        g.op("Tan", g.op("Tanh", x)),
        g.op("Pow", x, g.constant(3)),
        g.op("CumSum", x, g.constant(0, np.int64)),
        g.op("PRelu", x, g.normal(8)),
        g.op("Elu", x),
        g.op("Softplus", x),
        g.op("Mul", x, g.op("Sigmoid", x)),
    ]


def negative_indices(g):
    table = g.input(5, 6)
    return [
        g.op("Gather", table, g.op("Add", indices(g, 2, 3), g.ints(1))),
        g.op("Gather", table, g.ints(-1, -3, 0), axis=1),
        g.op("Gather", table, g.constant(2, np.int64)),
        g.op("GatherElements", table, indices(g, 5, 2), axis=1),
    ]


def integers_as_conditions(g):
    is_set = g.op("Cast", indices(g, 4, 6), to=TensorProto.BOOL)
    return g.op("Where", is_set, g.input(4, 6), g.normal(6))


def blind_query(g):
    """The first query sees no key, and so gives zeros."""
    query, key, value = (g.input(1, 2, 4, 8) for _ in range(3))
    is_wanted = g.op("Less", g.input(1, 1, 4, 4), g.constant(9))
    mask = g.op("And", is_wanted, g.constant(np.tri(4, k=-1), np.bool_))
    return g.op("Attention", query, key, value, mask)


MODELS = [
    pixel_shuffle,
    reversed_axes,
    windows_of_rank_6,
    one_spatial_axis,
    first_axis,
    strided_and_dilated,
    transposed_convolution,
    resizes,
    overhanging_average,
    centred_averages,
    long_chain_of_indices,
    indices_that_only_look_wrapped,
    lone_window,
    bounded_sum,
    norms,
    functions,
    negative_indices,
    integers_as_conditions,
    blind_query,
]
