"""Rare ops, in the cases that ONNX's node tests leave out."""

import re

import numpy as np
import onnx.parser
import pytest
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from checks import (
    assert_close,
    assert_refused,
    assert_same_bits,
    calibration_flags,
    compile_for,
    expected_outputs,
)
from devkit import binaries, tensors


def parse(text, opset=22):
    header = f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1]> g '
    return onnx.parser.parse_model(header + text)


def assert_matches(model, *, oracle=None, seed=0, target="portable", **given):
    """Inputs that are not `given` are random. The oracle is ONNX Runtime by default."""
    random, sample = np.random.default_rng(seed), {}
    for value in model.graph.input:
        kind = value.type.tensor_type
        values = given.get(value.name, random.normal(size=[d.dim_value for d in kind.shape.dim]))
        sample[value.name] = np.asarray(values, helper.tensor_dtype_to_np_dtype(kind.elem_type))
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    onnx.save(model, "model.onnx")
    if oracle:
        names = [output.name for output in model.graph.output]
        expected = tensors.stack([dict(zip(names, oracle(**sample), strict=True))])
    else:
        expected = expected_outputs("model.onnx", [sample])
    assert_close(binaries.run_each(compile_for(target, "model.onnx"), [sample]), expected)


def evaluator(model):
    return lambda **sample: ReferenceEvaluator(model).run(None, sample)


def assert_compile_refused(model, *mentions):
    onnx.save(model, "model.onnx")
    assert_refused(binaries.PRECAST, "compile", "model.onnx", "-o", "o.precast", mentions=mentions)


def test_deformable_convolution_with_groups_strides_and_a_mask():
    model = parse("""
        (float[2,6,5,7] x, float[4,3,2,3] w, float[2,36,2,6] d, float[4] b, float[2,18,2,6] m)
        => (float y) {
            y = DeformConv <group = 2, offset_group = 3, strides = [2, 1], dilations = [2, 1],
                            pads = [1, 0, 0, 1]> (x, w, d, b, m) }""")
    assert_matches(model, target="host")


@pytest.mark.parametrize(("mode", "samples"), [("avg", 0), ("avg", 3), ("max", 2)])
@pytest.mark.parametrize("coordinates", ["half_pixel", "output_half_pixel"])
def test_regions_that_are_tiny_huge_or_outside(mode, samples, coordinates):
    model = parse(f"""
        (float[2,3,6,9] x, float[24,4] r, int64[24] i) => (float y) {{
            y = RoiAlign <mode = "{mode}", sampling_ratio = {samples}, spatial_scale = 0.5,
                          coordinate_transformation_mode = "{coordinates}",
                          output_height = 2, output_width = 3> (x, r, i) }}""")
    random = np.random.default_rng(1)
    corners = random.uniform(-8, 16, (24, 2))
    sizes = np.exp(random.uniform(-2, 4, (24, 2)))
    regions = np.hstack([corners, corners + sizes])
    regions[0] = [-150, -90, 140, 120]
    assert_matches(model, oracle=evaluator(model), r=regions, i=random.integers(0, 2, 24))


@pytest.mark.parametrize("size", [1, 2, 7])
def test_determinants_need_pivots_and_may_be_zero(size):
    x = np.random.default_rng(size).normal(size=(4, size, size))
    x[0], x[1, :, 0] = np.eye(size)[::-1], 0
    model = parse(f"(float[4,{size},{size}] x) => (float y) {{ y = Det (x) }}")
    assert_matches(model, oracle=lambda x: [np.linalg.det(x)], x=x)


def test_mel_filters_of_a_speech_model():
    model = parse("""
        (int64 rate, float low, float high) => (float y) <int64 bands = {40}, int64 n = {400}> {
            y = MelWeightMatrix (bands, n, rate, low, high) }""")
    assert_matches(model, rate=16000, low=20, high=7600)


def test_batch_normalization_of_each_element():
    text = """(float[2,3,4] x, float[3,4] s, float[3,4] b, float[3,4] m, float[3,4] v)
        => (float y) { y = BatchNormalization <spatial = 0> (x, s, b, m, v) }"""
    assert_matches(parse(text, opset=7), v=np.arange(1, 13).reshape(3, 4))


def test_scan_of_opset_8_has_a_batch_lengths_and_directions():
    text = """(float[2,3] s, float[2,4,3] x) => (float t, float y) <int64[2] n = {4, 2}> {
        t, y = Scan <num_scan_inputs = 1, directions = [1],
                     body = b (float[3] a, float[3] e) => (float[3] c, float[3] o) {
                         c = Add (a, e)
                         o = Mul (c, e) }> (n, s, x) }"""
    assert_matches(parse(text, opset=8))


