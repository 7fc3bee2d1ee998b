"""The benchmark's measure of retrieval, and its verdict on accuracy."""

from dataclasses import replace

import numpy as np
import pytest

from devkit.bench.accuracy import scores
from devkit.bench.accuracy.measure import Accuracy
from devkit.bench.accuracy.requirements import shortfalls
from devkit.bench.accuracy.scores import Score
from devkit.binaries import CompileCost


def test_embedding_leaves_out_padding():
    states = np.array([[[[1, 4], [5, 4], [900, -900]]]], np.float32)
    embedding = scores.embed(states, np.array([[[True, True, False]]]))
    np.testing.assert_allclose(embedding, [[0.6, 0.8]])


def test_retrieval_counts_shared_neighbours_in_any_order():
    def search(query):
        angles = np.radians([query, *range(30)])
        return scores.nearest(np.stack([np.cos(angles), np.sin(angles)], axis=1), queries=1)

    assert search(0).tolist() == [list(range(10))]
    # That one finds 3 to 12.
    assert scores.overlap(search(0), search(7.4)) == 0.7


PASSING = Accuracy(
    "minilm",
    ours=Score(25.0, 0.95),
    peers={"NNCF": {"best SQNR": Score(18, 0.8), "best retrieval": Score(17, 0.9)}},
    size_share=0.39,
    int8_multiply_share=1,
    compile_cost=CompileCost(1, 1),
)


@pytest.mark.parametrize(
    ("change", "mention"),
    [
        ({"ours": Score(24.9, 0.95)}, "24.90 dB"),
        ({"ours": Score(25.0, 0.9)}, "no better than 90.0% with NNCF"),
        ({"size_share": 0.4}, "40.0% of the float"),
        ({"int8_multiply_share": 0.99}, "99.00% of its multiplies"),
    ],
)
def test_each_miss_is_reported(change, mention):
    assert not list(shortfalls(PASSING))
    (message,) = shortfalls(replace(PASSING, **change))
    assert mention in message
