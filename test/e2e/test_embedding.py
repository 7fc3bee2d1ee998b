"""What an application relies on: no allocation, the shared library's symbols, TVM's files."""

import json
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest

from devkit import binaries, checkout, tensors
from devkit.demo import model_file
from devkit.tvm_files import encode_params, encode_tensor

IMAGE = np.random.default_rng(0).uniform(0, 1, (1, 1, 28, 28)).astype(np.float32)


@pytest.mark.parametrize("backend", ["cpu", "portable", "qnn"])
def test_running_allocates_nothing_and_loading_survives_each_failure(backend):
    samples = tensors.save_samples(Path("samples"), [{model_file.INPUT_NAME: IMAGE}])
    flags = {
        "cpu": [],
        "portable": ["--target", "portable"],
        "qnn": ["--delegate", "qnn", "--target", "portable", *binaries.int8_flags(samples)],
    }[backend]
    program = binaries.compile_model(model_file.PATH, Path("demo.precast"), *flags)
    check = checkout.BINARIES / "precast-check-allocations"
    counts = json.loads(subprocess.check_output([check, program]))
    assert counts["allocations"] > 0
    assert counts["while_running"] == 0
    assert counts["needs_code"] == (backend == "cpu")
    if backend == "cpu":
        assert counts["jobs"] > 0


def test_the_library_exports_exactly_its_headers():
    headers = (checkout.ROOT / "runtime/bindings/c/include/precast").iterdir()
    declared = {
        name for header in headers for name in re.findall(r"(precast_\w+)\(", header.read_text())
    }
    library = checkout.BINARIES.parent / "lib" / "libprecast.so.1"
    symbols = subprocess.check_output(["nm", "-Dj", "--defined-only", library], text=True)
    assert set(symbols.split()) - {"PRECAST_1"} == {f"{name}@@PRECAST_1" for name in declared}


def test_precast_run_takes_and_gives_the_files_of_tvm():
    program = binaries.compile_model(model_file.PATH, Path("demo.precast"), "--target", "portable")
    logits = binaries.run(program, {model_file.INPUT_NAME: IMAGE})[model_file.OUTPUT_NAME]
    command = [binaries.PRECAST_RUN, program, "--inputs", "in", "--outputs"]
    for given, name, expected in [
        (encode_tensor(IMAGE), "out.params", encode_params({model_file.OUTPUT_NAME: logits})),
        (encode_params({model_file.INPUT_NAME: IMAGE}), "out.tensor", encode_tensor(logits)),
    ]:
        Path("in").write_bytes(given)
        subprocess.run([*command, name], check=True)
        assert Path(name).read_bytes() == expected

    subprocess.run([*command, "out.npy"], check=True)
    np.testing.assert_array_equal(np.load("out.npy"), logits, strict=True)

    for damaged, message in [
        (encode_tensor(IMAGE)[:-1], "cut short"),
        (encode_tensor(IMAGE) + b"x", "follow"),
    ]:
        Path("in").write_bytes(damaged)
        result = subprocess.run([*command, "out.npz"], capture_output=True, text=True)
        assert result.returncode == 1
        assert message in result.stderr


@pytest.mark.parametrize("data", [bytes([0b101]), bytes([1, 0, 1])])
def test_one_bit_integers_of_tvm_are_bools(data):
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 17]> g (bool[3] x) => (bool[3] y) { y = Not(x) }'
    )
    onnx.save(model, "not.onnx")
    program = binaries.compile_model(Path("not.onnx"), Path("not.precast"), "--target", "portable")
    header = struct.pack("<QQiiiBBHqq", 0xDD5E40F096B4A13F, 0, 1, 0, 1, 1, 1, 1, 3, len(data))
    Path("in").write_bytes(header + data)
    command = [binaries.PRECAST_RUN, program, "--inputs", "in", "--outputs", "out.npz"]
    subprocess.run(command, check=True)
    assert tensors.load(Path("out.npz"))["y"].tolist() == [False, True, False]
