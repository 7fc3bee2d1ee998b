"""Kinds of wrong result that neural-network toolchains have shipped, with one case of each."""

from pathlib import Path

import numpy as np
import onnx
import pytest

import checks
from checks import assert_close, assert_float_results, assert_near, expected_outputs, int8_results
from devkit import binaries, tensors
from graphs import Graph, graph_of


def assert_gives(graph, result, inputs, expected):
    graph.output(result, name="result")
    sample = {name: np.float32(values) for name, values in inputs.items()}
    assert_float_results(graph, [sample], {"result": np.float32([expected])})


def test_average_pool_counts_padding_but_not_overhang():
    g = Graph()
    window = {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1] * 4}
    y = g.op("AveragePool", g.input(1, 1, 4, 4), **window, ceil_mode=1, count_include_pad=1)
    expected = [[14 / 9, 30 / 9, 2], [57 / 9, 11, 6], [4.5, 7.5, 4]]
    assert_gives(g, y, {"x": np.arange(1, 17).reshape(1, 1, 4, 4)}, [[expected]])


def test_automatic_padding_uses_the_dilated_kernel():
    def convolution(**padding):
        return graph_of(lambda g: g.conv(g.input(1, 2, 22, 27), 3, dilations=[2, 2], **padding))

    # ONNX Runtime refuses this combination, so it is given the padding spelled out.
    explicit = convolution(pads=[2] * 4)
    samples = explicit.samples(1)
    expected = expected_outputs(explicit.save("explicit.onnx"), samples)
    assert [array.shape[-2:] for array in expected.values()] == [(22, 27)]
    assert_float_results(convolution(auto_pad="SAME_UPPER"), samples, expected)


def test_zero_pad_is_not_folded_into_max_pool():
    """A pool pads with minus infinity, so folding would turn the border's zeros into -1."""
    g = Graph()
    padded = g.op("Pad", g.input(1, 1, 4, 4), g.ints(0, 0, 1, 1, 0, 0, 1, 1))
    y = g.op("MaxPool", padded, kernel_shape=[3, 3])
    assert_gives(g, y, {"x": -np.ones((1, 1, 4, 4))}, [[np.pad(-np.ones((2, 2)), 1)]])


def test_nonzero_pad_is_not_folded_into_convolution():
    def build(g):
        padded = g.op("Pad", g.input(1, 3, 5, 5), g.ints(0, 0, 1, 1, 0, 0, 1, 1), g.constant(2))
        return g.conv(padded, 4)

    assert_float_results(graph_of(build))


@pytest.mark.parametrize(("opset", "group_size"), [(11, 12), (13, 4)])
def test_default_softmax_axis_depends_on_the_opset(opset, group_size):
    g = Graph(opset=opset)
    x = g.random.normal(size=(2, 3, 4))
    powers = np.exp(x).reshape(-1, group_size)
    expected = (powers / powers.sum(axis=1, keepdims=True)).reshape(x.shape)
    assert_gives(g, g.op("Softmax", g.input(2, 3, 4)), {"x": x}, expected)


def test_resize_uses_the_given_scale_and_not_the_ratio_of_extents():
    g = Graph()
    y = g.op("Resize", g.input(1, 1, 3, 3), "", g.constant([1, 1, 1.5, 1.5]), mode="nearest")
    rows = [[0, 0, 1, 2], [0, 0, 1, 2], [3, 3, 4, 5], [6, 6, 7, 8]]
    assert_gives(g, y, {"x": np.arange(9).reshape(1, 1, 3, 3)}, [[rows]])


def test_negative_indices_count_from_the_end():
    g = Graph()
    y = g.op("Gather", g.input(5), g.ints(-1, -3, 0))
    assert_gives(g, y, {"x": [1, 2, 3, 4, 5]}, [5, 3, 1])


def test_rarely_used_attributes_are_obeyed():
    g = Graph()
    y = g.op("Gemm", g.input(1, 2), g.constant(np.eye(2)), g.constant([1, 2]), alpha=2.0, beta=10.0)
    assert_gives(g, y, {"x": [[3, 4]]}, [[16, 28]])


def test_unknown_attribute_is_refused_and_not_ignored():
    g = Graph()
    g.output(g.op("Add", g.input(3), g.input(3), alpha=10.0, name="scaled_sum"), like="x")
    command = [binaries.PRECAST, "compile", g.save(), "-o", "model.precast"]
    checks.assert_refused(*command, mentions=["scaled_sum", "alpha"])


