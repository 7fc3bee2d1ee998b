"""Branches and loops whose course depends on the data."""

import numpy as np
import onnx.parser
import pytest

from checks import (
    QNN,
    TARGETS,
    assert_close,
    assert_float_results,
    assert_near,
    assert_refused,
    calibration_flags,
    compile_for,
    expected_outputs,
)
from devkit import binaries
from graphs import graph_of


def save(text):
    onnx.save(onnx.parser.parse_model('<ir_version: 10, opset_import: ["": 20]>' + text), "m.onnx")
    return "m.onnx"


def samples_with(name, values, dtype):
    random = np.random.default_rng(0)
    return [
        {"x": random.standard_normal((2, 3), np.float32), name: np.array(value, dtype)}
        for value in values
    ]


def assert_matches(text, samples):
    """The samples go through one session, so no course may leave a trace for the next."""
    model = save(text)
    expected = expected_outputs(model, samples)
    for target in TARGETS:
        assert_close(binaries.run_each(compile_for(target, model), samples), expected, target)


def assert_compile_refused(text, mentions):
    assert_refused(binaries.PRECAST, "compile", save(text), "-o", "out.precast", mentions=mentions)


BRANCH = """
    g (float[2, 3] x, bool c) => (float[2, 3] y, float[2, 3] z, float[2, 3] w)
        <float[3, 3] k = {1, 2, 3, -4, 5, 6, 7, -8, 9}> {
        a = MatMul (x, k)
        p, z, w = If (c) <
            then_branch = t () => (float[2, 3] r, float[2, 3] s, float[2, 3] u) {
                r = MatMul (a, k)
                s = Identity (r)
                u = Identity (a)
            },
            else_branch = e () => (float[2, 3] r, float[2, 3] s, float[2, 3] u) {
                r = Tanh (x)
                s = Constant <value = float[2, 3] {1, 2, 3, 4, 5, 6}> ()
                u = Identity (x)
            }>
        y = Add (p, a)
    }"""


def test_branch_gives_computed_shared_outer_and_constant_values():
    assert_matches(BRANCH, samples_with("c", [1, 0, 0, 1], bool))


@pytest.mark.parametrize("delegate", [[], QNN], ids=["cpu", "qnn"])
def test_model_with_a_branch_is_quantized_outside_it(delegate):
    model, samples = save(BRANCH), samples_with("c", [1, 0] * 4, bool)
    program = compile_for("host", model, *calibration_flags(samples), *delegate)
    assert_near(binaries.run_each(program, samples), expected_outputs(model, samples), 30)
    (method,) = binaries.inspect(program)["methods"]
    assert any("inside a branch" in each["reason"] for each in method["fallbacks"])


def test_branch_that_is_not_taken_does_not_run():
    model = save("""
        g (float[2, 3] x, int64 i) => (float[3] y) <int64 rows = {2}> {
            c = Less (i, rows)
            y = If (c) <then_branch = t () => (float[3] r) { r = Gather (x, i) },
                        else_branch = e () => (float[3] r) {
                            r = Constant <value = float[3] {7, 8, 9}> () }>
        }""")
    (sample,) = samples_with("i", [99], np.int64)
    assert binaries.run(compile_for("host", model), sample)["y"].tolist() == [7, 8, 9]


def test_loop_with_a_count_from_the_caller_swaps_its_values():
    text = """
        g (float[2, 3] x, int64 n) => (float[2, 3] y, float[2, 3] z) {
            outer = Tanh (x)
            y, z = Loop (n, "", x, outer) <body = b (int64 i, bool c, float[2, 3] u, float[2, 3] v)
                => (bool d, float[2, 3] p, float[2, 3] q) {
                d = Identity (c)
                p = Identity (v)
                f = Cast <to = 1> (i)
                scaled = Mul (outer, f)
                q = Add (u, scaled)
            }>
        }"""
    assert_matches(text, samples_with("n", [5, 0, 1, -3, 2], np.int64))


@pytest.mark.parametrize("limit", ["n", '""'])
def test_loop_until_a_condition_with_a_branch_and_a_loop_inside(limit):
    text = f"""
        g (float[2, 3] x, int64 n) => (float[2, 3] y) <bool go = {{1}}, float top = {{500}}> {{
            start = Abs (x)
            y = Loop ({limit}, go, start) <body = b (int64 i, bool c, float[2, 3] v)
                => (bool d, float[2, 3] w) {{
                early = Less (i, n)
                u = If (early) <
                    then_branch = t () => (float[2, 3] r) {{
                        r = Loop (i, "", v) <body = inner (int64 j, bool k, float[2, 3] a)
                            => (bool l, float[2, 3] o) {{ l = Identity (k)  o = Add (a, start) }}>
                    }},
                    else_branch = e () => (float[2, 3] r) {{ r = Sub (v, x) }}>
                w = Add (u, v)
                total = ReduceSum <keepdims = 0> (w)
                d = Less (total, top)
            }}>
        }}"""
    assert_matches(text, samples_with("n", [100, 2, 0, 4], np.int64))


def test_long_loop_with_a_fixed_count_is_not_unrolled():
    text = """
        g (float[2, 3] x, float k) => (float[2, 3] y) <int64 n = {5000}> {
            y = Loop (n, "", x) <body = b (int64 i, bool c, float[2, 3] v)
                => (bool d, float[2, 3] w) { d = Identity (c)  w = Add (v, k) }>
        }"""
    assert_matches(text, samples_with("k", [0.25], np.float32))
    assert sum(binaries.inspect("host.precast")["ops"].values()) < 10


