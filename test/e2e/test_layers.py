"""Ops that decompose into several, in the cases that ONNX's own node tests leave out."""

import numpy as np
import pytest
from onnx import TensorProto

from checks import assert_float_results, assert_refused, compile_for
from devkit import binaries, tensors
from graphs import Graph, graph_of


def assert_matches(build, opset=20):
    assert_float_results(graph_of(build, opset=opset))


@pytest.mark.parametrize(
    ("extents", "kernel", "attributes"),
    [
        ((5, 4), (4, 4), {"strides": [2, 2], "pads": [1, 1, 1, 1]}),
        ((3, 4), (2, 3), {"strides": [3, 2], "dilations": [2, 3], "output_padding": [2, 1]}),
        ((4, 3), (1, 3), {"strides": [2, 1], "group": 2, "pads": [0, 2, 0, 0]}),
        ((7,), (4,), {"strides": [3], "auto_pad": "SAME_LOWER"}),
        ((2, 3, 2), (3, 2, 2), {"strides": [2, 2, 3], "group": 4}),
    ],
)
def test_conv_transpose(extents, kernel, attributes):
    def build(g):
        operands = g.normal(4, 3, *kernel), g.normal(3 * attributes.get("group", 1))
        return g.op("ConvTranspose", g.input(2, 4, *extents), *operands, **attributes)

    assert_matches(build)


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize("alignment", ["half_pixel", "asymmetric", "align_corners"])
def test_resize_grows_one_axis_and_shrinks_another(mode, alignment):
    options = {"mode": mode, "coordinate_transformation_mode": alignment}
    assert_matches(
        lambda g: g.op("Resize", g.input(2, 3, 5, 13), "", "", g.ints(2, 3, 11, 7), **options)
    )


@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_resize_of_opset_10(mode):
    assert_matches(
        lambda g: g.op("Resize", g.input(1, 2, 5, 10), g.constant([1, 1, 2.5, 0.6]), mode=mode), 10
    )


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("bhqd,bhkd->bhqk", [(2, 3, 4, 5), (2, 3, 6, 5)]),
        ("ij,jk,kl->li", [(2, 3), (3, 4), (4, 5)]),
        ("...ij,...jk", [(2, 1, 3, 4), (1, 5, 4, 2)]),
        ("iji,k->kj", [(3, 2, 3), (4,)]),
        ("ia,ib->i", [(1, 3), (1, 4)]),
    ],
)
def test_einsum(equation, shapes):
    g = Graph()
    g.output(g.op("Einsum", *[g.input(*shape) for shape in shapes], equation=equation), name="r")
    (sample,) = g.samples(1)
    assert_float_results(g, [sample], {"r": np.einsum(equation, *sample.values())[None]})


@pytest.mark.parametrize("storage_order", [0, 1])
def test_max_pool_indices_count_through_batches_and_channels(storage_order):
    window = {"kernel_shape": [3, 2], "strides": [2, 1], "pads": [1, 0, 1, 1], "ceil_mode": 1}
    assert_matches(
        lambda g: g.op(
            "MaxPool", g.input(2, 3, 6, 5), results=2, storage_order=storage_order, **window
        )
    )


def test_pad_with_a_computed_value():
    assert_matches(lambda g: g.op("Pad", g.input(3, 4), g.ints(1, -1, 2, 3), g.input()))


@pytest.mark.parametrize("op_type", ["GatherND", "ScatterND"])
@pytest.mark.parametrize("column", [4, -5])
def test_coordinate_out_of_range_does_not_reach_another_row(op_type, column):
    g = Graph()
    indices = g.op("Cast", g.input(1, 2), to=TensorProto.INT64)
    updates = [g.constant([1])] if op_type == "ScatterND" else []
    g.output(g.op(op_type, g.normal(3, 4), indices, *updates))
    program = compile_for("host", g.save())
    inputs = tensors.save(program.with_name("inputs.npz"), {"x": np.float32([[1, column]])})
    command = [binaries.PRECAST_RUN, program, "--inputs", inputs, "--outputs", "outputs.npz"]
    assert_refused(*command, mentions=[f"index {column}"])


@pytest.mark.parametrize(
    ("op_type", "gates", "attributes"),
    [
        ("RNN", 1, {"activations": ["Softsign", "LeakyRelu"], "activation_alpha": [0.3]}),
        ("GRU", 3, {}),
        ("GRU", 3, {"linear_before_reset": 1, "clip": 0.8}),
        ("LSTM", 4, {}),
        ("LSTM", 4, {"input_forget": 1}),
    ],
)
def test_bidirectional_layer_over_sequences_of_several_lengths(op_type, gates, attributes):
    def build(g):
        width, is_lstm = 5, op_type == "LSTM"
        weights = [g.normal(2, gates * width, depth, deviation=0.4) for depth in (4, width)]
        operands = [g.input(6, 3, 4), *weights, g.normal(2, 2 * gates * width)]
        operands += [g.constant([6, 1, 4], np.int32), g.input(2, 3, width)]
        if is_lstm:
            operands += [g.input(2, 3, width), g.normal(2, 3 * width)]
        options = {"direction": "bidirectional", "hidden_size": width, **attributes}
        return g.op(op_type, *operands, results=3 if is_lstm else 2, **options)

    assert_matches(build)


@pytest.mark.parametrize("mode", ["nearest", "linear"])
@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
def test_grid_sample_of_a_batch_far_beyond_its_edges(mode, padding):
    def build(g):
        grid = g.op("Mul", g.input(2, 5, 6, 2), g.constant(2))
        return g.op("GridSample", g.input(2, 3, 4, 7), grid, mode=mode, padding_mode=padding)

    assert_matches(build)


@pytest.mark.parametrize("length", [5, 12])
def test_fourier_transform_cuts_or_fills_its_signal(length):
    g = Graph()
    g.output(g.op("DFT", g.input(2, 7, 2), g.constant(length, np.int64)), name="r")
    (sample,) = g.samples(1)
    spectrum = np.fft.fft(sample["x"] @ [1, 1j], length)
    expected = np.float32([np.stack([spectrum.real, spectrum.imag], axis=-1)])
    assert_float_results(g, [sample], {"r": expected})


def test_coordinates_that_are_not_integers_are_refused():
    g = Graph()
    x = g.input(2, 2)
    g.output(g.op("GatherND", x, g.input(2, 1)), like=x)
    command = [binaries.PRECAST, "compile", g.save(), "-o", "out.precast"]
    assert_refused(*command, mentions=["GatherND0", "float32"])
