"""64-bit Arm under qemu-user: the runtime's tests, and choosing code."""

import json
import re
import subprocess

import numpy as np
import pytest

from devkit import arm, binaries, checkout, tensors
from devkit.demo import model_file

IMAGES = np.random.default_rng(0).uniform(0, 1, (4, 1, 1, 28, 28)).astype(np.float32)
SAMPLE = {model_file.INPUT_NAME: IMAGES[0]}


@pytest.fixture
def compile_demo(tmp_path):
    samples = ({model_file.INPUT_NAME: image} for image in IMAGES)
    int8 = binaries.int8_flags(tensors.save_samples(tmp_path / "calibration", samples))

    def compile_demo(target):
        output = tmp_path / "demo.precast"
        return binaries.compile_model(model_file.PATH, output, "--target", target, *int8)

    return compile_demo


def test_runtime():
    tests = arm.build("precast-runtime-tests")
    subprocess.run([*arm.emulator("max"), tests, "--gtest_brief=1"], check=True)


@pytest.mark.parametrize(("best", "cpu"), arm.CPUS.items())
def test_each_cpu_runs_the_best_code_that_it_can(best, cpu, compile_demo, tmp_path, monkeypatch):
    program = compile_demo(",".join(["host", *arm.CPUS]))
    monkeypatch.setenv("QEMU_LOG", "in_asm")
    monkeypatch.setenv("QEMU_LOG_FILENAME", str(tmp_path / "log"))
    actual = arm.run(program, SAMPLE, cpu=cpu)[model_file.OUTPUT_NAME]
    assert actual.tobytes() == binaries.run(program, SAMPLE)[model_file.OUTPUT_NAME].tobytes()

    words = re.findall(r"^0x\w+: +(\w{8}) ", (tmp_path / "log").read_text(), re.M)
    # Less their registers, as Arm's manual encodes them.
    executed = {int(word, 16) & 0xFFE0FC00 for word in words}
    sdot, smmla = 0x4E809400, 0x4E80A400
    assert (sdot in executed) == (best == "aarch64-dotprod")
    assert (smmla in executed) == (best == "aarch64-i8mm")


def test_missing_feature_is_named(compile_demo, capfd):
    with pytest.raises(subprocess.CalledProcessError):
        arm.run(compile_demo("aarch64-i8mm,x86-64"), SAMPLE, cpu=arm.CPUS["aarch64-dotprod"])
    assert "this CPU lacks i8mm" in capfd.readouterr().err


def test_pages_of_16_kb(compile_demo):
    program = compile_demo("aarch64-i8mm,host")
    actual = arm.run(program, SAMPLE, page_bytes=16384)[model_file.OUTPUT_NAME]
    assert actual.tobytes() == binaries.run(program, SAMPLE)[model_file.OUTPUT_NAME].tobytes()


def decode(schema, file):
    path = checkout.ROOT / "runtime" / "schema" / schema
    command = ["flatc", "--json", "--strict-json", "--raw-binary", path, "--", file]
    subprocess.run(command, cwd=file.parent, check=True)
    return json.loads(file.with_suffix(".json").read_text())


@pytest.mark.parametrize("target", ["aarch64-linux-android+i8mm", "arm64-apple-ios15"])
def test_code_keeps_off_the_platform_register(target, compile_demo, tmp_path):
    (delegate,) = decode("program.fbs", compile_demo(target))["delegates"]
    (tmp_path / "cpu.bin").write_bytes(bytes(delegate["blob"]))
    (image,) = decode("cpu.fbs", tmp_path / "cpu.bin")["images"]
    command = ["llvm-mc-22", "--disassemble", "--triple=aarch64", "--mattr=+all"]
    code = " ".join(map(str, image["code"]))
    listing = subprocess.run(command, input=code, capture_output=True, text=True).stdout
    # Constants follow the last function.
    functions = listing.rpartition("\tret\n")[0]
    assert re.search(r"\bx17\b", functions)
    assert re.search(r"\bx19\b", functions)
    assert not re.search(r"\b[xw]18\b", functions)
