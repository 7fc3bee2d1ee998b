"""Functions, and branches and loops whose course is known, are inlined."""

import numpy as np
import onnx.parser
import pytest

from checks import TARGETS, assert_close, assert_refused, compile_for, expected_outputs
from devkit import binaries

HEADER = '<ir_version: 10, opset_import: ["": 20, "local": 1]>'
LOCAL = '<domain: "local", opset_import: ["": 20, "local": 1]>'


def save(text):
    onnx.save(onnx.parser.parse_model(HEADER + text), "model.onnx")
    return "model.onnx"


def assert_matches(text):
    """The model takes one `float[2, 3] x`."""
    model = save(text)
    samples = [{"x": np.random.default_rng(0).standard_normal((2, 3), np.float32)}]
    expected = expected_outputs(model, samples)
    for target in TARGETS:
        assert_close(binaries.run_each(compile_for(target, model), samples), expected, target)


def assert_compile_refused(text, mentions):
    command = [binaries.PRECAST, "compile", save(text), "-o", "out.precast"]
    assert_refused(*command, mentions=mentions)


def test_functions_take_attributes_defaults_and_optional_inputs():
    assert_matches(f"""
        g (float[2, 3] x) => (float[2, 3] y) {{
            a = local.Outer <factor = float {{3}}> (x)
            b = local.Outer <factor = float {{-2}}> (a)
            y = local.Scale (b)
        }}
        {LOCAL} Outer <factor> (x) => (y) {{
            low = Constant <value = float {{-1}}> ()
            y = local.Scale <by: tensor = @factor> (x, low)
        }}
        {LOCAL} Scale <by: tensor = float {{0.5}}> (x, low) => (y) {{
            a = Constant <value: tensor = @by> ()
            b = Clip (x, low)
            y = Mul (a, b)
        }}""")


@pytest.mark.parametrize("condition", [0, 1])
def test_constant_condition_picks_a_branch_that_sees_outer_names(condition):
    assert_matches(f"""
        g (float[2, 3] x) => (float[2, 3] y) <bool c = {{{condition}}}, float k = {{4}}> {{
            y = If (c) <then_branch = t () => (float[2, 3] r) {{ r = Add (x, k) }},
                        else_branch = e () => (float[2, 3] r) {{ r = Mul (x, k) }}>
        }}""")


def counted_loop(trips):
    return f"""
        g (float[2, 3] x) => (float[2, 3] y, float[N, 2, 3] all)
            <int64 n = {{{trips}}}, bool go = {{1}}> {{
            y, all = Loop (n, go, x) <body = b (int64 i, bool c, float[2, 3] v)
                => (bool d, float[2, 3] w, float[2, 3] seen) {{
                d = Identity (c)
                f = Cast <to = 1> (i)
                seen = Mul (v, x)
                w = Add (seen, f)
            }}>
        }}"""


@pytest.mark.parametrize("trips", [0, 1, 4])
def test_loop_carries_and_collects(trips):
    assert_matches(counted_loop(trips))


def test_scan_follows_its_axes_and_directions():
    assert_matches("""
        g (float[2, 3] x) => (float[2] y, float[2, 3] all) <float[2] start = {1, 2}> {
            y, all = Scan (start, x) <num_scan_inputs = 1, scan_input_axes = [1],
                scan_input_directions = [1], scan_output_axes = [-1],
                body = b (float[2] v, float[2] e) => (float[2] w, float[2] seen) {
                    w = Add (v, e)
                    seen = Mul (v, e)
                }>
        }""")


def test_loop_beyond_the_limit_is_refused():
    assert_compile_refused(counted_loop(2**62), ["unrolled", "2048"])


def test_function_that_calls_itself_is_refused():
    text = f"""
        g (float x) => (float y) {{ y = local.Again (x) }}
        {LOCAL} Again (x) => (y) {{ y = local.Again (x) }}"""
    assert_compile_refused(text, ["call itself"])


def test_attribute_that_a_function_lacks_is_refused():
    text = f"""
        g (float x) => (float y) {{ y = local.F <gain = 2.0> (x) }}
        {LOCAL} F (x) => (y) {{ y = Relu (x) }}"""
    assert_compile_refused(text, ['no attribute "gain"'])


def test_unsupported_ops_at_every_depth_are_listed_with_their_reasons():
    text = f"""
        g (bool c, float[4] x) => (float[N] y) {{
            y = If (c) <then_branch = t () => (float[N] r) {{ r = RandomUniformLike (x) }},
                        else_branch = e () => (float[N] r) {{ r = local.F (x) }}>
        }}
        {LOCAL} F (x) => (y) {{ y = StringNormalizer (x) }}"""
    reasons = ["RandomUniformLike (", "StringNormalizer (strings"]
    assert_compile_refused(text, reasons)
