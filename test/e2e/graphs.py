"""Builds small seeded ONNX models, and inputs for them."""

import math
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

CUSTOM_DOMAIN = "com.example"


class Graph:
    """A model under construction. Values are passed around by name."""

    def __init__(self, seed=0, opset=20):
        self.random = np.random.default_rng(seed)
        self.opset = opset
        self._nodes, self._inputs, self._constants, self._outputs = [], [], [], []
        self._input_shapes = {}

    def input(self, *shape, name=None, declared_shape=None, dtype=np.float32):
        name = name or "xyzw"[len(self._inputs)]
        declared = declared_shape or shape
        element_type = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, element_type, declared))
        self._input_shapes[name] = shape
        return name

    def constant(self, values, dtype=np.float32):
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def ints(self, *values):
        return self.constant(values, np.int64)

    def normal(self, *shape, deviation=1.0):
        return self.constant(self.random.normal(0, deviation, shape))

    def positive(self, *shape):
        return self.constant(self.random.uniform(0.5, 1.5, shape))

    def op(self, op_type, *operands, results=1, name=None, **attributes):
        name = name or f"{op_type}{len(self._nodes)}"
        outputs = [f"{name}:{index}" for index in range(results)]
        self._nodes.append(helper.make_node(op_type, operands, outputs, name, **attributes))
        return outputs[0] if results == 1 else outputs

    def conv(self, x, channels, kernel=(3, 3), *, bias=True, group=1, **attributes):
        """Weights are scaled so that the output is about as large as the input."""
        filter_shape = (self.shape(x)[1] // group, *kernel)
        operands = [self.normal(channels, *filter_shape, deviation=math.prod(filter_shape) ** -0.5)]
        if bias:
            operands.append(self.normal(channels, deviation=0.3))
        return self.op("Conv", x, *operands, kernel_shape=kernel, group=group, **attributes)

    def same_conv(self, x, channels, size=3, **attributes):
        return self.conv(x, channels, (size, size), pads=[size // 2] * 4, **attributes)

    def batch_norm(self, x, **attributes):
        channels = self.shape(x)[1]
        scale, variance = self.positive(channels), self.positive(channels)
        shift, mean = self.normal(channels, deviation=0.3), self.normal(channels, deviation=0.3)
        return self.op("BatchNormalization", x, scale, shift, mean, variance, **attributes)

    def relu6(self, x):
        return self.op("Clip", x, self.constant(0), self.constant(6))

    def linear(self, x, features):
        depth = self.shape(x)[1]
        weights = self.normal(features, depth, deviation=depth**-0.5)
        return self.op("Gemm", x, weights, self.normal(features, deviation=0.3), transB=1)

    def shape(self, value):
        return [extent.dim_value for extent in self._type(value).tensor_type.shape.dim]

    def output(self, value, name=None, like=None):
        """`like` is a value of the same type, for results whose type ONNX cannot infer."""
        value_type = self._type(like or value)
        if name:
            value = self._rename(value, name)
        self._outputs.append(helper.make_value_info(value, value_type))
        return self

    def samples(self, count):
        """Fresh inputs on every call."""
        return [
            {
                name: self.random.standard_normal(shape, np.float32)
                for name, shape in self._input_shapes.items()
            }
            for _ in range(count)
        ]

    def save(self, path="model.onnx", **options):
        onnx.save(self._model(), path, **options)
        return Path(path)

    def _rename(self, value, name):
        for node in self._nodes:
            for names in (node.input, node.output):
                names[:] = [name if old == value else old for old in names]
        return name

    def _type(self, value):
        graph = onnx.shape_inference.infer_shapes(self._model(), data_prop=True).graph
        return next(
            v.type for v in (*graph.input, *graph.output, *graph.value_info) if v.name == value
        )

    def _model(self):
        graph = helper.make_graph(self._nodes, "test", self._inputs, self._outputs, self._constants)
        opsets = [helper.make_opsetid("", self.opset)]
        if any(node.domain == CUSTOM_DOMAIN for node in self._nodes):
            opsets.append(helper.make_opsetid(CUSTOM_DOMAIN, 1))
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def graph_of(build, *, seed=0, opset=20):
    """The graph whose outputs are the value, or list of values, that `build` returns."""
    graph = Graph(seed, opset)
    results = build(graph)
    for result in [results] if isinstance(results, str) else results:
        graph.output(result)
    return graph
