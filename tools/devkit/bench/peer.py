"""Times one peer in a process of its own, so that none of its threads outlives its turn."""

import argparse
import json
import resource
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from devkit import tensors
from devkit.tensors import Tensors

_WARM_UP_RUNS = 3

Run: TypeAlias = Callable[[Tensors], object]
Loader: TypeAlias = Callable[[Path, int], Run]


def _import_onnx_runtime() -> Loader:
    from devkit import onnx_runtime

    def load(model: Path, threads: int) -> Run:
        session = onnx_runtime.open_session(model, threads=threads)
        return lambda feed: session.run(None, feed)

    return load


def _import_open_vino() -> Loader:
    from devkit.bench import open_vino

    def load(model: Path, threads: int) -> Run:
        request = open_vino.compile_model(model, threads).create_infer_request()
        return lambda feed: request.infer(feed, share_inputs=True, share_outputs=True)

    return load


PEERS = {"ONNX Runtime": _import_onnx_runtime, "OpenVINO": _import_open_vino}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    for name, kind in [("model", Path), ("inputs", Path), ("threads", int), ("runs", int)]:
        parser.add_argument(name, type=kind)
    options = parser.parse_args()
    feed = tensors.load(options.inputs)
    interpreter_bytes = _resident_bytes()
    load = PEERS[options.peer]()

    start = time.perf_counter()
    run = load(options.model, options.threads)
    load_ms = 1000 * (time.perf_counter() - start)
    seconds = []
    for _ in range(_WARM_UP_RUNS + options.runs):
        start = time.perf_counter()
        run(feed)
        seconds.append(time.perf_counter() - start)
    median_ms = 1000 * statistics.median(seconds[_WARM_UP_RUNS:])
    report = {"median_ms": median_ms, "load_ms": load_ms, "interpreter_bytes": interpreter_bytes}
    print(json.dumps(report))


def _resident_bytes() -> int:
    _, resident_pages, *_ = Path("/proc/self/statm").read_text().split()
    return int(resident_pages) * resource.getpagesize()


if __name__ == "__main__":
    main()
