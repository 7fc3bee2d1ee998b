"""Qualcomm's HTP compiler and its x86 emulator, by way of their plug-in for ONNX Runtime."""

import functools
import importlib.util
import json
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from devkit import binaries, tensors
from devkit.demo import model_file
from devkit.onnx_runtime import onnxruntime
from devkit.tensors import Tensors

ABSENT = "Qualcomm's libraries are not installed: pip install onnxruntime-qnn"

# QNN's number for the SoC, and the version of its HTP.
SOCS = {"SM8350": (30, 68), "SM8450": (36, 69), "SM8650": (57, 75), "SM8850": (87, 81)}

_PROVIDER = "QNNExecutionProvider"
_LOG_ERRORS_ONLY = 3


@dataclass(frozen=True)
class Node:
    """A node of the graph that the plug-in gave to QNN."""

    type: str
    is_float: bool


def find_libraries() -> Path | None:
    spec = importlib.util.find_spec("onnxruntime_qnn")
    return Path(spec.origin).parent if spec and spec.origin else None


@functools.cache
def why_no_htp_driver() -> str | None:
    """The driver needs the libraries, and a build that had ONNX Runtime's C header."""
    if not find_libraries():
        return ABSENT
    with tempfile.TemporaryDirectory() as scratch:
        flags = ["--delegate", "qnn", "--qnn-context", "--qnn-libs", scratch]
        command = [binaries.PRECAST, "compile", model_file.PATH, "-o", Path(scratch, "m"), *flags]
        error = subprocess.run(
            [str(each) for each in command], capture_output=True, text=True
        ).stderr
    return "this build has no htp driver" if "no htp driver" in error else None


class Emulator:
    """An ONNX model that the HTP takes whole. One that it does not is an exception."""

    def __init__(self, model: Path, soc: str = "SM8650") -> None:
        number, architecture = SOCS[soc]
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _LOG_ERRORS_ONLY
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
        with tempfile.TemporaryDirectory() as graphs:
            settings = {
                "backend_path": str(_get_libraries() / "libQnnHtp.so"),
                "soc_model": str(number),
                "htp_arch": str(architecture),
                "offload_graph_io_quantization": "0",
                "dump_json_qnn_graph": "1",
                "json_qnn_graph_dir": graphs,
            }
            options.add_provider_for_devices(_get_devices(), settings)
            self._session = onnxruntime.InferenceSession(str(model), options, enable_fallback=0)
            dumps = [json.loads(path.read_text()) for path in Path(graphs).glob("*.json")]
        self.graphs = [_read_nodes(dump["graph"]) for dump in dumps if "graph" in dump]

    def run_each(self, samples: Sequence[Tensors]) -> Tensors:
        """The outputs for each sample, stacked along a new leading axis."""
        names = [output.name for output in self._session.get_outputs()]
        return tensors.stack(
            [
                dict(zip(names, self._session.run(names, dict(each)), strict=True))
                for each in samples
            ]
        )


def _get_libraries() -> Path:
    libraries = find_libraries()
    if not libraries:
        raise FileNotFoundError(ABSENT)
    return libraries


@functools.cache
def _get_devices() -> list[Any]:
    plug_in = _get_libraries() / "libonnxruntime_providers_qnn.so"
    onnxruntime.register_execution_provider_library(_PROVIDER, str(plug_in))
    return [device for device in onnxruntime.get_ep_devices() if device.ep_name == _PROVIDER]


def _read_nodes(graph: dict[str, Any]) -> list[Node]:
    # The dump numbers a type by its class, of which floats are 2, and then its width.
    floats = {name for name, each in graph["tensors"].items() if each["data_type"] >> 8 == 2}
    return [
        Node(node["type"], not floats.isdisjoint(node["input_names"]))
        for node in graph["nodes"].values()
    ]
