"""Miniatures of the common CNN families, and random layers of awkward sizes."""

# Below, between and beyond the widths of vectors and register tiles.
CHANNEL_COUNTS = [1, 3, 7, 8, 17, 40]


def classifier_head(g, x):
    return g.linear(g.op("Flatten", g.op("GlobalAveragePool", x)), 10)


def resnet(g, size=19):
    def conv_norm(x, channels, size=3, **attributes):
        return g.batch_norm(g.same_conv(x, channels, size, bias=False, **attributes))

    x = g.op("Relu", conv_norm(g.input(1, 3, size, size), 16, 7, strides=[2, 2]))
    x = g.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    x = g.op("Relu", g.op("Add", conv_norm(g.op("Relu", conv_norm(x, 16)), 16), x))
    branch = conv_norm(g.op("Relu", conv_norm(x, 24, strides=[2, 2])), 24)
    x = g.op("Relu", g.op("Add", branch, conv_norm(x, 24, 1, strides=[2, 2])))
    return classifier_head(g, x)


def mobilenet(g):
    x = g.relu6(g.same_conv(g.input(1, 3, 17, 17), 12, strides=[2, 2]))
    branch = g.relu6(g.same_conv(g.relu6(g.same_conv(x, 36, 1)), 36, group=36))
    x = g.op("Add", x, g.same_conv(branch, 12, 1))
    x = g.relu6(g.same_conv(x, 12, group=12, strides=[2, 2]))
    pooled = g.op("ReduceMean", x, g.ints(-1, -2))
    return g.linear(g.op("Reshape", pooled, g.ints(1, 12)), 10)


def squeeze_and_excite(g):
    x = g.op("HardSwish", g.same_conv(g.input(2, 3, 9, 9), 20))
    squeezed = g.op("Relu", g.same_conv(g.op("GlobalAveragePool", x), 5, 1))
    x = g.op("Mul", x, g.op("HardSigmoid", g.same_conv(squeezed, 20, 1), alpha=1 / 6))
    x = g.same_conv(x, 20, 5, group=20)
    return g.op("Mul", x, g.op("Sigmoid", x))


def densenet(g):
    x = g.same_conv(g.input(1, 3, 10, 10), 6)
    for _ in range(2):
        x = g.op("Concat", x, g.same_conv(g.op("Relu", g.batch_norm(x)), 5), axis=1)
    return g.op("AveragePool", x, kernel_shape=[2, 2], strides=[2, 2])


def two_inputs_three_outputs(g):
    """The first output is also read by later layers, so it can be neither fused away nor reused."""
    shared = g.same_conv(g.input(1, 5, 7, 6), 9)
    joined = g.op("Add", g.op("Relu", shared), g.input(1, 9, 7, 6))
    return [shared, joined, g.same_conv(joined, 4)]


FAMILIES = [resnet, mobilenet, squeeze_and_excite, densenet, two_inputs_three_outputs]


def random_convolution(g):
    """Plain, grouped or depthwise, perhaps with a residual and an activation."""
    group, inputs, outputs = _pick(
        g,
        [
            (1, _channels(g), _channels(g)),
            (_pick(g, [2, 3]), _pick(g, [2, 3, 8]), _pick(g, [1, 5, 17])),
            (_channels(g), 1, _pick(g, [1, 1, 2])),
        ],
    )
    kernel = [_pick(g, [1, 1, 2, 3, 3, 5]) for _ in range(2)]
    dilations = [_pick(g, [1, 1, 2, 3]) for _ in range(2)]
    spans = [(size - 1) * dilation + 1 for size, dilation in zip(kernel, dilations, strict=True)]
    x = g.input(_batch(g), group * inputs, *(span + _between(g, 0, 13) for span in spans))
    y = g.conv(
        x,
        group * outputs,
        kernel,
        bias=_pick(g, [True, True, False]),
        group=group,
        dilations=dilations,
        strides=[_pick(g, [1, 1, 2, 3]) for _ in range(2)],
        pads=[_between(g, 0, span) for span in spans * 2],
    )
    if _pick(g, [True, False]):
        y = g.op("Add", y, g.input(*g.shape(y)))
    return _random_activation(g, y)


def random_pool(g):
    kernel = [_between(g, 1, 4) for _ in range(2)]
    x = g.input(_batch(g), _channels(g), *(size + _between(g, 0, 11) for size in kernel))
    window = {
        "kernel_shape": kernel,
        "strides": [_between(g, 1, size) for size in kernel],
        "pads": [_between(g, 0, size // 2) for size in kernel * 2],
    }
    if _pick(g, [True, False]):
        return g.op("MaxPool", x, **window)
    return g.op("AveragePool", x, count_include_pad=_between(g, 0, 1), **window)


def random_linear(g):
    x = g.input(_pick(g, [1, 2, 7, 13]), _pick(g, [1, 3, 17, 64, 131]))
    return _random_activation(g, g.linear(x, _pick(g, [*CHANNEL_COUNTS, 101])))


def random_broadcast(g):
    """A convolution's channels-last result meets an operand of lower rank or with unit extents."""
    x = g.same_conv(g.input(_batch(g), 3, _between(g, 1, 7), _between(g, 1, 9)), _channels(g), 1)
    shape = [_pick(g, [extent, 1]) for extent in g.shape(x)][_between(g, 0, 3) :]
    other = _pick(g, [g.input, g.normal])(*shape)
    operands = _pick(g, [(x, other), (other, x)])
    return g.op(_pick(g, ["Add", "Sub", "Mul"]), *operands)


def seeded(build, seeds):
    """Test parameters (build, seed), for the given seeds."""
    return [(build, seed) for seed in seeds]


def _random_activation(g, x):
    return _pick(g, [lambda: x, lambda: g.op("Relu", x), lambda: g.relu6(x)])()


def _pick(g, choices):
    return choices[g.random.integers(len(choices))]


def _between(g, lowest, highest):
    return int(g.random.integers(lowest, highest + 1))


def _channels(g):
    return _pick(g, CHANNEL_COUNTS)


def _batch(g):
    return _pick(g, [1, 1, 2, 3])
