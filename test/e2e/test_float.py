"""Whole networks and random layers, in float, against ONNX Runtime."""

import numpy as np
import pytest

import networks
from checks import assert_float_results
from graphs import graph_of
from networks import seeded


@pytest.mark.parametrize("family", networks.FAMILIES)
def test_network(family):
    assert_float_results(graph_of(family), threads=3)


@pytest.mark.parametrize(
    ("layer", "seed"),
    [
        *seeded(networks.random_convolution, range(24)),
        *seeded(networks.random_pool, range(8)),
        *seeded(networks.random_linear, range(6)),
        *seeded(networks.random_broadcast, range(8)),
    ],
)
def test_random_layer(layer, seed):
    assert_float_results(graph_of(layer, seed=seed), threads=1 + seed % 3)


def test_mean_of_a_large_uniform_image_does_not_drift():
    g = graph_of(lambda g: g.op("GlobalAveragePool", g.input(1, 2, 512, 512), name="mean"))
    samples = [{"x": np.full((1, 2, 512, 512), 0.57, np.float32)}]
    assert_float_results(g, samples, {"mean:0": np.full((1, 1, 2, 1, 1), 0.57, np.float32)})
