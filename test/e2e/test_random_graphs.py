"""Random graphs give the same results on `host`, on `portable` and in ONNX Runtime.

A test's name ends in its seed. `--graphs COUNT --first-seed SEED` runs other seeds.
"""

import re
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import checks
import error_bounds
from devkit import binaries, onnx_runtime, tensors
from random_graphs import RandomGraph

# What may give floats in a program that computes only on integers.
MOVES_OR_CONVERTS = {"constant", "dequantize", "reshape", "transpose", "slice", "concat", "gather"}


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        first = metafunc.config.getoption("--first-seed")
        metafunc.parametrize("seed", range(first, first + metafunc.config.getoption("--graphs")))


def run(target, model, samples, *flags, threads=1):
    program = checks.compile_for(target, model, *flags)
    return binaries.run_each(program, samples, "--threads", threads)


def run_portable(model, samples, *flags):
    """The outputs, and whether all arithmetic was on integers."""
    command = [binaries.PRECAST, "compile", model, "-o", "portable.precast", "--target", "portable"]
    result = checks.invoke(*command, *flags, "--print-ir-after", "partition")
    assert result.returncode == 0, result.stderr
    ops = re.findall(r"= graph\.(\w+).*tensor<(\S+).* loc", result.stdout)
    assert ops
    float_ops = [name for name, result_type in ops if result_type.endswith("f32>")]
    outputs = binaries.run_each(Path("portable.precast"), samples)
    return outputs, set(float_ops) <= MOVES_OR_CONVERTS


def with_nan_and_infinities(sample, graph):
    """For each such value, a copy of `sample` with it in one place."""
    for special in (np.nan, np.inf, -np.inf):
        name = graph.pick(list(sample))
        array = np.array(sample[name])
        array.flat[graph.between(0, array.size - 1)] = special
        yield sample | {name: array}


def check_float(model, samples, graph):
    expected = checks.expected_outputs(model, samples)
    bounds = error_bounds.float_bounds(model, samples, expected)
    classes = []
    with_specials = [*samples, *with_nan_and_infinities(samples[0], graph)]
    for target in ["portable", "host", *(["x86-64"] if graph.chance(0.2) else [])]:
        actual = run(target, model, with_specials, threads=graph.pick(checks.THREAD_COUNTS))
        ordinary = {name: each[: len(samples)] for name, each in actual.items()}
        error_bounds.assert_within(ordinary, expected, bounds, target)
        # ONNX Runtime drops a NaN in some ops, so here the portable kernels are the oracle.
        classes.append({name: np.where(np.isfinite(x), 0, x) for name, x in actual.items()})
        for name, wanted in classes[0].items():
            np.testing.assert_array_equal(classes[-1][name], wanted, err_msg=f"{target} {name}")


def check_w8a8(model, samples, graph):
    flags = checks.calibration_flags(samples)
    portable, is_integer = run_portable(model, samples, *flags)
    host = run("host", model, samples, *flags, threads=graph.pick(checks.THREAD_COUNTS))
    if is_integer:
        checks.assert_same_bits(host, portable, "host against portable")
    expected = checks.expected_outputs(model, samples)
    for name, bound in error_bounds.int8_bounds(model, samples, expected).items():
        for target, actual in [("portable", portable), ("host", host)]:
            error = error_bounds.root_mean_square(actual[name] - expected[name])
            assert error <= bound, f"{target} {name}"


def write_qdq(model, samples, graph):
    # Imported here, since it must follow devkit's import of ONNX Runtime.
    from onnxruntime import quantization

    class Reader(quantization.CalibrationDataReader):
        remaining = iter(samples)

        def get_next(self):
            return next(self.remaining, None)

    types = quantization.QuantType
    quantization.quantize_static(
        model,
        "qdq.onnx",
        Reader(),
        per_channel=graph.chance(0.6),
        activation_type=graph.pick([types.QUInt8, types.QUInt8, types.QInt8, types.QUInt16]),
        weight_type=types.QInt8,
    )
    return Path("qdq.onnx")


