"""The ops that transformers spend their time in, as generated code, at awkward sizes."""

import numpy as np
import pytest

from checks import assert_float_results, assert_near, compile_for, expected_outputs, int8_results
from devkit import binaries
from graphs import graph_of


def count_ops(g):
    return binaries.inspect(compile_for("host", g.save()))["ops"]


def assert_one_generated_op(g):
    assert_float_results(g)
    assert count_ops(g) == {"qnn": 0, "cpu": 1, "portable": 0}


@pytest.mark.parametrize("seed", range(6))
def test_matmul_of_two_inputs(seed):
    random = np.random.default_rng(seed)
    rows, depth, columns = random.choice([1, 5, 16, 37, 67], 3).tolist()
    left, right = (np.where(random.random(2) < 0.3, 1, [2, 3]).tolist() for _ in range(2))

    def build(g):
        return g.op("MatMul", g.input(*left, rows, depth), g.input(*right, depth, columns))

    assert_one_generated_op(graph_of(build))


@pytest.mark.parametrize("width", [1, 7, 16, 197])
def test_softmax(width):
    assert_one_generated_op(graph_of(lambda g: g.op("Softmax", g.input(3, 50, width))))


@pytest.mark.parametrize("width", [7, 16, 197])
@pytest.mark.parametrize("centers", [True, False])
def test_norm_that_is_spelled_out(width, centers):
    def build(g):
        x = g.input(3, 50, width)
        if centers:
            x = g.op("Sub", x, g.op("ReduceMean", x, g.ints(-1)))
        variance = g.op("ReduceMean", g.op("Pow", x, g.constant(2)), g.ints(-1))
        normal = g.op("Div", x, g.op("Sqrt", g.op("Add", variance, g.constant(1e-5))))
        return g.op("Add", g.op("Mul", g.normal(width), normal), g.normal(width))

    assert_one_generated_op(graph_of(build))


def mean(g, x, axis=-1):
    return g.op("ReduceMean", x, g.ints(axis))


def inverse_deviation(g, variance):
    return g.op("Reciprocal", g.op("Sqrt", g.op("Add", variance, g.constant(1e-3))))


def norm_as_a_gain_and_a_shift(g, x):
    centered = g.op("Sub", x, mean(g, x))
    gain = g.op("Mul", inverse_deviation(g, mean(g, g.op("Mul", centered, centered))), g.normal(21))
    shift = g.op("Sub", g.normal(21), g.op("Mul", mean(g, x), gain))
    return g.op("Add", g.op("Mul", x, gain), shift)


def norm_from_two_moments(g, x):
    square = g.op("Mul", mean(g, x), mean(g, x))
    variance = g.op("Max", g.constant(0), g.op("Sub", mean(g, g.op("Mul", x, x)), square))
    gain = g.op("Mul", inverse_deviation(g, variance), g.normal(21))
    return g.op("Mul", g.op("Sub", x, mean(g, x)), gain)


def norm_in_float64(g, x):
    centered = g.op("Cast", g.op("Sub", x, mean(g, x)), to=11)
    variance = mean(g, g.op("Pow", centered, g.constant(2, np.float64)))
    deviation = g.op("Sqrt", g.op("Add", variance, g.constant(1e-3, np.float64)))
    return g.op("Cast", g.op("Div", centered, deviation), to=1)


def softmax_in_parts(g, x):
    powers = g.op("Exp", g.op("Sub", x, g.op("ReduceMax", x, g.ints(-1))))
    return g.op("Div", powers, g.op("ReduceSum", powers, g.ints(-1)))


def hard_swish_by_bounds(g, x):
    gate = g.op("Min", g.op("Max", g.op("Add", x, g.constant(3)), g.constant(0)), g.constant(6))
    return g.op("Div", g.op("Mul", x, gate), g.constant(6))


@pytest.mark.parametrize(
    "spell",
    [
        norm_as_a_gain_and_a_shift,
        norm_from_two_moments,
        norm_in_float64,
        softmax_in_parts,
        hard_swish_by_bounds,
    ],
)
def test_other_spelling(spell):
    assert_one_generated_op(graph_of(lambda g: spell(g, g.input(3, 5, 21))))


def test_norm_over_channels_that_come_first():
    def build(g):
        x = g.input(2, 9, 4, 5)
        centered = g.op("Sub", x, mean(g, x, 1))
        return g.op(
            "Mul", centered, inverse_deviation(g, mean(g, g.op("Mul", centered, centered), 1))
        )

    g = graph_of(build)
    assert_float_results(g)
    assert count_ops(g) == {"qnn": 0, "cpu": 3, "portable": 0}


def test_product_that_is_only_nearly_an_activation_is_kept():
    def build(g):
        return g.op("Mul", hard_swish_by_bounds(g, g.input(5, 21)), g.constant(1.001))

    assert_float_results(graph_of(build))


def silu(g, x):
    return g.op("Mul", x, g.op("Sigmoid", x))


def gelu(g, x):
    gate = g.op("Add", g.op("Erf", g.op("Mul", x, g.constant(0.5**0.5))), g.constant(1))
    return g.op("Mul", g.op("Mul", x, gate), g.constant(0.5))


def gelu_by_tanh(g, x):
    cubic = g.op("Mul", g.constant(0.044715), g.op("Pow", x, g.constant(3)))
    tanh = g.op("Tanh", g.op("Mul", g.constant((2 / np.pi) ** 0.5), g.op("Add", x, cubic)))
    return g.op("Mul", g.op("Mul", g.constant(0.5), x), g.op("Add", g.constant(1), tanh))


@pytest.mark.parametrize("activation", [silu, gelu, gelu_by_tanh])
def test_activation_that_is_spelled_out(activation):
    g = graph_of(lambda g: activation(g, g.input(40, 37)))
    assert_one_generated_op(g)
    samples = g.samples(4)
    assert_near(int8_results(g, samples, samples), expected_outputs(g.save(), samples), 30)


@pytest.mark.parametrize("shape", [(1, 21), (5, 1), (1, 1)], ids=str)
def test_broadcast(shape):
    assert_float_results(graph_of(lambda g: g.op("Expand", g.input(*shape), g.ints(3, 5, 21))))


def test_logic_over_floats():
    def build(g):
        x, y = g.input(5, 21), g.input(21)
        less, positive = g.op("Less", x, y), g.op("GreaterOrEqual", x, g.constant(0))
        either = g.op("Or", g.op("IsNaN", g.op("Sqrt", x)), g.op("Xor", less, positive))
        return [g.op("Where", g.op("And", either, g.op("Not", less)), x, y), less]

    g = graph_of(build)
    assert_float_results(g)
    assert count_ops(g)["portable"] == 0
