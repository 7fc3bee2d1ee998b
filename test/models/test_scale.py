"""Cost grows in proportion to nodes, weights and samples, and weights may pass 4 GB."""

import resource
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from devkit import binaries, tensors
from devkit.models import store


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


def measure(model, *flags):
    """Seconds of the processor, which other work does not add to, and the peak in MB."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    cost = binaries.measure_compile(model, Path("model.precast"), "--quiet", *flags)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), cost.peak_bytes / 1e6


@pytest.fixture(autouse=True)
def _work_in_a_folder_that_is_removed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    shutil.rmtree(tmp_path)


@pytest.fixture
def compare(record_property):
    """Checks the costs of a compile and of one ten times as large, and gives the two peaks."""

    def check(small, large):
        record_property("CPU (s)", f"{small[0]:.1f}, then {large[0]:.1f}")
        record_property("peak memory (MB)", f"{small[1]:.0f}, then {large[1]:.0f}")
        # Quadratic growth would give 100.
        assert large[0] < 20 * small[0]
        assert large[1] < 10 * small[1]
        return small[1], large[1]

    return check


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
def test_nodes(step, compare):
    compare(*(measure(LongGraph(step, count).save(Path("model.onnx"))) for count in (2000, 20_000)))


def test_samples(compare):
    few, many = store.samples("calibration"), Path("many")
    many.mkdir()
    for sample in few.glob("*.npz"):
        for copy in range(10):
            (many / f"{copy}-{sample.name}").symlink_to(sample)
    model = store.float_model("resnet50")
    first, second = compare(*(measure(model, *binaries.int8_flags(each)) for each in (few, many)))
    assert second < 1.1 * first


def save_external(nodes, inputs, constants):
    """`constants` gives each name and shape, and the blocks of its data."""
    tensors = []
    with Path("model.data").open("wb") as file:
        for name, shape, blocks in constants:
            tensor = onnx.TensorProto(name=name, dims=shape, data_type=onnx.TensorProto.FLOAT)
            tensor.data_location = onnx.TensorProto.EXTERNAL
            for key, value in {"location": "model.data", "offset": file.tell()}.items():
                tensor.external_data.add(key=key, value=str(value))
            tensors.append(tensor)
            file.writelines(block.data for block in blocks)
    graph = helper.make_graph(nodes, "large", inputs, [onnx.ValueInfoProto(name="y")], tensors)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)]), "model.onnx")
    return Path("model.onnx")


WIDTH = 4096
X = np.random.default_rng(0).standard_normal((1, WIDTH), np.float32)


def save_layers(count):
    """Each takes 64 MiB. Gives the model, and what NumPy computes from X."""
    base = np.random.default_rng(1).standard_normal((WIDTH, WIDTH), np.float32) / WIDTH**0.5
    names = ["x", *(f"t{index}" for index in range(1, count)), "y"]
    nodes, y = [], X
    for index in range(count):
        nodes.append(helper.make_node("MatMul", [names[index], f"w{index}"], [names[index + 1]]))
        y = np.roll(y, -index) @ base
    constants = ((f"w{i}", base.shape, [np.roll(base, i, axis=0)]) for i in range(count))
    x = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, X.shape)
    return save_external(nodes, [x], constants), y


def test_weights(compare):
    small = measure(save_layers(7)[0])
    model, expected = save_layers(70)
    compare(small, measure(model))
    assert Path("model.weights").stat().st_size > 2**32
    assert tensors.sqnr_db(expected, binaries.run(Path("model.precast"), {"x": X})["y"]) > 80


def test_one_tensor_of_over_4_gb():
    rows, block = 2**18 + 1024, np.arange(1024, dtype=np.float32)[:, None] + X
    table = "table", (rows, WIDTH), (block + np.float32(first) for first in range(0, rows, 1024))
    ids = helper.make_tensor_value_info("ids", onnx.TensorProto.INT64, [3])
    model = save_external([helper.make_node("Gather", ["table", "ids"], ["y"])], [ids], [table])
    picked = np.array([5, 2**17 + 9, rows - 1])
    actual = binaries.run(binaries.compile_model(model, Path("model.precast")), {"ids": picked})
    expected = block[picked % 1024] + np.float32(picked // 1024 * 1024)[:, None]
    np.testing.assert_array_equal(actual["y"], expected)
