"""Each op computes in every plain element type that its schema allows.

One node test of each op is retyped and run on `portable`. `--every-case` takes them all, on both
targets.
"""

import subprocess
from collections import defaultdict

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator

from devkit import binaries, onnx_runtime
from devkit.conformance import cases, formulas, lists, retyping

FAILING = lists.read(lists.REFUSALS).keys() | lists.read(lists.DISPUTED).keys()
# A subgraph declares its own types.
WITH_SUBGRAPHS = {"If", "Loop", "Scan"}
TRUNCATING = {"GridSample", "ReduceLogSumExp"}
# For these, computing in float32 would change the meaning.
KEEPING_SHORT_FLOATS = {"BitCast", "QuantizeLinear"}
INTEGERS = [name for name in retyping.PLAIN_TYPES if "int" in name]
# For these cases and types, neither ONNX's evaluator nor ONNX Runtime is an oracle.
UNCHECKED = {
    # The evaluator fails the case itself.
    "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True": ["double"],
    # It computes the weights in float32.
    "test_resize_downsample_sizes_cubic": ["double"],
    "test_resize_upsample_sizes_cubic": ["double"],
    # The same, and one result is 8.5 but for rounding.
    "test_resize_downsample_sizes_cubic_antialias": ["double", *INTEGERS],
    # It divides in float32, and not in the type of the scale.
    "test_quantizelinear_int16": ["bfloat16"],
    # It pads a mask of integers with minus infinity, which they cannot hold.
    "test_attention_4d_diff_heads_mask4d_padded_kv": INTEGERS,
}
# A unit in the last place, or for the wide types the error of a short sum.
PRECISION = {"float16": 2.0**-10, "bfloat16": 2.0**-7, "float32": 1e-5, "float64": 1e-12}


def pytest_generate_tests(metafunc):
    by_op = defaultdict(list)
    for case in cases.counted():
        if case.name not in FAILING and "_expanded" not in case.name:
            by_op[case.op_type].append(case)
    chosen = []
    for op in sorted(by_op.keys() - WITH_SUBGRAPHS):
        every = metafunc.config.getoption("--every-case")
        chosen += by_op[op] if every else [min(by_op[op], key=lambda case: len(case.name))]
    metafunc.parametrize("case", chosen, ids=lambda case: case.name.removeprefix("test_"))


def is_short(array):
    return retyping.is_float(array.dtype) and array.itemsize == 2


def result_types(variant):
    model, _ = retyping.declare(variant.model, variant.inputs)
    outputs = onnx.shape_inference.infer_shapes(model).graph.output
    return [onnx.helper.tensor_dtype_to_np_dtype(v.type.tensor_type.elem_type) for v in outputs]


def oracles(variant, path):
    """What ONNX's evaluator gives, and then ONNX Runtime. Each has gaps, and narrows some types."""
    (node,) = variant.model.graph.node
    if variant.type_name == "double" and node.op_type in formulas.BY_OP:
        attributes = {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}
        yield {node.output[0]: formulas.BY_OP[node.op_type](*variant.inputs.values(), **attributes)}
        return
    # Short floats are defined to compute in float32, and to round once.
    wide = {name: np.float32(x) if is_short(x) else x for name, x in variant.inputs.items()}
    is_kept = node.op_type in KEEPING_SHORT_FLOATS
    model, inputs = retyping.declare(variant.model, variant.inputs if is_kept else wide)
    inputs = {name: np.asarray(array) for name, array in inputs.items()}
    onnx.save(model, path)
    names = [output.name for output in model.graph.output]
    for start in (lambda: ReferenceEvaluator(model), lambda: onnx_runtime.open_session(path)):
        try:
            with np.errstate(all="ignore"):
                results = start().run(None, inputs)
                typed = zip(names, results, result_types(variant), strict=True)
                outputs = {name: np.asarray(x).astype(dtype) for name, x, dtype in typed}
        except Exception:
            continue
        yield outputs