def test_sequences_resolve_when_compiling():
    model = parse("""
        (float[7,3] x, float[2,3] z, int64 i) => (float y, float w, float v, int64 n)
        <int64 three = {3}, int64 back = {-2}> {
            a = SplitToSequence (x, three)
            b = SequenceInsert (a, z, back)
            c = SequenceErase (b)
            d = SequenceMap <body = f (float[N,3] e) => (float[N,3] r) { r = Neg (e) }> (c)
            y = ConcatFromSequence <axis = 0> (d)
            n = SequenceLength (b)
            columns = SplitToSequence <axis = -1, keepdims = 0> (x)
            w = SequenceAt (columns, i)
            empty = SequenceEmpty ()
            first = SequenceAt (c, back)
            one = SequenceInsert (empty, first)
            v = ConcatFromSequence <axis = -1, new_axis = 1> (one) }""")
    assert_matches(model, i=-1)


def test_a_loop_fills_a_sequence():
    """As PyTorch exports a list that is appended to."""
    model = parse("""
        (float[3,2] x) => (float y) <int64 n = {3}, bool yes = {1}> {
            empty = SequenceEmpty ()
            rows = Loop <body = b (int64 i, bool c, seq(float[2]) s) => (bool d, seq(float[2]) t) {
                d = Identity (c)
                row = Gather (x, i)
                t = SequenceInsert (s, row) }> (n, yes, empty)
            y = ConcatFromSequence <axis = 1, new_axis = 1> (rows) }""")
    assert_matches(model)


@pytest.mark.parametrize("kind", ["double", "int32", "uint64"])
def test_products_of_other_types_are_exact_even_when_quantizing(kind):
    model = parse(f"({kind}[2,1,3,5] a, {kind}[4,5,2] b) => ({kind} y) {{ y = MatMul (a, b) }}")
    dtype, random = np.dtype(kind), np.random.default_rng(0)
    shapes = {"a": (2, 1, 3, 5), "b": (4, 5, 2)}
    sample = {
        name: random.integers(2**24, size=each).astype(dtype) for name, each in shapes.items()
    }
    model.graph.output[0].type.tensor_type.ClearField("shape")
    onnx.save(model, "model.onnx")
    program = compile_for("host", "model.onnx", *calibration_flags([sample]))
    assert_same_bits(binaries.run(program, sample), {"y": sample["a"] @ sample["b"]})


def test_optionals_resolve_when_compiling():
    model = parse("""
        (float[3] x) => (float y, bool has, bool lacks) {
            s = SequenceConstruct (x, x)
            full = Optional (s)
            empty = Optional <type = float[3]> ()
            has = OptionalHasElement (full)
            lacks = OptionalHasElement (empty)
            t = OptionalGetElement (full)
            y = ConcatFromSequence <axis = 0> (t) }""")
    assert_matches(model)


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("y = SequenceConstruct (x)", "the model's outputs, found a sequence"),
        ("s = SequenceConstruct (x) y = Relu (s)", "found a sequence"),
        ("y = SequenceLength (x)", "expected a sequence"),
        ("s = SequenceConstruct (x) y = SequenceAt (s, two)", "no position [2]"),
        ("s = SequenceEmpty () y = ConcatFromSequence <axis = 0> (s)", "empty sequence"),
        ("o = Optional <type = float[3]> () y = OptionalGetElement (o)", "is empty"),
        ("y = Det (x)", "square matrices"),
        ("y = RoiAlign (x, x, two)", "rank 4"),
        ("y = DeformConv (x, x, x)", "rank 3 to 5"),
    ],
)
def test_misuse_is_refused(nodes, message):
    model = parse(f"(float[3] x) => (float[3] y) <int64 two = {{2}}> {{ {nodes} }}")
    assert_compile_refused(model, message)


def test_an_old_opset_has_only_the_ops_that_have_not_changed():
    text = "(float[3] x) => (float[3] y) { a = Relu (x) y = %s }"
    assert_matches(parse(text % "Neg (a)", opset=6), oracle=lambda x: [-np.maximum(x, 0)])
    assert_compile_refused(parse(text % "Add (a, a)", opset=6), "Add", "opset 7 or later")


def sparse_model(indices, is_initializer):
    values = numpy_helper.from_array(np.float32([5, 7]), "c")
    sparse = helper.make_sparse_tensor(values, numpy_helper.from_array(np.int64(indices)), [2, 3])
    model = parse("(float[2,3] x) => (float[2,3] y) { y = Add (x, c) }")
    if is_initializer:
        model.graph.sparse_initializer.append(sparse)
    else:
        model.graph.node.insert(0, helper.make_node("Constant", [], ["c"], sparse_value=sparse))
    return model


@pytest.mark.parametrize("is_initializer", [False, True])
@pytest.mark.parametrize("indices", [[1, 5], [[0, 1], [1, 2]]])
def test_sparse_constants(indices, is_initializer):
    dense = np.float32([[0, 5, 0], [0, 0, 7]])
    assert_matches(sparse_model(indices, is_initializer), oracle=lambda x: [x + dense])


