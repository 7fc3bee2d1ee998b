"""The figures of text generation, as Markdown, and those that fall short."""

from dataclasses import dataclass

from tabulate import tabulate

from devkit.bench.generation.speed import DECODED_TOKENS, PROMPT_TOKENS, THREADS, Rates
from devkit.models import decoders

# Of the rise in perplexity that Q4_0 causes.
MAX_SHARE_OF_RISE = 0.5
MAX_BITS_PER_WEIGHT = 4.75


@dataclass(frozen=True)
class Figures:
    ours: Rates
    theirs: Rates
    bytes_per_token: float
    # Bytes a second.
    bandwidth: float
    # Outside the embedding table.
    bits_per_weight: float
    float_perplexity: float
    our_perplexity: float
    their_perplexity: float

    @property
    def share_of_rise(self) -> float:
        rise = self.our_perplexity - self.float_perplexity
        return rise / (self.their_perplexity - self.float_perplexity)


def paragraphs(figures: Figures) -> list[str]:
    ours, theirs = figures.ours, figures.theirs
    rows = [
        ["prefill, tokens/s", ours.prefill, theirs.prefill, ours.prefill / theirs.prefill],
        ["decode, tokens/s", ours.decode, theirs.decode, ours.decode / theirs.decode],
        [
            f"rise in perplexity from {figures.float_perplexity:.2f}",
            figures.our_perplexity - figures.float_perplexity,
            figures.their_perplexity - figures.float_perplexity,
            figures.share_of_rise,
        ],
    ]
    read = figures.bytes_per_token * ours.decode
    return [
        f"{decoders.REPOSITORY} with a context of {decoders.CONTEXT}, on {THREADS} threads: "
        f"a prompt of {PROMPT_TOKENS} tokens, and then {DECODED_TOKENS} more.",
        tabulate(rows, ["", "Precast w4", "llama.cpp Q4_0", "Ratio"], "pipe", floatfmt=".2f"),
        f"Decoding reads {read / 1e9:.1f} GB/s, which is {read / figures.bandwidth:.0%} of the "
        f"{figures.bandwidth / 1e9:.1f} GB/s that these threads read from memory. The layers "
        f"take {figures.bits_per_weight:.2f} bits a weight.",
    ]


def shortfalls(figures: Figures) -> list[str]:
    checks = {
        "prefill is slower than llama.cpp's": figures.ours.prefill < figures.theirs.prefill,
        "decoding is slower than llama.cpp's": figures.ours.decode < figures.theirs.decode,
        f"w4 raises perplexity by over {MAX_SHARE_OF_RISE} of what Q4_0 does": (
            figures.share_of_rise > MAX_SHARE_OF_RISE
        ),
        f"w4 takes over {MAX_BITS_PER_WEIGHT} bits a weight": (
            figures.bits_per_weight > MAX_BITS_PER_WEIGHT
        ),
    }
    return [message for message, fails in checks.items() if fails]