def matches(actual, expected, variant):
    if actual.shape != expected.shape or not retyping.is_float(expected.dtype):
        return np.array_equal(actual, expected)
    # A result is only as precise as its operands, where their types differ.
    floats = [x for x in (expected, *variant.inputs.values()) if retyping.is_float(x.dtype)]
    precision = max(PRECISION[x.dtype.name] for x in floats if x is expected or not is_short(x))
    wanted = np.float64(expected)
    largest = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
    # Before it is rounded, a short float has the error of a float32.
    floor = min(precision, PRECISION["float32"]) * largest
    return np.allclose(np.float64(actual), wanted, rtol=precision, atol=floor, equal_nan=True)


def is_truncated(actual, variant):
    """Whether integers are a real result, truncated. A nearly whole one may fall either way."""
    if variant.model.graph.node[0].op_type not in TRUNCATING or actual.dtype.kind not in "iu":
        return False
    first = next(iter(variant.inputs))
    model, reals = retyping.declare(
        variant.model, {**variant.inputs, first: np.float64(variant.inputs[first])}
    )
    (real,) = ReferenceEvaluator(model).run(None, reals)
    limits, error = np.iinfo(actual.dtype), PRECISION["float32"] * np.abs(real).max()
    low, high = (np.trunc(real + each).clip(limits.min, limits.max) for each in (-error, error))
    return ((low <= actual) & (actual <= high)).all()


def run_together(variants, expected, target, folder):
    """The outputs of each variant, or the compiler's message."""
    model, inputs = retyping.join(variants, expected)
    onnx.save(model, folder / "model.onnx")
    command = [binaries.PRECAST, "compile", "model.onnx", "-o", "model.precast", "--target", target]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert result.returncode in (0, 1), result.stderr
    if result.returncode:
        return result.stderr.strip().split('": ', 1)[-1]
    actual = binaries.run(folder / "model.precast", inputs)
    return [
        {name: actual[f"{i}/{name} result"] for name in each} for i, each in enumerate(expected)
    ]


def test_types(case, tmp_path, request):
    model, inputs, original = case.load()
    if len(model.graph.node) != 1:
        pytest.skip("the case has several nodes")
    oracle = tmp_path / "oracle.onnx"
    pairs = [(each, next(oracles(each, oracle), None)) for each in retyping.variants(model, inputs)]
    pairs = [(variant, expected) for variant, expected in pairs if expected is not None]
    pairs = [(v, e) for v, e in pairs if v.type_name not in UNCHECKED.get(case.name, [])]
    # ONNX does not say what integer an infinity or a NaN becomes.
    if not all(np.isfinite(x).all() for x in original.values()):
        pairs = [(v, e) for v, e in pairs if all(x.dtype.kind not in "iu" for x in e.values())]
    if not pairs:
        pytest.skip("no other type has an oracle")
    variants, expected = zip(*pairs, strict=True)

    wrong, refused = [], {}
    for target in (
        ["portable", "host"] if request.config.getoption("--every-case") else ["portable"]
    ):
        outcomes = run_together(variants, expected, target, tmp_path)
        if isinstance(outcomes, str):
            alone = [run_together([v], [e], target, tmp_path) for v, e in pairs]
            outcomes = [each if isinstance(each, str) else each[0] for each in alone]
        for (variant, first), actual in zip(pairs, outcomes, strict=True):
            key = f"{case.op_type} {variant.parameter}={variant.type_name}"

            def agrees(wanted, actual=actual, variant=variant):
                return all(
                    matches(actual[name], wanted[name], variant)
                    or is_truncated(actual[name], variant)
                    for name in wanted
                )

            if isinstance(actual, str):
                refused[key] = actual
            elif not (agrees(first) or any(map(agrees, oracles(variant, oracle)))):
                wrong.append(f"{key} on {target}")
    assert not wrong
    assert not refused
