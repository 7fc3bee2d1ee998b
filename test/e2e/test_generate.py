"""precast-generate, on a decoder that is small enough to work out with NumPy."""

from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto

import checks
from devkit import binaries
from devkit.binaries import PRECAST_GENERATE
from graphs import Graph, graph_of

VOCABULARY, CONTEXT = 11, 4000
TABLE = np.random.default_rng(0).standard_normal((VOCABULARY, VOCABULARY), np.float32)
PROMPT = [3, 1, 4, 1, 5, 9, 2]


def compile_decoder(table=TABLE, bias=0, lengths="1,2,4", context=CONTEXT):
    """The logits are the sine of a sum over the text, in which each position counts differently."""
    g = Graph()
    tokens = g.input(1, 1, name="ids", declared_shape=[1, "length"], dtype=np.int32)
    positions = g.input(1, name="positions", declared_shape=["length"], dtype=np.int64)
    cache = g.input(context, VOCABULARY, name="past")
    column = g.op("Unsqueeze", positions, g.ints(1))
    rows = g.op("Squeeze", g.op("Gather", g.constant(table), tokens), g.ints(0))
    rows = g.op("Mul", rows, g.op("Cos", g.op("Cast", column, to=TensorProto.FLOAT)))
    cache = g.op("ScatterND", cache, column, rows)
    logits = g.op("Add", g.op("Sin", g.op("ReduceSum", cache, g.ints(0))), g.constant(bias))
    g.output(logits, "logits").output(g.op("Identity", cache), "present")
    flags = ["--state", "past=present", "--dim", f"length={lengths}"]
    return checks.compile_for("host", g.save(), *flags)


def greedy(prompt, count):
    text = list(prompt)
    for _ in range(count):
        text.append(int(np.sin(np.cos(np.arange(len(text))) @ TABLE[text]).argmax()))
    return text[len(prompt) :]


@pytest.mark.parametrize("lengths", ["1", "1,2,4", "1..9"])
def test_greedy_tokens_do_not_depend_on_how_the_prompt_is_split(lengths):
    report = binaries.generate(compile_decoder(lengths=lengths), PROMPT, 12, "--threads", 2)
    assert (report["tokens"], report["stop"]) == (greedy(PROMPT, 12), "max_new")
    assert report["prefill_tokens_per_s"] > 0
    assert report["decode_tokens_per_s"] > 0


def test_plain_output_is_a_prompt():
    result = checks.invoke(PRECAST_GENERATE, compile_decoder(), "--tokens", "3,1", "--max-new", 4)
    assert result.stdout == ",".join(map(str, greedy([3, 1], 4))) + "\n"


def test_a_stop_token_is_the_last():
    wanted = greedy(PROMPT, 12)
    report = binaries.generate(compile_decoder(), PROMPT, 12, "--stop", f"{wanted[5]},99")
    assert report["tokens"] == wanted[: wanted.index(wanted[5]) + 1]
    assert report["stop"] == "stop_token"


def test_a_full_context_is_a_stop():
    program = compile_decoder(context=10)
    report = binaries.generate(program, PROMPT, 12, "--context", 10)
    assert (report["tokens"], report["stop"]) == (greedy(PROMPT, 3), "context_full")
    command = [PRECAST_GENERATE, program, "--tokens", "1,2,3", "--max-new", 20, "--json"]
    checks.assert_refused(*command, "--context", 2, mentions=["3 tokens", "1 to 2"])
    checks.assert_refused(*command, mentions=["after 10 tokens"])


@pytest.mark.parametrize(
    ("temperature", "flags", "kept"),
    [(1, [], 11), (0.5, [], 11), (2, ["--top-k", 3], 3), (1, ["--top-p", "0.7"], 2)],
)
def test_draws_follow_the_softmax(temperature, flags, kept):
    probabilities = np.array([0.05, 0.5, 0.01, 0.25, 0.02, 0.1, 0.03, 0.01, 0.01, 0.01, 0.01])
    program = compile_decoder(table=0 * TABLE, bias=np.log(probabilities))
    draws = 3000
    tokens = binaries.generate(program, [0], draws, "--temperature", temperature, *flags)["tokens"]
    wanted = probabilities ** (1 / temperature)
    wanted[np.argsort(-wanted)[kept:]] = 0
    wanted /= wanted.sum()
    deviation = np.sqrt(wanted * (1 - wanted) / draws)
    shares = np.bincount(tokens, minlength=VOCABULARY) / draws
    assert np.all(np.abs(shares - wanted) <= 4.5 * deviation)


def test_a_seed_repeats_its_text():
    program = compile_decoder()
    first, again, other = (
        binaries.generate(program, PROMPT, 30, "--top-k", 5, "--seed", seed)["tokens"]
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_refusals():
    def refuse(program, *mentions, tokens="1"):
        command = [PRECAST_GENERATE, program, "--tokens", tokens, "--max-new", 1]
        checks.assert_refused(*command, mentions=mentions)

    refuse(compile_decoder(), "no token 11", tokens="1,11")
    refuse(compile_decoder(lengths="2,4"), "single token")
    refuse(compile_decoder(bias=np.nan), "not finite")
    refuse(checks.compile_for("host", graph_of(lambda g: g.op("Neg", g.input(2))).save()), '"x"')
    refuse(Path("missing.precast"), "missing.precast")


@pytest.mark.parametrize("tokens", ["1,,2", "1,", "", "1,-2", "1.5", "9" * 20])
def test_a_list_of_tokens_is_checked(tokens):
    result = checks.invoke(PRECAST_GENERATE, "model.precast", "--tokens", tokens, "--max-new", 1)
    assert (result.returncode, "--tokens" in result.stderr) == (2, True)


def test_a_mistyped_method_gets_a_suggestion():
    command = [PRECAST_GENERATE, compile_decoder(), "--tokens", "1, 2", "--max-new", 1]
    checks.assert_refused(*command, "--method", "forwrad", mentions=["did you mean forward?"])