def test_long_loop_whose_value_grows_is_unrolled():
    text = """
        g (float[2, 3] x, float k) => (float[N, 3] y) <int64 n = {70}> {
            y = Loop (n, "", x) <body = b (int64 i, bool c, float[M, 3] v)
                => (bool d, float[K, 3] w) {
                d = Identity (c)
                more = Mul (x, k)
                w = Concat <axis = 0> (v, more)
            }>
        }"""
    assert_matches(text, samples_with("k", [2], np.float32))


def test_long_scan_and_loop_collect_without_unrolling():
    text = """
        g (float[3000, 2] x) => (float[2] y, float[2, 3000] all, float[N, 2] more)
            <float[2] start = {1, 2}, int64 n = {3000}, bool go = {1}> {
            y, all = Scan (start, x) <num_scan_inputs = 1, scan_input_directions = [1],
                scan_output_axes = [1], scan_output_directions = [1],
                body = b (float[2] v, float[2] e) => (float[2] w, float[2] seen) {
                    w = Add (v, e)
                    seen = Identity (v)
                }>
            more = Loop (n, go) <body = c (int64 i, bool p) => (bool q, float[2] row) {
                q = Identity (p)
                picked = Gather (x, i)
                row = Mul (picked, y)
            }>
        }"""
    assert_matches(text, [{"x": np.random.default_rng(0).standard_normal((3000, 2), np.float32)}])
    assert sum(binaries.inspect("host.precast")["ops"].values()) < 20


@pytest.mark.parametrize(("op_type", "gates"), [("RNN", 1), ("GRU", 3), ("LSTM", 4)])
@pytest.mark.parametrize("lengths", [None, [2100, 70]])
def test_long_recurrence_is_a_loop(op_type, gates, lengths):
    def build(g):
        weights = [g.normal(2, gates * 5, width, deviation=0.3) for width in (3, 5)]
        operands = [g.input(2100, 2, 3), *weights, g.normal(2, gates * 10)]
        if lengths:
            operands.append(g.constant(lengths, np.int32))
        results = 3 if op_type == "LSTM" else 2
        return g.op(op_type, *operands, results=results, hidden_size=5, direction="bidirectional")

    assert_float_results(graph_of(build))
    assert binaries.inspect("host.precast")["program_bytes"] < 50_000


def test_branches_of_different_shapes_are_refused():
    text = """
        g (bool c, float[2] x) => (float[N] y) {
            y = If (c) <then_branch = t () => (float[2] r) { r = Relu (x) },
                        else_branch = e () => (float[4] r) { r = Concat <axis = 0> (x, x) }>
        }"""
    assert_compile_refused(text, ["float32 [2]", "float32 [4]", "depend on the data"])


@pytest.mark.parametrize(
    ("inputs", "outputs", "body", "reason"),
    [
        ('n, ""', "y", "(bool d, float[4] w) { w = Concat <axis = 0> (v, v)", "carried value 0"),
        ('n, ""', "z, y", "(bool d, float[2] w, float[2] s) { w = Relu (v) s = Neg (v)", "size"),
        ('"", ""', "y", "(bool d, float[2] w) { w = Relu (v)", "never ends"),
    ],
)
def test_loop_that_cannot_be_planned_is_refused(inputs, outputs, body, reason):
    text = f"""
        g (int64 n, float[2] x) => (float[N] y) {{
            {outputs} = Loop ({inputs}, x) <body = b (int64 i, bool c, float[2] v)
                => {body}  d = Identity (c) }}>
        }}"""
    assert_compile_refused(text, [reason])


def list_in_a_loop(count):
    return f"""
        g (float[2, 3] x, int64 n) => (float[N, 2, 3] y) <int64 three = {{3}}> {{
            none = SequenceEmpty ()
            all = Loop ({count}, "", none) <body = b (int64 i, bool c, seq(float[2, 3]) s)
                => (bool d, seq(float[2, 3]) t) {{
                d = Identity (c)
                f = Cast <to = 1> (i)
                v = Mul (x, f)
                t = SequenceInsert (s, v)
            }}>
            y = ConcatFromSequence <axis = 0, new_axis = 1> (all)
        }}"""


def test_sequence_grows_in_a_loop_with_a_fixed_count():
    assert_matches(list_in_a_loop("three"), samples_with("n", [0], np.int64))


def test_sequence_of_run_time_length_is_refused():
    assert_compile_refused(list_in_a_loop("n"), ["a sequence", "at run time"])


def test_a_loop_collects_for_as_many_steps_as_an_extent():
    model = save("""g (float[n, 3] x) => (float[3] total, float[n, 3] rows)
        <int64 first = {0}, bool go = {1}, float[3] zeros = {0, 0, 0}> {
        shape = Shape (x)  count = Gather (shape, first)
        total, rows = Loop (count, go, zeros) <body = b (int64 i, bool on, float[3] last)
            => (bool still, float[3] next, float[3] row) {
            still = Identity (on)  own = Gather (x, i)  next = Add (last, own)  row = Sin (next) }>
        }""")
    for target in TARGETS:
        program = compile_for(target, model, "--dim", "n=1..100")
        for count in (1, 7, 100):
            samples = [{"x": np.random.default_rng(0).standard_normal((count, 3), np.float32)}]
            assert_close(binaries.run_each(program, samples), expected_outputs(model, samples))


def test_identity_passes_a_sequence():
    text = """g (float[2, 3] x, float y) => (float[4, 3] z) { other = Mul (x, y)
        both = SequenceConstruct (x, other)  same = Identity (both)
        z = ConcatFromSequence <axis = 0> (same) }"""
    assert_matches(text, samples_with("y", [2], np.float32))
