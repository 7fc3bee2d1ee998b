"""Quantized programs stay near float, and give the same bits wherever they run."""

import numpy as np
import pytest

import networks
from checks import THREAD_COUNTS, assert_near, expected_outputs, int8_results
from graphs import graph_of
from networks import seeded

# One rounding to 8 bits leaves about 40 dB; a wrong scale, zero point or border leaves under 20.
LAYER_SQNR_DB = 27
NETWORK_SQNR_DB = 24


def assert_exact_and_near_float(graph, min_sqnr_db):
    # Calibration covers the samples, so the error is that of rounding and not of clipping.
    calibration = graph.samples(8)
    samples = calibration[:4]
    actual = int8_results(graph, calibration, samples, THREAD_COUNTS)
    assert_near(actual, expected_outputs(graph.save(), samples), min_sqnr_db)


@pytest.mark.parametrize("family", networks.FAMILIES)
def test_network(family):
    assert_exact_and_near_float(graph_of(family), NETWORK_SQNR_DB)


@pytest.mark.parametrize(
    ("layer", "seed"),
    [
        *seeded(networks.random_convolution, range(100, 118)),
        *seeded(networks.random_pool, range(100, 106)),
        *seeded(networks.random_linear, range(100, 104)),
        *seeded(networks.random_broadcast, range(100, 106)),
    ],
)
def test_random_layer(layer, seed):
    assert_exact_and_near_float(graph_of(layer, seed=seed), LAYER_SQNR_DB)


def test_results_are_really_quantized():
    g = graph_of(lambda g: g.same_conv(g.input(1, 4, 32, 32), 4))
    samples = g.samples(2)
    (result,) = int8_results(g, samples, samples).values()
    assert 50 < len(np.unique(result)) <= 256


def test_inputs_beyond_the_calibrated_range_saturate():
    g = graph_of(lambda g: g.op("Conv", g.input(1, 1, 1, 4), g.constant([[[[1]]]])))
    calibration = [{"x": np.float32([[[[-1, 0, 0.5, 1]]]])}]
    samples = [{"x": np.float32([[[[-1e30, -3, 3, 1e30]]]])}]
    (result,) = int8_results(g, calibration, samples).values()
    np.testing.assert_allclose(result.ravel(), [-1, -1, 1, 1], atol=0.02)
