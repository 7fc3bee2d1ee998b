"""How far a correct result may lie from ONNX Runtime's, given how a graph amplifies errors.

The graph runs several times with noise added wherever an implementation would round. The spread
of each output element is then the unit in which its error is measured.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from devkit import onnx_runtime
from random_graphs import Rounding, rounding_of

TRIALS = 6


def _with_noise(model, size, rounding_of, disturbs_inputs):
    """A copy of `model` with an input of noise for each disturbed value, and those inputs."""
    noisy = onnx.shape_inference.infer_shapes(model, data_prop=True)
    graph = noisy.graph
    types = {v.name: v.type.tensor_type for v in (*graph.input, *graph.value_info, *graph.output)}
    graph.initializer.append(numpy_helper.from_array(np.float32(size), "noise size"))
    nodes, shapes, renamed = [], {}, {}

    def add(op_type, *operands, name=None, **attributes):
        name = name or f"noise{len(nodes)}"
        nodes.append(helper.make_node(op_type, operands, [name], **attributes))
        return name

    def disturb(clean, name, like, rounding, operands):
        scale = add("Abs", clean)
        if rounding is Rounding.ABSOLUTE:
            values = [clean, *operands]
            scale = add("Max", *(add("ReduceMax", add("Abs", v), keepdims=0) for v in values))
        noise = f"{name} noise"
        shapes[noise] = [extent.dim_value for extent in types[like].shape.dim]
        add("Add", clean, add("Mul", add("Mul", scale, "noise size"), noise), name=name)

    for value in graph.input if disturbs_inputs else []:
        renamed[value.name] = f"{value.name} disturbed"
        disturb(value.name, renamed[value.name], value.name, Rounding.ABSOLUTE, [])
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
        nodes.append(node)
        rounding, name = rounding_of(node.op_type), node.output[0]
        if rounding is not Rounding.NONE and types[name].elem_type == onnx.TensorProto.FLOAT:
            node.output[0] = f"{name} clean"
            disturb(node.output[0], name, name, rounding, node.input[:1])
    inputs = [
        helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, s) for n, s in shapes.items()
    ]
    graph = helper.make_graph(
        nodes, "noisy", [*graph.input, *inputs], graph.output, graph.initializer
    )
    return helper.make_model(graph, opset_imports=model.opset_import, ir_version=10), shapes


def _measure_spread(path, samples, expected, *noise):
    noisy, shapes = _with_noise(onnx.load(path), *noise)
    onnx.save(noisy, "noisy.onnx")
    random = np.random.default_rng(0)
    trials = [
        sample | {name: random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
        for _ in range(TRIALS)
        for sample in samples
    ]
    results = onnx_runtime.run_each(Path("noisy.onnx"), trials, optimize=False)
    return {
        name: np.abs(results[name].reshape(TRIALS, *wanted.shape) - np.float64(wanted)).max(axis=0)
        for name, wanted in expected.items()
    }


def float_bounds(path, samples, expected):
    """For each element: 16 times what two units in the last place of each op can move it."""
    spread = _measure_spread(path, samples, expected, 2.0**-22, rounding_of, False)
    return {name: 16 * each + 2.0**-22 * np.abs(expected[name]) for name, each in spread.items()}


def int8_bounds(path, samples, expected):
    """For each tensor's root mean square error: what a step of 8 bits at each op can cause."""
    spread = _measure_spread(path, samples, expected, 2.0**-8, lambda _: Rounding.ABSOLUTE, True)
    return {name: root_mean_square(each) for name, each in spread.items()}


def root_mean_square(values):
    return float(np.sqrt(np.mean(np.square(values, dtype=np.float64))))


def assert_within(actual, expected, bounds, label):
    assert actual.keys() == expected.keys(), label
    for name, wanted in expected.items():
        found = actual[name]
        assert (found.shape, found.dtype) == (wanted.shape, wanted.dtype), f"{label} {name}"
        # Written so that a NaN on one side only is out of bounds.
        is_same = (found == wanted) | (np.isnan(found) & np.isnan(wanted))
        is_near = np.isfinite(wanted) & (np.abs(found - np.float64(wanted)) <= bounds[name])
        wrong = np.argwhere(~(is_same | is_near))
        if len(wrong):
            at = tuple(wrong[0].tolist())
            raise AssertionError(
                f"{label} {name}: {len(wrong)} of {wanted.size} are wrong; at {at}, expected "
                f"{wanted[at]} within {bounds[name][at]:.2g}, found {found[at]}"
            )
