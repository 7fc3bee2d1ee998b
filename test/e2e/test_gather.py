"""Gathers at constant indices, which have generated code."""

import numpy as np
import pytest

from checks import assert_float_results
from devkit import binaries
from graphs import Graph


@pytest.mark.parametrize("seed", range(8))
def test_random_gather(seed):
    graph = Graph(seed)
    shape = graph.random.choice([1, 3, 8, 21, 70], 3).tolist()
    axis = seed % 3
    indices = graph.random.integers(-shape[axis], shape[axis], [(), (40,), (3, 5), (1,)][seed % 4])
    table = graph.constant(indices, np.int32 if seed % 2 else np.int64)
    graph.output(graph.op("Gather", graph.input(*shape), table, axis=axis))
    assert_float_results(graph, threads=3)
    assert binaries.inspect("host.precast")["ops"]["portable"] == 0
