"""What the benchmark of text generation concludes from its figures."""

from dataclasses import replace

import pytest

from devkit.bench.generation.report import Figures, paragraphs, shortfalls
from devkit.bench.generation.speed import Rates

GOOD = Figures(
    ours=Rates(600, 200),
    theirs=Rates(600, 100),
    bytes_per_token=50e6,
    bandwidth=40e9,
    bits_per_weight=4.75,
    float_perplexity=10,
    our_perplexity=12,
    their_perplexity=14,
)


def test_figures_at_their_limits_pass():
    assert shortfalls(GOOD) == []
    assert "10.0 GB/s, which is 25%" in paragraphs(GOOD)[-1]


@pytest.mark.parametrize(
    ("change", "word"),
    [
        ({"ours": Rates(599, 200)}, "prefill"),
        ({"ours": Rates(600, 99)}, "decoding"),
        ({"our_perplexity": 12.1}, "perplexity"),
        ({"bits_per_weight": 4.8}, "bits"),
    ],
)
def test_each_shortfall_is_named(change, word):
    (message,) = shortfalls(replace(GOOD, **change))
    assert word in message
