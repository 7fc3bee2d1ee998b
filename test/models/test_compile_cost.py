"""A large network compiles quickly and in little memory, and a long one in linear time."""

import resource

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from devkit import binaries
from devkit.bench.requirements import COMPILE_BUDGET, COMPILE_BUDGET_MODEL
from devkit.models import hub, store


@pytest.mark.parametrize("precision", ["fp32", "int8"])
@pytest.mark.parametrize("name", [COMPILE_BUDGET_MODEL])
def test_compile_cost(name, precision, int8, tmp_path, record_property):
    flags = int8 if precision == "int8" else []
    cost = binaries.measure_compile(store.float_model(name), tmp_path / "model.precast", *flags)
    record_property("time (s)", cost.seconds)
    record_property("peak memory (MB)", cost.peak_bytes / 1e6)
    assert cost.seconds < COMPILE_BUDGET.seconds
    assert cost.peak_bytes < COMPILE_BUDGET.peak_bytes


def test_calibration_memory_does_not_grow_with_samples(tmp_path, record_property):
    few, many = store.samples("calibration"), tmp_path / "many"
    many.mkdir()
    for sample in few.glob("*.npz"):
        for copy in range(10):
            (many / f"{copy}-{sample.name}").symlink_to(sample)
    model, program = store.float_model("resnet50"), tmp_path / "model.precast"
    costs = [binaries.measure_compile(model, program, *binaries.int8_flags(s)) for s in (few, many)]
    for count, cost in zip((64, 640), costs, strict=True):
        record_property(f"time with {count} (s)", cost.seconds)
        record_property(f"peak memory with {count} (MB)", cost.peak_bytes / 1e6)
    assert costs[1].peak_bytes < 1.1 * costs[0].peak_bytes


@pytest.mark.parametrize("file", [hub.MODEL_FILE, *hub.PT2_FILES])
def test_vit_base_needs_under_twice_its_size(file, tmp_path, record_property):
    folder = hub.fetch("vit_base")
    cost = binaries.measure_compile(folder / file, tmp_path / "model.precast")
    (tmp_path / "model.weights").unlink()
    record_property("time (s)", cost.seconds)
    record_property("peak memory (MB)", cost.peak_bytes / 1e6)
    assert cost.seconds < 60
    assert cost.peak_bytes < 2 * sum(path.stat().st_size for path in folder.glob(f"{file}*"))


class LongGraph:
    """Grows by one `step` at a time, from an input x of [1, 4, 6, 6]."""

    def __init__(self, step, length):
        self.nodes, self.constants, self.ends = [], [], []
        self.random = np.random.default_rng(0)
        y, index = "x", 0
        while len(self.nodes) < length:
            y, index = step(self, y, index), index + 1
        self.result = self.op("Concat", y, *self.ends, axis=1)

    def op(self, op_type, *operands, **attributes):
        self.nodes.append(
            helper.make_node(op_type, operands, [f"t{len(self.nodes)}"], **attributes)
        )
        return self.nodes[-1].output[0]

    def constant(self, values):
        self.constants.append(numpy_helper.from_array(values, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def normal(self, *shape):
        return self.constant(self.random.standard_normal(shape, np.float32))

    def save(self, path):
        x = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [1, 4, 6, 6])
        y = onnx.ValueInfoProto(name=self.result)
        graph = helper.make_graph(self.nodes, "long", [x], [y], self.constants)
        onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)]), path)
        return path


def pointwise(g, x, index):
    return g.op("Tanh", g.op("Mul", g.op("Add", x, g.normal(4, 1, 1)), g.normal(6)))


def residual_blocks(g, x, index):
    width = 3 + index % 7
    y = g.op("Relu", g.op("Conv", x, g.normal(width, 4, 3, 3), pads=[1] * 4))
    return g.op("Add", x, g.op("Conv", y, g.normal(4, width, 1, 1)))


def transposes(g, x, index):
    return g.op("Sigmoid", g.op("Transpose", x, perm=[0, 1, 3, 2]))


def fan_out_and_in(g, x, index):
    g.ends.append(g.op("Mul", x, g.normal(1)))
    return x


def shape_arithmetic(g, x, index):
    order = g.constant(np.int64([0, 1, 3, 2]))
    shape = g.op("Gather", g.op("Shape", x), order)
    return g.op("Reshape", x, g.op("Mul", shape, g.constant(np.int64(1))))


def alternating_backends(g, x, index):
    return g.op("CumSum", g.op("Relu", x), g.constant(np.int64(2)))


def scales_that_fold(g, x, index):
    x = x if index else g.op("Conv", x, g.normal(4, 4, 1, 1))
    return g.op("Add", g.op("Mul", x, g.constant(np.float32(1.0001))), g.normal(4, 1, 1))


def transposes_that_cancel(g, x, index):
    return g.op("Transpose", x, perm=[0, 1, 3, 2])


def shared_transposed_input(g, x, index):
    x = x if index else g.op("Conv", x, g.normal(4, 4, 1, 1))
    return g.op("Add", g.op("Tanh", x), "x")


def processor_seconds(model):
    """Unlike the time on the clock, this does not depend on what else the machine is doing."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    binaries.compile_model(model, model.with_suffix(".precast"))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@pytest.mark.parametrize(
    "step",
    [
        pointwise,
        residual_blocks,
        transposes,
        fan_out_and_in,
        shape_arithmetic,
        alternating_backends,
        scales_that_fold,
        transposes_that_cancel,
        shared_transposed_input,
    ],
)
def test_compile_time_grows_in_step_with_length(step, tmp_path, record_property):
    seconds = {}
    for length in (2_500, 20_000):
        seconds[length] = processor_seconds(LongGraph(step, length).save(tmp_path / "model.onnx"))
        record_property(f"{length} nodes (CPU s)", seconds[length])
    # Linear growth gives 8 times as much, and quadratic 64.
    assert seconds[20_000] < 20 * seconds[2_500]