def activation_quantizers(model):
    constants = {tensor.name for tensor in model.graph.initializer}
    nodes = [node for node in model.graph.node if node.op_type == "QuantizeLinear"]
    return [node for node in nodes if node.input[0] not in constants]


def assert_each_step_rounds_to_nearest(qdq, samples, actual, label):
    """ONNX Runtime computes each step from our integers, so that no rounding carries on."""
    model = onnx.load(qdq)
    graph, quantizers = model.graph, activation_quantizers(model)
    results = [value.name for value in graph.output]
    for node in quantizers:
        stored = actual[node.output[0]]
        stored_type = helper.np_dtype_to_tensor_dtype(stored.dtype)
        graph.input.append(helper.make_tensor_value_info(node.output[0], stored_type, None))
        graph.output.add(name=f"{node.output[0]} real")
        graph.node.append(helper.make_node("Identity", node.input[:1], [graph.output[-1].name]))
        graph.node.remove(node)
    onnx.save(model, "steps.onnx")
    given = [
        sample | {node.output[0]: np.asarray(actual[node.output[0]][index]) for node in quantizers}
        for index, sample in enumerate(samples)
    ]
    expected = onnx_runtime.run_each(Path("steps.onnx"), given, optimize=False)

    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in quantizers:
        name, (scale, zero_point) = node.output[0], (constants[each] for each in node.input[1:])
        limits = np.iinfo(zero_point.dtype)
        steps = np.float64(expected[f"{name} real"]) / scale + zero_point
        np.testing.assert_allclose(
            actual[name],
            steps.clip(limits.min, limits.max),
            rtol=0,
            atol=0.5 + 1e-5 * (limits.max - limits.min),
            err_msg=f"{label} {name}",
        )
    checks.assert_close(*({name: each[name] for name in results} for each in (actual, expected)))


def check_qdq(model, samples, graph):
    qdq = write_qdq(model, samples, graph)
    tapped = onnx.load(qdq)
    for node in activation_quantizers(tapped):
        tapped.graph.output.add(name=node.output[0])
    onnx.save(tapped, "tapped.onnx")
    portable, is_integer = run_portable("tapped.onnx", samples)
    assert_each_step_rounds_to_nearest(qdq, samples, portable, "portable")
    if is_integer:
        # Without the taps, so that ops fuse.
        host = run("host", qdq, samples, threads=graph.pick(checks.THREAD_COUNTS))
        checks.assert_same_bits(host, {name: portable[name] for name in host}, "host")
    else:
        assert_each_step_rounds_to_nearest(
            qdq, samples, run("host", "tapped.onnx", samples), "host"
        )


def test_random_graph(seed, tmp_path):
    check = {3: check_qdq, 5: check_w8a8, 7: check_qdq}.get(seed % 10, check_float)
    graph = RandomGraph(seed, favors_integers=check is not check_float)
    model, samples = graph.save(), graph.samples(2)
    tensors.save(Path("inputs.npz"), samples[0])
    print(f"seed {seed}, {check.__name__}: the model and its inputs are in {tmp_path}")
    check(model, samples, graph)
    # A long run keeps only its failures.
    shutil.rmtree(tmp_path)


@pytest.mark.parametrize("fault", [1e-4, np.nan, np.inf])
def test_the_bounds_catch_one_wrong_element(fault):
    graph = RandomGraph(0)
    model, samples = graph.save(), graph.samples(1)
    expected = checks.expected_outputs(model, samples)
    bounds = error_bounds.float_bounds(model, samples, expected)
    name = next(iter(expected))
    wrong = expected[name].copy()
    wrong.flat[0] += fault * np.abs(wrong).max()
    with pytest.raises(AssertionError, match="1 of"):
        error_bounds.assert_within(expected | {name: wrong}, expected, bounds, "")