@pytest.mark.parametrize("indices", [[1, 6], [-1, 2], [[0, 3], [1, 2]], [1]])
def test_bad_sparse_indices_are_refused(indices):
    assert_compile_refused(sparse_model(indices, True), "sparse tensor")


@pytest.mark.parametrize(
    "text",
    [
        """(float[2,5,8] x, float[8,24] w, float[24] b, int32[2] lengths, float[1,2,5,5] a)
           => (float y) { y = com.microsoft.Attention <num_heads = 2> (x, w, b, lengths, , a) }""",
        """(float[2,5,8] x, float[8,14] w, float[14] b, int32[2,5] flags) => (float y) {
           y = com.microsoft.Attention <num_heads = 2, qkv_hidden_sizes = [4, 4, 6], scale = 0.3>
               (x, w, b, flags) }""",
        """(float[2,3,8] x, float[8,24] w, float[24] b, float[2,2,2,4,4] p) => (float y, float n) {
           y, n = com.microsoft.Attention <num_heads = 2, unidirectional = 1> (x, w, b, , p) }""",
        """(float[2,3,8] q, float[2,5,8] k, float[2,5,6] v, float[22] b, int32[2,5] flags)
           => (float y) {
           y = com.microsoft.MultiHeadAttention <num_heads = 2> (q, k, v, b, flags) }""",
        """(float[2,3,8] q, float[2,3,8] k, float[2,3,8] v, float[2,2,4,4] p, float[2,2,4,4] r)
           => (float y, float a, float c) {
           y, a, c = com.microsoft.MultiHeadAttention <num_heads = 2, unidirectional = 1>
               (q, k, v, , , , p, r) }""",
        """(float[2,3,8] q, float[2,5,8] k, float[2,5,8] v) => (float y) {
           y = com.microsoft.MultiHeadAttention <num_heads = 2, unidirectional = 1> (q, k, v) }""",
        """(float[2,1,8] q, float[2,2,5,4] k, float[2,2,5,4] v) => (float y) {
           y = com.microsoft.MultiHeadAttention <num_heads = 2, unidirectional = 1> (q, k, v) }""",
        """(float[2,5,8] q, float[2,3,8] k, float[2,3,8] v) => (float y) {
           y = com.microsoft.MultiHeadAttention <num_heads = 2, unidirectional = 1> (q, k, v) }""",
        """(float[2,2,8] q, float[2,4,8] k, float[2,4,8] v, float[2,2,3,4] p, float[2,2,3,4] r)
           => (float y, float a, float c) {
           y, a, c = com.microsoft.MultiHeadAttention <num_heads = 2, unidirectional = 1>
               (q, k, v, , , , p, r) }""",
        """(int32[2,5] ids, int32[2,5] flags, float[9,8] w, float[6,8] p, float[2,8] s, float[8] g,
            float[8] b) => (float y, int32 n, float sum) {
           y, n, sum = com.microsoft.EmbedLayerNormalization
               (ids, flags, w, p, s, g, b, flags) }""",
        """(float[2,5,8] x, float[8] g) => (float y) {
           y = SimplifiedLayerNormalization <epsilon = 0.01> (x, g) }""",
        """(float[2,5,8] x, float[2,5,8] s, float[8] g, float[8] b) => (float y, float sum) {
           y, , , sum = com.microsoft.SkipSimplifiedLayerNormalization <epsilon = 0.01>
               (x, s, g, b) }""",
        """(float[1,2,5,5] x, float[3,2,3,3] w, float[3] b, float[1,3,3,3] z) => (float y) {
           y = com.microsoft.FusedConv <activation = "Clip", activation_params = [-1.0, 2.0]>
               (x, w, b, z) }""",
        """(float[4,5] x, float[3,5] w, float[3] b) => (float y) {
           y = com.microsoft.FusedGemm
               <transB = 1, activation = "LeakyRelu", activation_alpha = 0.2> (x, w, b) }""",
        """(float[2,5,8] x, int64[2,5] ids, float[9,2] c, float[9,2] s) => (float y) {
           y = com.microsoft.RotaryEmbedding <interleaved = 1> (x, ids, c, s) }""",
        """(float[2,2,3,6] x, float[9,2] c, float[9,2] s) => (float y) <int64[1] start = {4}> {
           y = com.microsoft.RotaryEmbedding <num_heads = 2, rotary_embedding_dim = 4>
               (x, start, c, s) }""",
    ],
    ids=lambda text: re.search(r"[A-Z]\w+", text)[0],
)
def test_ops_of_onnx_runtime(text):
    ids = np.arange(10).reshape(2, 5) % 9
    assert_matches(parse(text, 17), lengths=[5, 2], flags=[[1] * 5, [1, 1, 0, 0, 0]], ids=ids)
