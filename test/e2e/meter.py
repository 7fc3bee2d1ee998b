"""Shows which values the compiler reads from samples."""

from pathlib import Path

import numpy as np
import onnx
import pytest

from checks import assert_refused, compare, compile_for
from devkit import binaries, tensors
from graphs import Graph

ROWS = np.random.default_rng(0).standard_normal((6, 3, 4, 5), np.float32)


class Meter:
    """Shows what was read: its program gives its inputs, and its model a constant for each."""

    def __init__(self, **constants):
        self.constants = constants
        model, echo = Graph(), Graph()
        for name, values in constants.items():
            for graph in (model, echo):
                graph.input(*values.shape, name=name, dtype=values.dtype)
            model.output(model.op("Identity", model.constant(values)), f"{name}_out")
            echo.output(echo.op("Cast", name, to=onnx.TensorProto.FLOAT), f"{name}_out")
        self.files = model.save(), compile_for("portable", echo.save("echo.onnx"))

    def assert_reads(self, path, *flags, **stacks):
        report = compare(*self.files, path, *flags)
        for output, (name, constant) in zip(report["outputs"], self.constants.items(), strict=True):
            stack = np.reshape(stacks[name], (-1, *constant.shape))
            assert report["samples"] == len(stack)
            expected = tensors.sqnr_db(np.broadcast_to(constant, stack.shape), stack)
            assert float(output["sqnr_db"]) == pytest.approx(expected, abs=1e-4)

    def assert_refuses(self, path, *flags, mentions):
        command = [binaries.PRECAST, "compare", *self.files, "--inputs", path, *flags]
        assert_refused(*command, mentions=mentions)


def write_each(suffix, write, rows=ROWS, folder="samples"):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for index, row in enumerate(rows):
        write(f"{folder}/{index}{suffix}", row)
    return folder