def test_folding_leaves_a_shared_weight_alone():
    def build(g):
        x, weights = g.input(1, 3, 6, 6), g.normal(4, 3, 3, 3)
        return [g.batch_norm(g.op("Conv", x, weights)) for _ in range(2)]

    assert_float_results(graph_of(build))


def test_bias_too_large_for_int32_survives():
    """At input scale 0.5 and weight scale 8e-10, a bias of 5 would be 1.25e10 steps."""
    g = Graph()
    weights = g.constant(np.full((2, 1, 1, 1), 127 * 8e-10))
    g.output(g.op("Conv", g.input(1, 1, 1, 2), weights, g.constant([5, -4.5])))
    samples = [{"x": np.float32([[[[0, 255 * 0.5]]]])}]
    (result,) = int8_results(g, samples, samples).values()
    np.testing.assert_allclose(result.ravel(), [5, 5, -4.5, -4.5], atol=0.05)


def test_weight_channel_of_zeros_gets_a_usable_scale():
    g = Graph()
    weights = g.random.normal(size=(3, 4, 1, 1))
    weights[1] = 0
    g.output(g.op("Conv", g.input(1, 4, 5, 5), g.constant(weights), g.constant([0, 2, 0])))
    samples = g.samples(4)
    assert_near(int8_results(g, samples, samples), expected_outputs(g.save(), samples), 30)


@pytest.mark.parametrize("value", [0, 3])
def test_activation_that_is_constant_in_calibration_gets_a_usable_scale(value):
    g = graph_of(lambda g: g.conv(g.conv(g.input(1, 4, 3, 3), 4, (1, 1), bias=False), 6, (1, 1)))
    calibration = [{"x": np.full((1, 4, 3, 3), value, np.float32)}]
    ((name, result),) = int8_results(g, calibration, calibration + g.samples(1)).items()
    assert np.isfinite(result).all()
    assert_near({name: result[:1]}, expected_outputs(g.save(), calibration), 25)


@pytest.mark.parametrize("masked", [-np.inf, -3e38])
def test_mask_does_not_set_the_scale(masked):
    def build(g):
        mask = g.constant([0, 0, masked, 0, masked, 0])
        return g.op("Softmax", g.op("Add", g.linear(g.input(4, 8), 6), mask))

    g = graph_of(build)
    samples = g.samples(8)
    (expected,) = expected_outputs(g.save(), samples).values()
    # The softmax stays in float, so its last bits may differ between targets.
    for target in checks.TARGETS:
        program = checks.compile_for(target, g.save(), *checks.calibration_flags(samples))
        (result,) = binaries.run_each(program, samples).values()
        np.testing.assert_allclose(result[..., [2, 4]], 0, atol=1e-3)
        np.testing.assert_allclose(result, expected, atol=0.04)


def test_scores_survive_concatenation_with_boxes():
    """In one encoding with coordinates up to 640, every score in 0..1 would round to zero."""

    def build(g):
        x = g.input(1, 8, 6, 6)
        boxes = g.op("Mul", g.op("Sigmoid", g.same_conv(x, 4)), g.constant(640))
        return g.op("Concat", boxes, g.op("Sigmoid", g.same_conv(x, 3)), axis=1)

    g = graph_of(build)
    samples = g.samples(8)
    (result,) = int8_results(g, samples, samples).values()
    (expected,) = expected_outputs(g.save(), samples).values()
    for part in (np.s_[:, :, :4], np.s_[:, :, 4:]):
        assert tensors.sqnr_db(expected[part], result[part]) >= 30


def test_quantized_result_does_not_depend_on_the_rest_of_the_batch():
    g = graph_of(lambda g: g.op("GlobalAveragePool", g.same_conv(g.input(2, 3, 6, 6), 8)))
    calibration = g.samples(4)
    first, second = calibration[0]["x"]
    samples = [{"x": np.stack([first, second * factor])} for factor in (0, 100)]
    ((beside_zeros, beside_outliers),) = int8_results(g, calibration, samples).values()
    np.testing.assert_array_equal(beside_zeros[0], beside_outliers[0])
    assert not np.array_equal(beside_zeros[1], beside_outliers[1])


