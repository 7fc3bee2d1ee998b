"""Writes small .pt2 archives without PyTorch, in version 8 of its schema."""

import json
import zipfile
from pathlib import Path

import numpy as np

FLOAT32 = 7


def tensor(name):
    return {"as_tensor": {"name": name}}


def symbol(name):
    return f"Symbol('{name}', integer=True)"


def _size(value):
    return {"as_expr": {"expr_str": value}} if isinstance(value, str) else {"as_int": int(value)}


def _metadata(shape, strides=(), offset=0):
    return {
        "dtype": FLOAT32,
        "sizes": [_size(extent) for extent in shape],
        "strides": [_size(stride) for stride in strides],
        "storage_offset": _size(offset),
    }


class Archive:
    """A program of float32 tensors. An extent is a number, or SymPy's text for it."""

    def __init__(self):
        self.graph = {"nodes": [], "tensor_values": {}, "sym_int_values": {}}
        self.signature = {"input_specs": [], "output_specs": []}
        self.program = {
            "graph_module": {"graph": self.graph, "signature": self.signature},
            "range_constraints": {},
            "guards_code": [],
            "schema_version": {"major": 8, "minor": 0},
        }
        self.weights, self.storages = {}, {}

    def input(self, name, *shape):
        self.graph["tensor_values"][name] = _metadata(shape)
        self.signature["input_specs"].append({"user_input": {"arg": tensor(name)}})
        return tensor(name)

    def int_input(self, name, least, greatest):
        argument = {"as_sym_int": {"as_name": name}}
        self.graph["sym_int_values"][name] = _size(symbol(f"s{name}"))
        self.program["range_constraints"][f"s{name}"] = {"min_val": least, "max_val": greatest}
        self.signature["input_specs"].append({"user_input": {"arg": argument}})
        return argument

    def fixed_input(self, name, value):
        spec = {"name": name, "value": {f"as_{type(value).__name__}": value}}
        self.signature["input_specs"].append({"constant_input": spec})

    def weight(self, name, storage, shape, strides, offset=0):
        self.storages[name] = np.asarray(storage, "<f4").tobytes()
        metadata = self.graph["tensor_values"][name] = _metadata(shape, strides, offset)
        self.weights[name] = {"path_name": name, "use_pickle": False, "tensor_meta": metadata}
        spec = {"arg": {"name": name}, "parameter_name": name}
        self.signature["input_specs"].append({"parameter": spec})
        return tensor(name)

    def op(self, target, name, shape, arguments):
        self.graph["tensor_values"][name] = _metadata(shape)
        inputs = [{"name": key, "arg": value} for key, value in arguments.items()]
        node = {"target": f"torch.ops.aten.{target}", "name": name, "inputs": inputs}
        self.graph["nodes"].append(node | {"outputs": [tensor(name)]})
        return tensor(name)

    def output(self, argument):
        self.signature["output_specs"].append({"user_output": {"arg": argument}})

    def save(self, compression=zipfile.ZIP_STORED):
        entries = {
            "byteorder": "little",
            "models/model.json": json.dumps(self.program),
            "data/weights/model_weights_config.json": json.dumps({"config": self.weights}),
            "data/constants/model_constants_config.json": json.dumps({"config": {}}),
            **{f"data/weights/{name}": data for name, data in self.storages.items()},
        }
        with zipfile.ZipFile("model.pt2", "w", compression) as archive:
            for name, data in entries.items():
                archive.writestr(f"model/{name}", data)
        return Path("model.pt2")
