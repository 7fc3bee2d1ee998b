"""Attention becomes one op, however it is spelled, and that op is right at awkward sizes."""

import numpy as np
import pytest

from checks import QNN, assert_float_results, assert_near, compile_for, expected_outputs, invoke
from devkit import binaries
from graphs import Graph, graph_of

BATCH, HEADS, QUERIES, KEYS, FEATURES = 4, 3, 19, 13, 8
CAUSAL = np.tri(QUERIES, KEYS, dtype=bool)
WITH_BLIND_QUERIES = np.tri(QUERIES, KEYS, -2, dtype=bool)


def simplified(g):
    command = [binaries.PRECAST, "compile", g.save(), "-o", "out.precast"]
    return invoke(*command, "--target", "portable", "--print-ir-after", "simplify").stdout


def assert_one_op(g):
    assert_float_results(g, threads=2)
    text = simplified(g)
    assert text.count("graph.attention") == 1
    for part in ["softmax", "matmul", "mul", "div", "select", "add"]:
        assert f"graph.{part} " not in text
    assert binaries.inspect("host.precast")["ops"]["portable"] == 0


def inputs(g):
    return [g.input(BATCH, HEADS, rows, FEATURES) for rows in (QUERIES, KEYS, KEYS)]


def product(g, query, key):
    return g.op("MatMul", query, g.op("Transpose", key, perm=[0, 1, 3, 2]))


def regroup(g, x, *batch):
    return g.op("Reshape", x, g.ints(*batch, *g.shape(x)[-2:]))


def divided(g, query, key):
    return g.op("Softmax", g.op("Div", product(g, query, key), g.constant(3)))


def scaled_first(g, query, key):
    query, key = (g.op("Mul", g.constant(0.6), each) for each in (query, key))
    return g.op("Softmax", g.op("Add", g.input(BATCH, 1, 1, KEYS), product(g, query, key)))


def selected_then_biased(g, query, key):
    scores = g.op("Where", g.constant(CAUSAL, bool), product(g, query, key), g.constant(-np.inf))
    return g.op("Softmax", g.op("Add", scores, g.normal(HEADS, QUERIES, KEYS)))


def filled_with_a_small_number(g, query, key):
    hidden = g.constant(~WITH_BLIND_QUERIES, bool)
    return g.op("Softmax", g.op("Where", hidden, g.constant(-3), product(g, query, key)))


def masked_then_scaled(g, query, key):
    scores = g.op("Add", product(g, query, key), g.normal(QUERIES, KEYS))
    scores = g.op("Where", g.constant(CAUSAL, bool), scores, g.constant(-2))
    scores = g.op("Div", scores, g.constant(3))
    return g.op("Softmax", g.op("Sub", scores, g.op("ReduceMax", scores, g.ints(-1))))


def narrowed_for_the_product(g, query, key):
    """With the weights of a one-hot mask, which lose nothing."""
    mask = g.constant(np.where(np.arange(KEYS) == 2, 0, -np.inf))
    weights = g.op("Softmax", g.op("Add", product(g, query, key), mask))
    return g.op("Cast", g.op("Cast", weights, to=10), to=1)


def with_blind_queries(g, query, key):
    mask = g.constant(np.where(WITH_BLIND_QUERIES, 0, -np.inf))
    return g.op("Add", product(g, query, key), mask)


def guarded_by_nan(g, query, key):
    weights = g.op("Softmax", with_blind_queries(g, query, key))
    return g.op("Where", g.op("IsNaN", weights), g.constant(0), weights)


def guarded_by_any(g, query, key):
    scores = with_blind_queries(g, query, key)
    seen = g.op("Cast", g.op("Not", g.op("Equal", scores, g.constant(-np.inf))), to=7)
    sees = g.op("Cast", g.op("ReduceMax", seen, g.ints(-1)), to=9)
    return g.op("Where", g.op("Not", sees), g.constant(0), g.op("Softmax", scores))


def in_windows(g, query, key):
    scores = g.op("Add", product(g, query, key), g.normal(HEADS, QUERIES, KEYS))
    scores = g.op("Add", regroup(g, scores, 2, 2, HEADS), g.normal(2, 1, QUERIES, KEYS))
    return g.op("Softmax", regroup(g, scores, BATCH, HEADS))


def regrouped_across_axes(g, query, key):
    scores = g.op("Add", product(g, query, key), g.normal(HEADS, 1, KEYS))
    scores = g.op("Add", regroup(g, scores, 6, 2), g.normal(2, QUERIES, 1))
    return regroup(g, g.op("Softmax", scores), BATCH, HEADS)


@pytest.mark.parametrize(
    "weigh",
    [
        divided,
        scaled_first,
        selected_then_biased,
        filled_with_a_small_number,
        masked_then_scaled,
        narrowed_for_the_product,
        guarded_by_nan,
        guarded_by_any,
        in_windows,
        regrouped_across_axes,
    ],
)
def test_spelling(weigh):
    def build(g):
        query, key, value = inputs(g)
        return g.op("MatMul", weigh(g, query, key), value)

    assert_one_op(graph_of(build))


def test_products_over_a_flat_batch():
    def build(g):
        query, key, value = inputs(g)
        key = g.op("Transpose", key, perm=[0, 1, 3, 2])
        query, key, value = (regroup(g, each, BATCH * HEADS) for each in (query, key, value))
        scores = regroup(g, g.op("MatMul", query, key), BATCH, HEADS)
        weights = g.op("Softmax", g.op("Add", scores, g.input(BATCH, 1, QUERIES, KEYS)))
        return g.op("MatMul", regroup(g, weights, BATCH * HEADS), value)

    g = graph_of(build)
    assert_one_op(g)
    assert "graph.transpose" not in simplified(g)


