"""English passages from Debian's `fortunes` package, with no passage in two sets."""

import re
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

Purpose: TypeAlias = Literal["calibration", "evaluation", "corpus"]

COUNTS: dict[Purpose, int] = {"calibration": 64, "evaluation": 100, "corpus": 400}

_TOPICS = ("art", "education", "food", "law", "literature", "medicine", "science", "sports", "work")
FILES = [Path("/usr/share/games/fortunes", topic) for topic in _TOPICS]

_MIN_WORDS = 25
# The rest are tables, drawings and verse with overstruck letters.
_PROSE = re.compile(r"""[A-Za-z0-9 .,;:!?'"()-]+""")
# The same quotation recurs with other punctuation or another attribution.
_IDENTIFYING_LETTERS = 40


def choose(purpose: Purpose) -> list[str]:
    passages = _read()
    order = np.random.default_rng(0).permutation(len(passages))
    shares = np.split(order, np.cumsum(list(COUNTS.values())))
    share = shares[list(COUNTS).index(purpose)]
    if len(share) < COUNTS[purpose]:
        raise RuntimeError(f"expected {sum(COUNTS.values())} passages, found {len(passages)}")
    return [passages[index] for index in share]


def _read() -> list[str]:
    entries = (entry for file in FILES for entry in file.read_text("utf-8").split("\n%\n"))
    texts = (" ".join(words) for words in map(str.split, entries) if len(words) >= _MIN_WORDS)
    return list({_identify(text): text for text in texts if _PROSE.fullmatch(text)}.values())


def _identify(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())[:_IDENTIFYING_LETTERS]