@pytest.mark.parametrize("group", [1, 32])
@pytest.mark.parametrize("weight", [1, -1])
def test_largest_products_do_not_saturate(weight, group):
    """Two products of 255 and 127 overflow the 16 bits in which vpmaddubsw sums them."""
    g = Graph()
    weights = np.full((32, 32 // group, 3, 3), weight)
    g.output(g.op("Conv", g.input(1, 32, 5, 5), g.constant(weights), group=group))
    calibration = [{"x": np.full((1, 32, 5, 5), value, np.float32)} for value in (0, 1)]
    (result,) = int8_results(g, calibration, calibration[1:]).values()
    np.testing.assert_allclose(result, weights[0].sum(), rtol=0.01)


def test_fortran_order_input_is_converted_or_refused():
    g = graph_of(lambda g: g.conv(g.input(2, 3, 4, 5), 2))
    model, (sample,) = g.save(), g.samples(1)
    inputs = tensors.save(Path("inputs.npz"), {"x": np.asfortranarray(sample["x"])})
    program = checks.compile_for("host", model)
    command = [binaries.PRECAST_RUN, program, "--inputs", inputs, "--outputs", "outputs.npz"]
    if checks.invoke(*command).returncode == 0:
        actual = tensors.stack([tensors.load(Path("outputs.npz"))])
        assert_close(actual, expected_outputs(model, [sample]))
    else:
        checks.assert_refused(*command, mentions=["Fortran"])


@pytest.mark.parametrize("target", checks.TARGETS)
def test_arena_reuses_the_memory_of_dead_buffers(target):
    """Of three buffers in a chain, the first and the last are never alive together."""
    rows = 64
    unit_bytes = rows * 4

    def build(g):
        x = g.input(rows, 8)
        for features in (100, 80, 60, 8):
            x = g.op("MatMul", x, g.normal(g.shape(x)[1], features))
        return x

    report = binaries.inspect(checks.compile_for(target, graph_of(build).save()))
    assert report["arena_bytes"] == report["arena_lower_bound_bytes"] == (100 + 80) * unit_bytes


@pytest.mark.parametrize("function", ["Sigmoid", "Gelu"])
@pytest.mark.parametrize("is_output_too", [False, True])
def test_float_that_is_then_rounded_gives_the_same_integers_everywhere(function, is_output_too):
    def build(g):
        y = g.op(function, g.input(1 << 18))
        encoding = g.constant(2**-14), g.constant(9000, np.uint16)
        rounded = g.op("DequantizeLinear", g.op("QuantizeLinear", y, *encoding), *encoding)
        return [rounded, y] if is_output_too else rounded

    g = graph_of(build, opset=21)
    model, samples = g.save(), g.samples(1)
    host, portable = (
        binaries.run_each(checks.compile_for(target, model), samples)
        for target in ("host", "portable")
    )
    checks.assert_same_bits(host, portable)


def test_gelu_has_its_limits_at_the_infinities():
    g = graph_of(lambda g: g.op("Gelu", g.input(5)))
    x = np.float32([-np.inf, -1e30, np.nan, 1e30, np.inf])
    for target in checks.TARGETS:
        (actual,) = binaries.run(checks.compile_for(target, g.save()), {"x": x}).values()
        np.testing.assert_array_equal(actual, np.maximum(x, 0))


def test_zero_padding_of_a_grid_hides_the_edge():
    g = Graph()
    y = g.op("GridSample", g.input(1, 1, 2, 2), g.constant(np.float32([[[[-5, -5], [0.5, 0.5]]]])))
    image = np.float32([[[[np.inf, 2], [3, 4]]]])
    assert_gives(g, y, {"x": image}, [[[[0, 4]]]])


def test_sizes_wrap_in_a_cast_to_32_bits():
    g = Graph()
    x = g.input(3, declared_shape=["n"])
    sizes = g.op("Concat", g.op("Shape", x), g.ints(2**32 + 5), axis=0)
    narrow = g.op("Cast", sizes, to=onnx.TensorProto.INT32)
    g.output(g.op("Cast", narrow, to=onnx.TensorProto.INT64))
    assert_float_results(g, flags=["--dim", "n=1..8"])


def test_calibration_does_not_walk_each_path_through_a_graph():
    g = Graph()
    x = g.linear(g.input(1, 8), 8)
    for _ in range(60):
        parts = (g.op("Slice", x, g.ints(a), g.ints(b), g.ints(1)) for a, b in [(3, 8), (0, 3)])
        x = g.op("Concat", *parts, axis=1)
    g.output(g.linear(x, 8))
    model, samples = g.save(), g.samples(16)
    for flags in ([], ["--min-sqnr", 30], ["--delegate", "qnn"]):
        command = [binaries.PRECAST, "compile", model, "-o", "model.precast", *flags]
        assert checks.invoke(*command, *checks.calibration_flags(samples)).returncode == 0
        actual = binaries.run_each(Path("model.precast"), samples)
        assert_near(actual, expected_outputs(model, samples), 25)