def test_blind_query_without_a_guard_gives_nan():
    def build(g):
        query, key, value = inputs(g)
        return g.op("MatMul", g.op("Softmax", with_blind_queries(g, query, key)), value)

    g = graph_of(build)
    assert_one_op(g)
    (output,) = binaries.run("host.precast", g.samples(1)[0]).values()
    assert np.isnan(output[:, :, :2]).all()


def test_weights_that_are_an_output_too_stay_apart():
    def build(g):
        query, key, value = inputs(g)
        weights = divided(g, query, key)
        return [g.op("MatMul", weights, value), weights]

    g = graph_of(build)
    assert_float_results(g)
    assert "graph.attention" not in simplified(g)


@pytest.mark.parametrize("seed", range(10))
def test_sizes_and_shared_keys(seed):
    g = Graph(seed, opset=23)
    # On every target, the last of 65 queries has code of its own.
    sizes = [1, 3, 8, 16, 21, 65, 150]
    queries = sizes[seed % len(sizes)]
    keys, features, outputs = g.random.choice(sizes, 3).tolist()
    shared = int(g.random.choice([1, 2, 6]))
    mask = g.input(*np.where(g.random.random(3) < 0.4, 1, [2, 6, queries]).tolist(), keys)
    query = g.input(2, 6, queries, features)
    key, value = (g.input(2, shared, keys, width) for width in (features, outputs))
    g.output(g.op("Attention", query, key, value, mask))
    samples = g.samples(2)

    def attend(sample):
        k, v = (np.repeat(sample[name], 6 // shared, 1).astype(float) for name in (key, value))
        powers = np.exp(sample[query] @ k.swapaxes(2, 3) / features**0.5 + sample[mask])
        return (powers / powers.sum(-1, keepdims=True) @ v).astype(np.float32)

    assert_float_results(g, samples, {"Attention0:0": np.stack([attend(s) for s in samples])})
    assert simplified(g).count("graph.attention") == 1


@pytest.mark.parametrize("shared", [1, 2])
def test_keys_that_the_model_repeats_are_read_where_they_are(shared):
    def build(g):
        def repeated():
            heads = g.op("Expand", g.input(2, shared, 1, KEYS, 8), g.ints(6 // shared, 1, 1))
            return regroup(g, heads, 2, 6)

        scores = product(g, g.input(2, 6, QUERIES, 8), repeated())
        weights = g.op("Softmax", g.op("Add", scores, g.input(6, 1, KEYS)))
        return g.op("MatMul", weights, repeated())

    g = graph_of(build)
    assert_one_op(g)
    assert "graph.broadcast" not in simplified(g)


def compile_masked(g, queries, keys, hidden):
    """The program, and its inputs' names. `hidden` is what the mask holds for such a key."""
    names = [g.input(2, 2, rows, 13) for rows in (queries, keys, keys)]
    names.append(g.input(2, 1, queries, keys, dtype=np.asarray(hidden).dtype))
    g.output(g.op("Attention", *names))
    return compile_for("host", g.save()), names


LEAST = np.finfo(np.float32).min


@pytest.mark.parametrize("hidden", [False, np.float32(-np.inf), LEAST, np.float32(-5)], ids=str)
@pytest.mark.parametrize(("queries", "keys"), [(1, 256), (3, 141), (21, 203), (40, 192)])
def test_masks_that_show_a_window_of_keys(queries, keys, hidden):
    g = Graph(queries, opset=23)
    program, names = compile_masked(g, queries, keys, hidden)
    samples, wanted = g.samples(12), []
    for number, sample in enumerate(samples):
        # Each query's window is one further on, and the first may be empty.
        last = np.arange(queries)[:, None] + g.random.integers(0, keys, (2, 1, 1, 1)) * (number > 0)
        behind = last - np.arange(keys)
        is_shown = (behind > 0) & (behind <= g.random.integers(1, keys))
        sample[names[3]] = (
            is_shown if hidden is False else np.where(is_shown, np.float32(0), hidden)
        )
        query, key, value = (sample[name].astype(float) for name in names[:3])
        scores = query @ key.swapaxes(2, 3) / 13**0.5
        scores += np.where(is_shown, 0, -np.inf if hidden is False else hidden)
        powers = np.exp(scores - scores.max(-1, keepdims=True, initial=-1e300))
        wanted.append(powers / powers.sum(-1, keepdims=True).clip(1) @ value)
    (found,) = binaries.run_each(program, samples, "--threads", 2).values()
    np.testing.assert_allclose(found, wanted, atol=1e-5)


@pytest.mark.parametrize("hidden", [False, LEAST], ids=str)
@pytest.mark.parametrize("queries", [1, 21])
def test_the_unfilled_part_of_a_cache_is_not_read(queries, hidden):
    g = Graph(opset=23)
    program, names = compile_masked(g, queries, 512, hidden)
    (sample,) = g.samples(1)
    sample[names[3]] = np.full(sample[names[3]].shape, hidden)
    sample[names[3]][..., :50] = hidden is False
    (wanted,) = binaries.run(program, sample).values()
    for name in names[1:3]:
        sample[name][:, :, 128:] = np.nan
    (found,) = binaries.run(program, sample).values()
    assert np.isfinite(found).all()
    np.testing.assert_array_equal(found, wanted)


def test_qnn_takes_it_in_parts():
    def build(g):
        query, key, value = inputs(g)
        return g.op("MatMul", scaled_first(g, query, key), value)

    g = graph_of(build)
    model, samples = g.save(), g.samples(1)
    program = compile_for("host", model, *QNN, "--require-full-delegation")
    assert_near(binaries.run_each(program, samples), expected_outputs(model, samples), 40)
